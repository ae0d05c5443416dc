import type { PagesEntry, ParsedEntry } from '@crawlfleet/frontier';
import { isRenderable, needsParsing, pickSettings, type Outcome, type Settings } from '@crawlfleet/model';
import { readWithOf, ReorderedLists, type Result } from '@crawlfleet/rules';
import type { LoadedPlugin, Reading, ThreadPool } from '@crawlfleet/threads';

export interface ReadContext {
  settings: Settings;
  plugin: LoadedPlugin['bundle'] | null;
  /** By URL id. Only hooks need them. */
  depths: Map<number, number>;
  threads: ThreadPool;
  /** Ends the task in hand, which slow hooks could make last for hours. */
  signal: AbortSignal;
  loadSegment: () => Promise<Uint8Array | null>;
}

const lists = new ReorderedLists();

/**
 * Reads as many of an entry's pages as one commit should hold.
 * One that ends its thread fails alone; if a hook did that, it loses only its record.
 */
export async function readEntry(
  entry: PagesEntry,
  { settings, plugin, depths, threads, signal, loadSegment }: ReadContext,
): Promise<ParsedEntry & { seconds: number }> {
  const unread = entry.items.filter((outcome) => needsParsing(outcome) && outcome.span);
  const records = unread.map((outcome) => ({
    span: outcome.span!,
    kind: outcome.kind,
    isNew: outcome.state === 'done' && !outcome.revisit,
    isRenderable: isRenderable(outcome),
    navigatedTo: outcome.rendering?.navigatedTo,
    depth: depths.get(outcome.urlId) ?? 0,
  }));
  const input = { crawlId: entry.crawlId, settings: pickSettings(settings, 'reading'), plugin };
  const { results, seconds } = await threads.run(
    'pages',
    records,
    async () => ({ ...input, segment: await loadSegment() }),
    signal,
  );
  const readings = new Map<Outcome, Reading>();
  const traps: ParsedEntry['traps'] = [];
  for (const [index, { reading, links }] of results.entries()) {
    const outcome = unread[index]!;
    readings.set(outcome, reading);
    if (!reading || !('page' in reading)) continue;
    reading.page.links = links.map(({ url }) => url);
    if (reading.trap) traps.push(reading.trap);
    if (reading.listKey === undefined || outcome.state !== 'done') continue;
    const copy = lists.observe(entry.crawlId, outcome, reading.listKey);
    if (copy) reading.page.trapPattern = copy.pattern;
    if (copy?.trap) traps.push(copy.trap);
  }
  const rest = unread.slice(results.length);
  const items = entry.items.filter((outcome) => !rest.includes(outcome));
  const parsed = resultsOf({ ...entry, items }, readings, readWithOf({ ...settings, plugin: entry.plugin }));
  return { ...parsed, rest, traps, seconds };
}

/** A page without a reading had no bytes. */
export function resultsOf(
  { id, segment, items }: PagesEntry,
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
  return { id, readWith, results, traps: [], rest: [] };
}
