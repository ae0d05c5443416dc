// Finds the browser for a fetcher in this process, for the command line and the library alike.
import { hasBrowser, type Context } from '@crawlfleet/client';
import { codeOf, CrawlfleetError, isNone, type Settings } from '@crawlfleet/model';

export interface BrowserOption {
  /** The path of Chromium or Chrome, or `none`. Without it, the usual ones are looked for. */
  browser?: string;
}

export async function findBrowser(path: string | undefined): Promise<string> {
  if (isNone(path)) throw new CrawlfleetError('no_browser', 'Rendering needs a browser, and --browser is none.');
  return (await import('@crawlfleet/render')).findBrowser(path);
}

/** For a fetcher that serves any crawl. It does without a browser, unless one that was named is missing. */
export function browserOfWorker({ browser }: BrowserOption): Promise<string | undefined> {
  return findBrowser(browser).catch((error: unknown) => {
    if (codeOf(error) === 'no_browser' && (!browser || isNone(browser))) return undefined;
    throw error;
  });
}

/** For running one crawl here. Refuses if it renders, and neither this machine nor a fetcher of its fleet has a browser. */
export async function browserOfCrawl(
  context: Context,
  { render = 'never' }: Partial<Settings>,
  option: BrowserOption,
): Promise<string | undefined> {
  if (render === 'never') return undefined;
  return context.queues.shared && (await hasBrowser(context)) ? browserOfWorker(option) : findBrowser(option.browser);
}
