import type { FoundTrap, PagesEntry, ParsedEntry } from '@crawlfleet/frontier';
import {
  isRenderable,
  needsParsing,
  pickSettings,
  type HookFacts,
  type Outcome,
  type Settings,
} from '@crawlfleet/model';
import { readWithOf, ReorderedLists, type Result } from '@crawlfleet/rules';
import { linksOf, type LoadedPlugin, type Reading, type ThreadPool } from '@crawlfleet/threads';

export interface ReadContext {
  settings: Settings;
  plugin: LoadedPlugin | null;
  /** By URL id. Only hooks need them. */
  hookFacts: Map<number, HookFacts>;
  threads: ThreadPool;
  /** Ends the task in hand, which slow hooks could make last for hours. */
  signal: AbortSignal;
  loadSegment: () => Promise<Uint8Array | null>;
}

export interface PageRead {
  reading: Reading;
  traps: FoundTrap[];
  /** Its share of the time that the thread took. */
  seconds: number;
}

const lists = new ReorderedLists();

export const readWithFor = ({ settings, plugin }: Pick<ReadContext, 'settings' | 'plugin'>): string =>
  readWithOf({ ...settings, plugin: plugin?.id ?? null });

export const hasBytesToRead = (outcome: Outcome): boolean => needsParsing(outcome) && outcome.span !== undefined;

/**
 * Reads as many of these pages as one commit should hold.
 * One that ends its thread fails alone; if a hook did that, it loses only its record.
 */
export async function readPages(
  crawlId: number,
  outcomes: Outcome[],
  { settings, plugin, hookFacts, threads, signal, loadSegment }: ReadContext,
): Promise<Map<Outcome, PageRead>> {
  const records = outcomes.map((outcome) => ({
    span: outcome.span!,
    kind: outcome.kind,
    isNew: outcome.state === 'done' && !outcome.revisit,
    isRenderable: isRenderable(outcome),
    navigatedTo: outcome.rendering?.navigatedTo,
    hookFacts: hookFacts.get(outcome.urlId),
  }));
  const input = { crawlId, settings: pickSettings(settings, 'reading'), plugin: plugin?.bundle ?? null };
  const { results, seconds } = await threads.run(
    'pages',
    records,
    async () => ({ ...input, segment: await loadSegment() }),
    signal,
  );
  const pages = new Map<Outcome, PageRead>();
  for (const [index, { reading, links }] of results.entries()) {
    const [outcome, traps] = [outcomes[index]!, [] as FoundTrap[]];
    pages.set(outcome, { reading, traps, seconds: seconds / results.length });
    if (!reading || !('page' in reading)) continue;
    reading.page.links = linksOf(links);
    if (reading.trap) traps.push(reading.trap);
    if (reading.listKey === undefined || outcome.state !== 'done') continue;
    const copy = lists.observe(crawlId, outcome, reading.listKey);
    if (copy) reading.page.trapPattern = copy.pattern;
    if (copy?.trap) traps.push(copy.trap);
  }
  return pages;
}

/** `early` are those of its pages that have been read already. */
export async function readEntry(
  entry: PagesEntry,
  context: ReadContext,
  early = new Map<Outcome, PageRead>(),
): Promise<ParsedEntry & { seconds: number }> {
  const unread = entry.items.filter((outcome) => hasBytesToRead(outcome) && !early.has(outcome));
  const pages = await readPages(entry.crawlId, unread, context);
  const rest = unread.slice(pages.size);
  const items = entry.items.filter((outcome) => !rest.includes(outcome));
  const all = new Map([...early, ...pages]);
  const seconds = [...all.values()].reduce((total, page) => total + page.seconds, 0);
  return { ...resultsOf({ ...entry, items }, all, readWithFor(context)), rest, seconds };
}

/** A page without a reading had no bytes. */
export function resultsOf(
  { id, segment, items }: Pick<PagesEntry, 'id' | 'segment' | 'items'>,
  pages: Map<Outcome, PageRead>,
  readWith?: string,
): ParsedEntry {
  const segmentId = segment?.id ?? null;
  const results = items.map((outcome): Result => {
    const reading = pages.get(outcome)?.reading;
    if (!reading) return { outcome, segmentId, parsed: needsParsing(outcome) ? 'missing' : null };
    return 'page' in reading
      ? { outcome, segmentId, parsed: reading.page, readWith }
      : { outcome, segmentId, parsed: null, ...reading };
  });
  return { id, readWith, results, traps: [...pages.values()].flatMap(({ traps }) => traps), rest: [] };
}
