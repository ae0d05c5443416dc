export const SCOPES = ['prefix', 'host', 'domain', 'all'] as const;
export type Scope = (typeof SCOPES)[number];

export const ORDERS = ['breadth', 'importance'] as const;

/** A crawl's settings, as stored. Durations are in milliseconds and sizes in bytes; null means no limit. */
export interface Settings {
  scope: Scope;
  fixedScope: boolean;
  include: string[];
  exclude: string[];
  stripParam: string[];
  maxPages: number | null;
  maxPagesPerHost: number | null;
  maxPagesPerDomain: number | null;
  maxTime: number | null;
  maxDepth: number | null;
  maxStorage: number | null;
  keepBytes: number | null;
  order: (typeof ORDERS)[number];
  delay: number | 'auto';
  connectionsPerHost: number;
  hostsPerDomain: number;
  /** Null leaves it to each fetcher. */
  concurrency: number | null;
  timeout: number;
  retries: number;
  /** Media types or ranges. Empty means HTML, XHTML and bodies with no usable type. */
  accept: string[];
  maxSize: number;
  /** `LABEL` or `HOST=LABEL`. */
  encoding: string[];
  sitemaps: boolean;
  /** `NAME=SELECTOR` or `NAME=SELECTOR@ATTRIBUTE`. */
  extract: string[];
  /** Null means `crawlfleet/VERSION`. */
  userAgent: string | null;
  contact: string | null;
  allowPrivate: boolean;
  /** CIDR ranges. */
  allowAddress: string[];
  /** Certificates in PEM, trusted beside the usual ones. */
  ca: string | null;
  /** Hosts whose certificates are not checked. */
  insecure: string[];
  proxy: string | null;
  /** `Name: value`, for the seeds' hosts. */
  header: string[];
  /** `name=value`, for the seeds' hosts. */
  cookie: string[];
  /** The wait between the end of one round and the next recrawl. */
  every: number | null;
}

export const DEFAULT_CONCURRENCY = 256;

export const DEFAULT_SETTINGS: Settings = {
  scope: 'host',
  fixedScope: false,
  include: [],
  exclude: [],
  stripParam: [],
  maxPages: null,
  maxPagesPerHost: null,
  maxPagesPerDomain: null,
  maxTime: null,
  maxDepth: null,
  maxStorage: null,
  keepBytes: null,
  order: 'breadth',
  delay: 'auto',
  connectionsPerHost: 1,
  hostsPerDomain: 4,
  concurrency: null,
  timeout: 30_000,
  retries: 3,
  accept: [],
  maxSize: 10_000_000,
  encoding: [],
  sitemaps: false,
  extract: [],
  userAgent: null,
  contact: null,
  allowPrivate: false,
  allowAddress: [],
  ca: null,
  insecure: [],
  proxy: null,
  header: [],
  cookie: [],
  every: null,
};
