import { URL_KINDS } from './kinds.ts';

export const URL_STATES = ['queued', 'done', 'skipped', 'redirected', 'failed', 'blocked'] as const;
export type UrlState = (typeof URL_STATES)[number];

export const CRAWL_STATES = ['running', 'paused', 'finished', 'cancelled'] as const;
export type CrawlState = (typeof CRAWL_STATES)[number];

/** What the last recrawl found. `unreachable` means that it failed and the good row was kept. */
export const CHANGES = ['new', 'changed', 'unchanged', 'gone', 'unreachable'] as const;
export type Change = (typeof CHANGES)[number];

export const CHARSET_SOURCES = ['override', 'bom', 'header', 'meta', 'xml', 'detected', 'default'] as const;
export type CharsetSource = (typeof CHARSET_SOURCES)[number];

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };

interface FieldTypes {
  string: string;
  number: number;
  boolean: boolean;
  /** ISO 8601, in UTC. */
  time: string;
  lists: Record<string, string[]>;
  json: Json;
}

export type FieldType = keyof FieldTypes;

export interface RowField {
  /** The name of a type, or the words that the field may hold. */
  type: FieldType | readonly string[];
  nullable?: true;
  /** For the OpenAPI document and docs/reference.md, which also links to the place in docs/ that `see` names. */
  help: string;
  see?: string;
}

// Users read CSV by position, so this list is closed.
const ORIGINAL_FIELDS = {
  url: { type: 'string', help: 'The URL in its normal form', see: 'urls.md#the-normal-form' },
  state: {
    type: URL_STATES,
    help: 'What became of it. `done` is a 2xx answer. `skipped` is a type that was not accepted, a guessed sitemap that is absent, or an external link that answered',
  },
  status: { type: 'number', nullable: true, help: 'The HTTP status of the last response' },
  title: { type: 'string', nullable: true, help: "The page's title, as `document.title` gives it" },
  depth: { type: 'number', help: 'The number of links on the shortest known path from a seed' },
  referrer: { type: 'string', nullable: true, help: 'The URL before it on that path' },
  contentType: { type: 'string', nullable: true, help: 'The media type of the last response' },
  charset: { type: 'string', nullable: true, help: 'The charset in which the page was read', see: 'charsets.md' },
  charsetSource: { type: CHARSET_SOURCES, nullable: true, help: 'What decided that charset', see: 'charsets.md' },
  bytes: { type: 'number', nullable: true, help: 'The size of the body, as it was sent and kept' },
  truncated: { type: 'boolean', help: 'Whether the body was cut, or a limit cut its rendering short' },
  fetchedAt: { type: 'time', nullable: true, help: 'When the last response came' },
  attempts: { type: 'number', help: 'The number of requests for it' },
  location: { type: 'string', nullable: true, help: 'Where the last response redirects to' },
  error: {
    type: 'string',
    nullable: true,
    help: 'Why it is `failed` or `blocked`, or why the last recrawl could not fetch it, as `code: message`',
    see: 'reaching-sites.md#error-codes',
  },
  canonical: { type: 'string', nullable: true, help: 'The canonical URL that the page or its headers declare' },
  lang: { type: 'string', nullable: true, help: 'The language that the page or its headers declare' },
  digest: { type: 'string', nullable: true, help: '`sha1:` and the hex digest of the inflated body' },
  change: { type: CHANGES, nullable: true, help: 'What the last recrawl found', see: 'finding-pages.md#recrawls' },
  fields: {
    type: 'lists',
    nullable: true,
    help: 'For each --extract, the list of its matches',
    see: 'scraping.md#the-text-of-a-field',
  },
} as const satisfies Record<string, RowField>;

/** Add a field at the end. The compiler then asks for its SQL, and a test for its column in the view `page_rows`. */
export const ROW_FIELDS = {
  ...ORIGINAL_FIELDS,
  data: { type: 'json', nullable: true, help: "What a plug-in's `extract` returned", see: 'plugins.md#hooks' },
  dataError: {
    type: 'string',
    nullable: true,
    help: "Why a plug-in's hook failed, `fields` are cut or missing, or a document was not read whole",
    see: 'plugins.md#when-a-hook-fails',
  },
  rendered: {
    type: 'boolean',
    help: "Whether the title, links and content come from a browser's DOM",
    see: 'rendering.md',
  },
  noindex: {
    type: 'boolean',
    help: 'Whether a robots meta tag or `X-Robots-Tag` asks not to index it. Search leaves such a page out, but exports do not',
  },
  description: {
    type: 'string',
    nullable: true,
    help: 'The `description` meta tag, or else `og:description`, up to 1,000 characters',
  },
  kind: { type: URL_KINDS, help: 'What it was fetched as', see: 'urls.md#kinds-of-url' },
} as const satisfies Record<string, RowField>;

type Fields = typeof ROW_FIELDS;
type ValueOf<Field extends RowField> =
  | (Field['type'] extends FieldType ? FieldTypes[Field['type']] : Field['type'][number])
  | (Field extends { nullable: true } ? null : never);

/** What `export`, `search` and the API give for one URL. */
export type Row = { -readonly [Name in keyof Fields]: ValueOf<Fields[Name]> };

export const ROW_COLUMNS = Object.keys(ROW_FIELDS) as (keyof Row)[];

/** In CSV these come last, even after the columns that `--extract` and `--with` add, so that none of those moves. */
export const ADDED_COLUMNS = ROW_COLUMNS.filter((name) => !(name in ORIGINAL_FIELDS));

/** The setting whose limit paused or ended a crawl. */
export type StopReason = 'maxPages' | 'maxPagesPerHost' | 'maxPagesPerDomain' | 'maxTime' | 'maxStorage';
