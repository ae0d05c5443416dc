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
}

// Users read CSV by position, so this list is closed.
const ORIGINAL_FIELDS = {
  url: { type: 'string' },
  state: { type: URL_STATES },
  status: { type: 'number', nullable: true },
  title: { type: 'string', nullable: true },
  depth: { type: 'number' },
  referrer: { type: 'string', nullable: true },
  contentType: { type: 'string', nullable: true },
  charset: { type: 'string', nullable: true },
  charsetSource: { type: CHARSET_SOURCES, nullable: true },
  bytes: { type: 'number', nullable: true },
  truncated: { type: 'boolean' },
  fetchedAt: { type: 'time', nullable: true },
  attempts: { type: 'number' },
  location: { type: 'string', nullable: true },
  error: { type: 'string', nullable: true },
  canonical: { type: 'string', nullable: true },
  lang: { type: 'string', nullable: true },
  digest: { type: 'string', nullable: true },
  change: { type: CHANGES, nullable: true },
  fields: { type: 'lists', nullable: true },
} as const satisfies Record<string, RowField>;

/** Add a field at the end. The compiler then asks for its SQL, and a test for its column in the view `page_rows`. */
export const ROW_FIELDS = {
  ...ORIGINAL_FIELDS,
  data: { type: 'json', nullable: true },
  dataError: { type: 'string', nullable: true },
  rendered: { type: 'boolean' },
  noindex: { type: 'boolean' },
  description: { type: 'string', nullable: true },
  kind: { type: URL_KINDS },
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
