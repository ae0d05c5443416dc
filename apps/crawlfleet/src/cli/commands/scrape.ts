import { parseSeeds } from '@crawlfleet/client';
import { formatDuration, UsageError, type Settings } from '@crawlfleet/model';
import { findBrowser, type BrowserOption } from '../../browser.ts';
import { SCRAPE_EXTRAS } from '../../scrape-settings.ts';
import { RowScraper, scrapeSettingsOf, type ScrapedRow, type Wanted } from '../../scrape.ts';
import { settingsOf, type SettingFlags } from '../options.ts';
import { cleaningUpOnSignal } from '../signals.ts';
import { say, sayJson, warn } from '../terminal.ts';

type ScrapeFlags = SettingFlags & BrowserOption & { json?: boolean; with?: string[]; linkUrls?: boolean };

/** Pages wait in memory for those before them. */
const PAGES_AT_ONCE = 16;

export async function scrape(urls: string[], flags: ScrapeFlags): Promise<void> {
  parseSeeds('local', urls);
  const settings = scrapeSettingsOf(await settingsOf(flags), urls);
  const wanted = wantedBy(flags, settings);
  const scraper = new RowScraper(settings.render === 'never' ? undefined : await findBrowser(flags.browser), sayIfLong);
  await cleaningUpOnSignal(async (signal) => {
    const started: Promise<ScrapedRow>[] = [];
    const start = (url: string): void => {
      const scraping = scraper.scrape(url, settings, wanted, signal);
      // It is thrown when its turn to be printed comes.
      scraping.catch(() => {});
      started.push(scraping);
    };
    try {
      const waiting = [...urls];
      waiting.splice(0, PAGES_AT_ONCE).forEach(start);
      for (let next; (next = started.shift());) {
        print(await next, flags.json === true, urls.length > 1);
        waiting.splice(0, 1).forEach(start);
      }
    } finally {
      await scraper.close();
    }
  });
}

function sayIfLong(host: string, waitMs: number): void {
  if (waitMs > 10_000)
    warn(`Waiting ${formatDuration(Math.ceil(waitMs / 1000) * 1000)} before the next request to ${host}.`);
}

function wantedBy(flags: ScrapeFlags, { extract }: Settings): Wanted {
  const given = flags.with?.flatMap((list) => list.split(',')) ?? [];
  const extras = SCRAPE_EXTRAS.filter((extra) => given.includes(extra));
  if (new Set(given).size > extras.length)
    throw new UsageError('bad_option', `Choose among ${SCRAPE_EXTRAS.join(', ')}.`, 'with');
  if (!flags.json && extras.length > 0)
    throw new UsageError('bad_option', 'That adds to rows, so give --json too.', 'with');
  if (!flags.json && (extract.length > 0 || flags.plugin))
    warn('Markdown has no `fields` or `data`; --json shows them.');
  return { with: extras, linkUrls: flags.linkUrls };
}

function print(row: ScrapedRow, isJson: boolean, isOneOfSeveral: boolean): void {
  const { url, error, dataError, markdown } = row;
  const notes = row.notes.map(({ code, message }) => `${code}: ${message}`);
  for (const line of new Set([error, dataError, ...notes])) if (line) warn(`${url}: ${line}`);
  const hasRecord = isJson && (row.fields ?? row.data) !== null;
  if (row.state !== 'done' || dataError || (!markdown?.trim() && !hasRecord)) process.exitCode = 1;
  if (isJson) sayJson(row);
  else if (markdown) say(isOneOfSeveral ? `---\nurl: ${JSON.stringify(url)}\n---\n\n${markdown}\n` : markdown);
}
