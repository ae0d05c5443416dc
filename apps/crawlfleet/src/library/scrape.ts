import { startInput } from '@crawlfleet/client/inputs';
import type { Plugin } from '@crawlfleet/content';
import { SETTING_NAMES, UsageError, type Json, type SettingsInput } from '@crawlfleet/model';
import * as z from 'zod';
import { findBrowser } from '../browser.ts';
import { SCRAPE_EXTRAS, SCRAPE_SETTINGS } from '../scrape-settings.ts';
import type { RowScraper, Wanted } from '../scrape.ts';
import { check, checkText, flag, inputIn, signal, text } from './input.ts';
import type { DataOf, ScrapedRowOf, ScrapeOptions } from './options.ts';

const extra = z.enum(SCRAPE_EXTRAS);
const own = { signal, browser: text, linkUrls: flag, with: z.union([extra, z.array(extra)]).optional() };
const FOR_CRAWLS = ['name', ...SETTING_NAMES.filter((name) => !SCRAPE_SETTINGS.some((each) => each === name))];

/** So long a scraper waits for the next call of a loop, which then needs no new thread, browser or robots.txt. */
const IDLE_MS = 20;

/** By browser. Calls at the same time share one. */
const open = new Map<string | undefined, { scraper: RowScraper; calls: number; idle?: NodeJS.Timeout }>();

/** Fetches one page now, and stores nothing. A page that fails gives a row too, with its `error`. */
export async function scrape<const With extends ScrapeOptions['with'] = never, Data = Json>(
  url: string | URL,
  options: Omit<ScrapeOptions, 'with' | 'plugin'> & {
    with?: With;
    plugin?: SettingsInput['plugin'] | Plugin<Data>;
  } = {},
): Promise<ScrapedRowOf<With, DataOf<Plugin<Data>>>> {
  const typed = url instanceof URL ? url.href : checkText('url', url);
  const given = check(z.looseObject({}), options);
  const refused = FOR_CRAWLS.find((name) => given[name] !== undefined);
  if (refused)
    throw new UsageError('bad_request', `${refused}: It is for a crawl, and a scrape does not take it.`, refused);
  const { RowScraper, scrapeSettingsOf } = await import('../scrape.ts');
  const settings = scrapeSettingsOf(await inputIn(startInput, options, own), [typed]);
  const browser = settings.render === 'never' ? undefined : await findBrowser(options.browser);
  const shared = open.get(browser) ?? { scraper: new RowScraper(browser), calls: 0 };
  open.set(browser, shared);
  clearTimeout(shared.idle);
  shared.calls += 1;
  try {
    const wanted = { with: [options.with ?? []].flat() as Wanted['with'], linkUrls: options.linkUrls };
    const row = await shared.scraper.scrape(typed, settings, wanted, options.signal ?? undefined);
    return row as ScrapedRowOf<With, DataOf<Plugin<Data>>>;
  } finally {
    if (--shared.calls === 0) {
      shared.idle = setTimeout(() => {
        open.delete(browser);
        void shared.scraper.close();
      }, IDLE_MS);
    }
  }
}
