import {
  isOver,
  logUndelivered,
  nameOf,
  openContext,
  reloadCrawl,
  startOrResumeCrawl,
  throwIfTroubled,
  type Context,
  type Crawl,
} from '@crawlfleet/client';
import { exportInput, startInput } from '@crawlfleet/client/inputs';
import type { Plugin } from '@crawlfleet/content';
import { exportRows, hasRowsAfter, parseExportOptions, type ExportedRow, type ExportOptions } from '@crawlfleet/export';
import { CrawlfleetError, DEFAULT_SETTINGS, silentLog, type Json, type SettingsInput } from '@crawlfleet/model';
import { runCrawl, runningHere } from '../run.ts';
import { inputIn, opening, running as runOptions, seedsIn } from './input.ts';
import type { CrawlOptions, DataOf, RowOf, Seeds } from './options.ts';

/** No new batch starts while the loop's body is running and so many rows wait for it. */
const MAX_UNREAD_ROWS = 100;

/**
 * Crawls, and yields each row as it is recorded. Leaving the loop stops the work and keeps it.
 * A crawl that is resumed first yields the rows that it has, or with `since` those after that cursor.
 */
export async function* crawl<const With extends CrawlOptions['with'] = never, Data = Json>(
  seeds: Seeds,
  options?: Omit<CrawlOptions, 'with' | 'plugin'> & { with?: With; plugin?: SettingsInput['plugin'] | Plugin<Data> },
): AsyncGenerator<RowOf<{ with: With; follow: true }, DataOf<Plugin<Data>>>, void, undefined> {
  const given: CrawlOptions = options ?? {};
  const own = { ...opening, ...runOptions, ...exportInput.pick({ with: true, linkUrls: true, since: true }).shape };
  const { name: chosenName, ...settings } = await inputIn(startInput, given, own);
  const request = { name: chosenName, seeds: seedsIn(seeds), settings };
  const name = nameOf(request);
  const wanted = parseExportOptions(
    { with: given.with, linkUrls: given.linkUrls, since: given.since, follow: true },
    DEFAULT_SETTINGS,
  );
  if (given.signal?.aborted) return;
  const create = request.seeds.name !== undefined;
  const context = await openContext(given, {
    log: given.log ?? silentLog,
    create,
    roles: given.detach ? 'none' : 'all',
  });
  try {
    const { crawl: started } = await startOrResumeCrawl(runningHere(context, given), request);
    const rows = given.detach
      ? exportRows({ ...context, crawl: started, signal: given.signal, isOver }, wanted)
      : rowsWhileRunning(context, started, wanted, given);
    yield* rows as AsyncIterable<RowOf<{ with: With; follow: true }, DataOf<Plugin<Data>>>>;
    if (given.signal?.aborted) return;
    const stopped = await reloadCrawl(context, started);
    if (!given.detach) await logUndelivered(context, stopped);
    await throwIfTroubled(context, stopped);
    if (stopped.reason === 'maxStorage') {
      throw new CrawlfleetError('max_storage', `The crawl ${name} paused at its maxStorage; raise that to go on.`);
    }
  } finally {
    await context.close();
  }
}

async function* rowsWhileRunning(
  context: Context,
  crawl: Crawl,
  wanted: ExportOptions,
  { signal, browser }: CrawlOptions,
): AsyncIterable<ExportedRow> {
  const leave = new AbortController();
  /** Of the row that the loop's body is working on. */
  let cursorInUse: string | undefined;
  let hasStopped = false;
  const running = runCrawl(context, crawl, {
    signal: AbortSignal.any(signal ? [signal, leave.signal] : [leave.signal]),
    browser,
    mayOffer: async () =>
      cursorInUse === undefined || !(await hasRowsAfter({ ...context, crawl }, cursorInUse, MAX_UNREAD_ROWS)),
  });
  // A failure is thrown below, once the rows that were recorded have been given.
  void running.catch(() => {}).then(() => (hasStopped = true));
  const source = { ...context, crawl, signal, isOver: () => hasStopped };
  try {
    for await (const row of exportRows(source, wanted)) {
      cursorInUse = row.cursor;
      yield row;
      cursorInUse = undefined;
    }
  } finally {
    leave.abort();
    await running;
  }
}
