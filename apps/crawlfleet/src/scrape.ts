// Pages as rows with their Markdown, for the command line and the library alike.
import { asksForBrowser } from '@crawlfleet/client';
import { createScraper, hostsInMemory, type ScrapeHosts } from '@crawlfleet/fetcher';
import {
  DEFAULT_SETTINGS,
  pickSettings,
  UsageError,
  type Metadata,
  type Problem,
  type Row,
  type Scraper,
  type Settings,
} from '@crawlfleet/model';
import { SPARE_CORES, ThreadPool, TREE_LIMITS } from '@crawlfleet/threads';
import { hostOf, parseSeedReference, seedUrlOf } from '@crawlfleet/url';
import { loadedPluginsOf } from './plugins.ts';
import type { SCRAPE_EXTRAS } from './scrape-settings.ts';

export interface ScrapedRow extends Row {
  /** Null unless the row is `done`. */
  markdown: string | null;
  /** What the page may lack, or why it was skipped. */
  notes: Problem[];
  text?: string | null;
  metadata?: Metadata | null;
  links?: string[];
}

export interface Wanted {
  with?: readonly (typeof SCRAPE_EXTRAS)[number][];
  linkUrls?: boolean;
}

/** A host's delay holds between all the scrapes of a process. */
const turns = hostsInMemory();

export function scrapeSettingsOf(given: Partial<Settings>, urls: string[]): Settings {
  const references = urls.map((url) => parseSeedReference(url)).filter((url) => typeof url === 'string');
  const others = given.ignoreRobots?.filter((host) => !references.some((url) => hostOf(seedUrlOf(url)) === host));
  if (others?.length) {
    const message = `No URL is on ${others.join(', ')}. Name the host of one, if you run it.`;
    throw new UsageError('not_a_seed_host', message, 'ignoreRobots');
  }
  const needsBrowser = asksForBrowser(given) || !!given.waitFor;
  return { ...DEFAULT_SETTINGS, ...(needsBrowser && { render: 'always' }), ...given };
}

/** A scraper whose threads also find the pages' content. */
export class RowScraper {
  readonly #threads = new ThreadPool(SPARE_CORES, TREE_LIMITS);
  readonly #scraper: Scraper;

  constructor(browser: string | undefined, onWait?: (host: string, ms: number) => void) {
    // The thread starts while the first request is out.
    this.#threads.preload('contents');
    const hosts: ScrapeHosts = {
      async take(host, ...rest) {
        const turn = await turns.take(host, ...rest);
        if (turn.waitMs && turn.closedUntil === null) onWait?.(host, turn.waitMs);
        return turn;
      },
    };
    const pluginOf = (plugin: string) => loadedPluginsOf({ settings: { ...DEFAULT_SETTINGS, plugin } })[0];
    this.#scraper = createScraper({ browser, hosts, pluginOf, threads: this.#threads });
  }

  async scrape(url: string, settings: Settings, wanted: Wanted, signal?: AbortSignal): Promise<ScrapedRow> {
    const { row, capture, links, notes } = await this.#scraper.scrape(url, settings, { trusted: true, signal });
    const has = (extra: (typeof SCRAPE_EXTRAS)[number]): boolean => wanted.with?.includes(extra) ?? false;
    const input = {
      forms: has('text') ? (['markdown', 'text'] as ['markdown', 'text']) : (['markdown'] as ['markdown']),
      linkUrls: wanted.linkUrls,
      hasMetadata: has('metadata'),
      settings: pickSettings(settings, 'reading'),
    };
    const captures = capture && row.state === 'done' ? [capture] : [];
    const [content] = (await this.#threads.run('contents', captures, async () => input, signal)).results;
    if (content?.note) notes.push(content.note);
    return {
      ...row,
      markdown: content?.markdown ?? null,
      notes,
      ...(has('text') && { text: content?.text ?? null }),
      ...(has('metadata') && { metadata: content?.metadata ?? null }),
      ...(has('links') && { links }),
    };
  }

  /** Once no scrape is under way. */
  async close(): Promise<void> {
    await this.#scraper.close();
  }
}
