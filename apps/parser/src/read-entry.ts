import { hash } from 'node:crypto';
import type { ModuleBundle } from '@crawlfleet/content';
import type { PagesEntry, ParsedEntry } from '@crawlfleet/frontier';
import {
  isRenderable,
  needsParsing,
  pickSettings,
  READER_FINGERPRINT,
  type Outcome,
  type Problem,
  type Settings,
} from '@crawlfleet/model';
import type { Trap } from '@crawlfleet/reader';
import type { Result } from '@crawlfleet/rules';
import type { Reading, StoredRecord } from './task.ts';
import type { Threads } from './threads.ts';

export function crashProblem(cause: string): Problem {
  return { code: 'parser_crashed', message: `Reading this page stopped the parser (${cause}).` };
}

export interface ReadContext {
  settings: Settings;
  plugin: ModuleBundle | null;
  /** By URL id. Only hooks need them. */
  depths: Map<number, number>;
  threads: Threads;
  loadSegment: () => Promise<Uint8Array | null>;
}

/**
 * Reads as many of an entry's pages as one commit should hold.
 * One that ends its thread fails alone; if a hook did that, it loses only its record.
 */
export async function readEntry(
  entry: PagesEntry,
  { settings, plugin, depths, threads, loadSegment }: ReadContext,
): Promise<ParsedEntry & { seconds: number }> {
  const readings = new Map<Outcome, Reading>();
  const traps: Trap[] = [];
  let seconds = 0;
  let rest: Outcome[] = [];
  let unread = entry.items.filter(needsParsing).flatMap((outcome) => {
    const { urlId, span, kind, rendering } = outcome;
    if (!span) return [];
    const record: StoredRecord = {
      span,
      kind,
      isNew: outcome.state === 'done' && !outcome.revisit,
      isRenderable: isRenderable(outcome),
      navigatedTo: rendering?.navigatedTo,
      depth: depths.get(urlId) ?? 0,
      crashes: {},
    };
    return { outcome, record };
  });
  const task = { crawlId: entry.crawlId, settings: pickSettings(settings, 'reading'), plugin };
  for (let segment; unread.length > 0 && (segment = await loadSegment());) {
    const { crash, ...report } = await threads.run({ ...task, segment, records: unread.map(({ record }) => record) });
    const culprit = crash && unread[crash.record];
    if (culprit && crash.hook) culprit.record.crashes[crash.hook] = crash.cause;
    else if (culprit && !crash.hasRunPlugin) readings.set(culprit.outcome, { problem: crashProblem(crash.cause) });
    for (const [index, { outcome }] of unread.entries()) {
      const reading = report.readings[index];
      if (reading) readings.set(outcome, reading);
    }
    traps.push(...report.traps);
    seconds += report.seconds;
    unread = unread.filter(({ outcome }) => !readings.has(outcome));
    if (!crash) rest = unread.splice(0).map(({ outcome }) => outcome);
  }
  const outcomes = entry.items.filter((outcome) => !rest.includes(outcome));
  const readWith = hash('sha1', JSON.stringify([READER_FINGERPRINT, { ...task.settings, plugin: entry.plugin }])).slice(
    0,
    12,
  );
  return {
    ...resultsOf({ ...entry, items: outcomes }, readings, readWith),
    lacksAssets: !settings.assets,
    rest,
    traps,
    seconds,
  };
}

/** A page without a reading had no bytes. */
export function resultsOf(
  { id, plugin, segment, items }: PagesEntry,
  readings: Map<Outcome, Reading>,
  readWith?: string,
): ParsedEntry {
  const segmentId = segment?.id ?? null;
  const results = items.map((outcome): Result => {
    const reading = readings.get(outcome);
    if (!reading) return { outcome, segmentId, parsed: needsParsing(outcome) ? 'missing' : null };
    return 'page' in reading
      ? { outcome, segmentId, parsed: reading.page, readWith }
      : { outcome, segmentId, parsed: null, ...reading };
  });
  return { id, plugin, results, traps: [], rest: [] };
}
