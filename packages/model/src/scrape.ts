import type { Capture } from './capture.ts';
import type { Problem } from './errors.ts';
import type { Row } from './rows.ts';
import type { Settings } from './settings.ts';

/** A page that was fetched just now, and is stored nowhere. */
export interface Scraped {
  /** Of the URL at which its redirects ended. A failure is a row too. */
  row: Row;
  /** With its DOM and attachments if it was rendered. Null if there was no answer. */
  capture: Capture | null;
  links: string[];
  /** What the page may lack, and why. */
  notes: Problem[];
}

export interface ScrapeAccess {
  /** The URL's own host may have a private address, as that of a typed seed may. */
  trusted: boolean;
  /** Ends the work, and the call rejects with its reason. */
  signal?: AbortSignal;
}

export interface Scraper {
  /** `url` is as it was typed. Throws a UsageError if it is no URL, or the settings need a browser that is not there. */
  scrape(url: string, settings: Settings, access: ScrapeAccess): Promise<Scraped>;
  close(): Promise<void>;
}
