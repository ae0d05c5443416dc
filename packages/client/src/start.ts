import type { Crawl, Sql } from '@crawlfleet/database';
import { createCrawl, saveWebhook } from '@crawlfleet/frontier';
import { DEFAULT_SETTINGS, UsageError, type Settings } from '@crawlfleet/model';
import { isTrusted } from './access.ts';
import { refuseIfCancelled } from './change-crawl.ts';
import type { Context } from './context.ts';
import { getCrawl, reloadCrawl } from './crawls.ts';
import { resumeCrawl } from './lifecycle.ts';
import { addSeeds, hasSeeds, noSeedsError, type Seeds } from './seeds.ts';
import { changeSettings, checkRunnable, prepareSettings, withRendering } from './settings.ts';

export interface CrawlRequest {
  /** Without one, the seeds name the crawl. */
  name: string | undefined;
  seeds: Seeds;
  settings: Partial<Settings>;
  /** Runs in the transaction that creates the crawl. */
  onCreated?: (sql: Sql, crawl: Crawl) => Promise<void>;
}

/** The settings of a new crawl that is given none. */
export function startingSettings({ access }: Context): Settings {
  return { ...DEFAULT_SETTINGS, allowPrivate: access === 'private' };
}

/** Undefined if the name is taken. */
async function tryToStart(
  context: Context,
  name: string,
  { seeds, settings: given, onCreated }: CrawlRequest,
): Promise<Crawl | undefined> {
  const settings = await prepareSettings(context, name, withRendering(DEFAULT_SETTINGS, given), seeds.urls);
  await checkRunnable(context, { name, settings: DEFAULT_SETTINGS }, settings);
  const crawl = await context.database.transaction(async (sql) => {
    const created = await createCrawl(sql, name, { ...startingSettings(context), ...settings });
    if (created?.settings.webhook) await saveWebhook(sql, created.id, isTrusted(context.access));
    if (created) await onCreated?.(sql, created);
    return created;
  });
  if (!crawl) return undefined;
  await addSeeds(context, crawl, seeds);
  return reloadCrawl(context, crawl);
}

/** Starts a crawl whose name must be new. */
export async function startCrawl(context: Context, request: CrawlRequest): Promise<Crawl> {
  if (!hasSeeds(request.seeds)) throw noSeedsError();
  const name = request.name ?? request.seeds.name;
  const crawl = await tryToStart(context, name, request);
  if (crawl) return crawl;
  throw new UsageError('name_taken', `There is a crawl named ${name} already.`, 'name');
}

/** The name that a request gives, or that its seeds do. */
export function nameOf({ name, seeds }: Pick<CrawlRequest, 'name' | 'seeds'>): string {
  const found = name ?? seeds.name;
  if (found !== undefined) return found;
  throw new UsageError('no_seeds', 'Give a URL to start from, or the name of a crawl to resume.', 'seeds');
}

/**
 * Starts a crawl, or lets the one of that name go on with these settings and seeds.
 * `wasFinished` means that it had finished before, and that they gave it nothing more to do.
 */
export async function startOrResumeCrawl(
  context: Context,
  request: CrawlRequest,
): Promise<{ crawl: Crawl; wasFinished: boolean }> {
  const name = nameOf(request);
  const started = hasSeeds(request.seeds) && (await tryToStart(context, name, request));
  if (started) return { crawl: started, wasFinished: false };

  const stored = await getCrawl(context, name);
  refuseIfCancelled(stored);
  await checkRunnable(context, stored, request.settings);
  await changeSettings(context, stored, request.settings, request.seeds.urls);
  if (stored.state === 'paused' || stored.reason === 'siteAway') await resumeCrawl(context, stored);
  if (hasSeeds(request.seeds)) await addSeeds(context, stored, request.seeds);
  const crawl = await reloadCrawl(context, stored);
  if (crawl.lastUrlId > 0) return { crawl, wasFinished: stored.state === 'finished' && crawl.state === 'finished' };
  throw new UsageError('no_seeds', `The crawl ${name} has no seeds yet; give it some.`, 'seeds');
}
