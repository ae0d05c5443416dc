import { isDeepStrictEqual } from 'node:util';
import { checkContentSelectors, checkExtract, checkBrowserSelectors } from '@crawlfleet/content';
import type { Crawl } from '@crawlfleet/database';
import {
  addBulkTask,
  applyDelay,
  finishBulkTasks,
  releaseHeldQueues,
  reopen,
  resetCircuitBreakers,
  saveSettings,
  setCrawlState,
  withdrawRenders,
  type CrawlTransaction,
} from '@crawlfleet/frontier';
import { DEFAULT_SETTINGS, settingsAffecting, UsageError, type Effect, type Settings } from '@crawlfleet/model';
import { readCounters } from '@crawlfleet/queries';
import { authorizeSettings, type Access } from './access.ts';
import { changeCrawl } from './change-crawl.ts';
import type { Context } from './context.ts';
import { hasBrowser } from './fleet.ts';
import { applyIgnoreRobots, checkIgnoreRobots } from './ignore-robots.ts';
import { checkLogin } from './login.ts';
import { resolvePlugin } from './plugins.ts';
import type { Seeds } from './seeds.ts';
import { applyWebhook, warnOfDroppedEvents } from './webhooks.ts';

type Name = keyof Settings;

/** What `parseSettings` cannot know: whether this caller may give them, and whether their selectors compile. */
export async function checkSettings(access: Access, settings: Partial<Settings>): Promise<void> {
  authorizeSettings(access, settings);
  await checkExtract(settings.extract ?? []);
  await checkContentSelectors(settings);
  await checkBrowserSelectors(settings);
  if (settings.render === 'never' && asksForBrowser(settings)) {
    const message =
      'Clicks, actions and screenshots need a browser, so rendering cannot be never. Choose auto or always.';
    throw new UsageError('bad_setting', message, 'render');
  }
}

export const asksForBrowser = ({ click = [], action = [], screenshots = false }: Partial<Settings>): boolean =>
  click.length > 0 || action.length > 0 || screenshots;

/** Clicks, actions and screenshots turn rendering on, in a crawl that does not render. */
export function withRendering({ render }: Settings, given: Partial<Settings>): Partial<Settings> {
  return asksForBrowser(given) ? { render: render === 'never' ? 'always' : render, ...given } : given;
}

/** A server without Redis runs its crawls itself, so no fetcher with a browser could join later. */
async function checkServerCanRender(context: Context, { render = 'never' }: Partial<Settings>): Promise<void> {
  if (render === 'never' || context.access === 'local' || context.queues.shared || (await hasBrowser(context))) return;
  const advice = 'Install Chromium or Google Chrome and start it again, or name one with `serve --browser PATH`.';
  throw new UsageError('no_browser', `Rendering needs a browser, and this server has none. ${advice}`, 'render');
}

/** Before an operation changes anything, refuses work that whoever is to run it could not do by these settings. */
export async function checkRunnable(
  context: Context,
  crawl: Pick<Crawl, 'name' | 'settings'>,
  given: Partial<Settings>,
): Promise<void> {
  const settings = { ...crawl.settings, ...withRendering(crawl.settings, given) };
  await checkServerCanRender(context, settings);
  await context.checkRunner?.({ name: crawl.name, settings });
}

/** Checks settings, and gives them as they are stored. `seeds` are those that come with them. */
export async function prepareSettings(
  context: Context,
  crawlName: string,
  given: Partial<Settings>,
  seeds: Seeds['urls'] = [],
): Promise<Partial<Settings>> {
  await checkSettings(context.access, given);
  await checkIgnoreRobots(context, crawlName, given, seeds);
  await checkLogin(context, crawlName, given, seeds);
  await checkServerCanRender(context, withRendering(DEFAULT_SETTINGS, given));
  await warnOfDroppedEvents(context, crawlName, given);
  return given.plugin ? { ...given, plugin: await resolvePlugin(context, given.plugin) } : given;
}

/** Replaces the given settings and applies them to the queued URLs. Returns the names of those that differed. */
export async function changeSettings(
  context: Context,
  crawl: Crawl,
  given: Partial<Settings>,
  seeds: Seeds['urls'] = [],
): Promise<Name[]> {
  const settings = await prepareSettings(context, crawl.name, given, seeds);
  const changed = await changeCrawl(context, crawl, (transaction) =>
    applySettings(transaction, settings, context.access),
  );
  await finishBulkTasks(context.database, crawl.id);
  return changed;
}

export async function applySettings(
  transaction: CrawlTransaction,
  asked: Partial<Settings>,
  access: Access,
): Promise<Name[]> {
  const { sql, crawl } = transaction;
  const { settings, reason } = crawl;
  const given = withRendering(settings, asked);
  const names = (Object.keys(given) as Name[]).filter((name) => !isDeepStrictEqual(given[name], settings[name]));
  const touches = (effect: Effect): boolean => settingsAffecting(effect).some((name) => names.includes(name));
  await applyWebhook(transaction, given, access);
  if (names.length === 0) return names;
  await saveSettings(transaction, { ...settings, ...given });
  if (names.includes('scope') && given.scope === 'prefix') await addBulkTask(transaction, 'roots');
  if (touches('admission')) await addBulkTask(transaction, 'rejudge');
  const changesText = names.includes('content') || names.includes('drop');
  if (names.includes('fullText') || (settings.fullText && changesText)) await addBulkTask(transaction, 'index');
  if (names.includes('delay')) await applyDelay(sql, crawl.id, { ...settings, ...given });
  if (touches('reach')) await resetCircuitBreakers(sql, crawl.id, null);
  const hasNewLogin = names.includes('login') || names.includes('loginField');
  if (hasNewLogin && crawl.state === 'paused' && reason === 'signedOut') await setCrawlState(transaction, 'running');
  if (names.includes('skipLinks') && given.skipLinks === 'none')
    await addBulkTask(transaction, 'retry', { codes: ['sign_out_link'] });
  if (given.ignoreRobots) await applyIgnoreRobots(transaction, given.ignoreRobots);
  if (names.includes('render') && given.render === 'never') await withdrawRenders(transaction);
  const turnsOn = (name: 'assets' | 'documents'): boolean => names.includes(name) && given[name] === true;
  if (turnsOn('documents')) await addBulkTask(transaction, 'documents');
  if (turnsOn('assets') || turnsOn('documents')) {
    // What the stored pages embed was not noted when they were read, and stored documents were not read at all.
    await addBulkTask(transaction, 'reparse');
    await reopen(transaction);
  }
  if (reason === 'maxStorage' && names.includes('maxStorage')) {
    const { storedBytes = 0 } = (await readCounters(sql, crawl.id)).total;
    // It stays paused, but no longer for that reason.
    if (storedBytes < (given.maxStorage ?? Infinity)) await setCrawlState(transaction, 'paused');
  }
  if (touches('budget')) {
    await releaseHeldQueues(transaction);
    if (reason !== null) await reopen(transaction);
  }
  return names;
}
