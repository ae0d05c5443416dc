import type { Json } from './rows.ts';

/** What the log of changes keeps of a page's row, before or after a change. */
export interface PageVersion {
  state: string;
  status?: number | null;
  fetchedAt?: string | null;
  location?: string | null;
  title?: string | null;
  spanOffset?: number | null;
  spanLength?: number | null;
  /** Those of the row's description, canonical URL and records that differ from the other version's. */
  differing?: Record<string, Json>;
}

/** Which lines of the log to give. */
export interface ChangeFilter {
  change?: ChangeLine['change'];
  /** Part of the URL, in any case. */
  contains?: string;
  /** Only the newest line of each page that the last recrawl found new, changed or gone. */
  lastRecrawl?: boolean;
}

/** A line of the log of changes. */
export interface ChangeLine {
  url: string;
  change: 'new' | 'changed' | 'gone';
  /** When the recrawl fetched the page, in ISO 8601. */
  at: string;
  /** Give it as `since` to get the lines after this one. */
  cursor: string;
  status: number | null;
  /** Where it now redirects. */
  location: string | null;
  /** For a page that is no longer there, the title that it had. */
  title: string | null;
  /** A unified diff of the page's Markdown, and of its title and records if they differ. */
  diff: string | null;
  /** `code: sentence`, if the diff is null or is less than was asked for. */
  diffNote: string | null;
}
