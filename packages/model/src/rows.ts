export const URL_STATES = ['queued', 'done', 'skipped', 'redirected', 'failed', 'blocked'] as const;
export type UrlState = (typeof URL_STATES)[number];

export const CRAWL_STATES = ['running', 'paused', 'finished', 'cancelled'] as const;
export type CrawlState = (typeof CRAWL_STATES)[number];

/** What the last recrawl found. `unreachable` means that it failed and the good row was kept. */
export const CHANGES = ['new', 'changed', 'unchanged', 'gone', 'unreachable'] as const;
export type Change = (typeof CHANGES)[number];

export type CharsetSource = 'override' | 'bom' | 'header' | 'meta' | 'xml' | 'detected' | 'default';

/** What `export`, `search` and the API give for one URL. */
export interface Row {
  url: string;
  state: UrlState;
  status: number | null;
  title: string | null;
  depth: number;
  referrer: string | null;
  contentType: string | null;
  charset: string | null;
  charsetSource: CharsetSource | null;
  bytes: number | null;
  truncated: boolean;
  fetchedAt: string | null;
  attempts: number;
  location: string | null;
  error: string | null;
  canonical: string | null;
  lang: string | null;
  digest: string | null;
  change: Change | null;
  fields: Record<string, string[]> | null;
}

export const ROW_COLUMNS = [
  'url',
  'state',
  'status',
  'title',
  'depth',
  'referrer',
  'contentType',
  'charset',
  'charsetSource',
  'bytes',
  'truncated',
  'fetchedAt',
  'attempts',
  'location',
  'error',
  'canonical',
  'lang',
  'digest',
  'change',
  'fields',
] as const satisfies readonly (keyof Row)[];
