import { needsParsing, pickSettings, type Outcome, type Problem, type Settings } from '@crawlfleet/model';
import type { BacklogEntry, ParsedEntry, Result } from '@crawlfleet/store';
import type { Reading } from './task.ts';
import type { Threads } from './threads.ts';

export function crashProblem(cause: string): Problem {
  return { code: 'parser_crashed', message: `Reading this page stopped the parser (${cause}).` };
}

/** Reads an entry's pages. One that ends its thread fails alone, and the rest are read again without it. */
export async function readEntry(
  entry: BacklogEntry,
  crawlSettings: Settings,
  threads: Threads,
  loadSegment: () => Promise<Uint8Array | null>,
): Promise<ParsedEntry & { seconds: number }> {
  const readings = new Map<Outcome, Reading>();
  const unread = entry.outcomes.filter(needsParsing);
  const settings = pickSettings(crawlSettings, 'reading');
  for (let segment; unread.length > 0 && (segment = await loadSegment());) {
    const records = unread.map(({ span = { offset: 0, length: 0 }, kind, revisit }) => ({
      span,
      kind,
      isNew: !revisit,
    }));
    const result = await threads.run({ crawlId: entry.crawlId, settings, segment, records });
    if ('crashedAt' in result) {
      for (const outcome of unread.splice(result.crashedAt, 1))
        readings.set(outcome, { problem: crashProblem(result.cause) });
      continue;
    }
    for (const [index, reading] of result.readings.entries()) if (unread[index]) readings.set(unread[index], reading);
    return { ...resultsOf(entry, readings), traps: result.traps, seconds: result.seconds };
  }
  return { ...resultsOf(entry, readings), seconds: 0 };
}

/** A page without a reading had no bytes. */
export function resultsOf({ id, segment, outcomes }: BacklogEntry, readings: Map<Outcome, Reading>): ParsedEntry {
  const segmentId = segment?.id ?? null;
  const results = outcomes.map((outcome): Result => {
    const reading = readings.get(outcome);
    if (!reading) return { outcome, segmentId, parsed: needsParsing(outcome) ? 'missing' : null };
    return 'page' in reading
      ? { outcome, segmentId, parsed: reading.page }
      : { outcome, segmentId, parsed: null, ...reading };
  });
  return { id, results, traps: [] };
}
