import type { LinkFilter, ConnectionOptions } from '@crawlfleet/client';
import type { Plugin } from '@crawlfleet/content';
import type { ExportInput } from '@crawlfleet/export';
import type { ChangeFilter, Json, ReportGaps, Link, Log, Metadata, Row, SettingsInput } from '@crawlfleet/model';
import type { BrowserOption } from '../browser.ts';
import type { SCRAPE_EXTRAS, SCRAPE_SETTINGS } from '../scrape-settings.ts';
import type { ScrapedRow } from '../scrape.ts';

/** One URL or several. One without a scheme gets `http://`, or `https://` if nothing speaks HTTP there. */
export type Seeds = string | URL | Iterable<string | URL>;

export interface OpenOptions extends ConnectionOptions {
  /** Takes what the command would log; a pino logger fits. Without one, nothing is logged. */
  log?: Log;
}

export interface Stoppable {
  /** Stops the work and keeps it. The call then ends without an error. */
  signal?: AbortSignal;
}

export interface RunOptions extends Stoppable, BrowserOption {
  /** Only submits the work, for a fleet or `serve` to do. */
  detach?: boolean;
}

export interface Named {
  /** The crawl's name. Without one, it is named after its seeds. A crawl that has the name is resumed. */
  name?: string;
}

export type SettingsOptions = Omit<SettingsInput, 'plugin'> & {
  /** A file, or an object whose hooks use nothing from outside it. */
  plugin?: SettingsInput['plugin'] | Plugin;
};

export type CrawlOptions = SettingsOptions &
  OpenOptions &
  RunOptions &
  Named &
  Pick<ExportInput, 'with' | 'linkUrls' | 'since'>;

type ScrapeExtra = (typeof SCRAPE_EXTRAS)[number];

export interface ScrapeOptions extends Pick<SettingsOptions, (typeof SCRAPE_SETTINGS)[number]>, BrowserOption {
  with?: ScrapeExtra | readonly ScrapeExtra[];
  /** False leaves the addresses of links and images out of the Markdown. */
  linkUrls?: boolean;
  /** Ends the work, and the call rejects with its reason. */
  signal?: AbortSignal;
}

/** A scrape's row, with exactly the fields that `with` adds. */
export type ScrapedRowOf<With, Data> = Omit<ScrapedRow, 'data' | ScrapeExtra> &
  Required<Pick<ScrapedRow, Items<With> & ScrapeExtra>> & { data: Data | null };

export type ExportOptions = ExportInput & Stoppable;

export type ChunksOptions = Omit<ExportOptions, 'format' | 'items' | 'columns' | 'with' | 'follow' | 'since'> & {
  format: 'chunks';
};

/** With `items`, a column may be any key of the records. */
export type ItemsOptions = Omit<ExportOptions, 'items' | 'columns'> & {
  items: true;
  columns?: string | readonly string[];
};

/** A value as it is after JSON, which has no dates and no `undefined`. */
type Stored<Value> = unknown extends Value
  ? Json
  : Value extends Json
    ? Value
    : Value extends { toJSON(): infer Text }
      ? Text
      : Value extends readonly (infer Element)[]
        ? Stored<Element>[]
        : Value extends object
          ? { -readonly [Key in keyof Value]: Stored<Exclude<Value[Key], undefined>> | Extract<Value[Key], undefined> }
          : null;

/** The record that a plug-in stores. That of a file is any JSON. */
export type DataOf<Given> = Given extends Plugin<infer Data> ? Stored<Awaited<Data>> : Json;

type ItemKeys<Item> = Item extends readonly unknown[]
  ? { value: Item }
  : Item extends object
    ? { [Key in keyof Item as Key extends 'url' ? 'data.url' : Key]: Item[Key] }
    : { value: Item };

type PageColumns<Options> = RowOf<Omit<Options, 'columns'> & { columns: 'url' }>;

/** An item of such records. The keys of records of no known type, and chosen columns, hold any JSON. */
export type ItemOf<Options, Data = Json> = Options extends { columns: infer List }
  ? Record<Items<List> & string, Json> & Omit<PageColumns<Options>, 'url'>
  : PageColumns<Options> & (Json extends Data ? Record<string, Json> : ItemKeys<Items<NonNullable<Data>>>);

type Items<List> = List extends readonly (infer Item)[] ? Item : List;

type Columns<Data> = Omit<Row, 'data'> & {
  data: Data | null;
  links: string[];
  text: string | null;
  markdown: string | null;
  metadata: Metadata | null;
  contentNote: string | null;
  cursor: string;
} & {
  [field: `fields.${string}`]: string[] | null;
  [path: `data.${string}`]: Json;
};

type NoteColumn<Options> = Options extends { with: infer List }
  ? Items<List> & ('text' | 'markdown' | 'metadata') extends never
    ? never
    : 'contentNote'
  : never;

type ChosenColumns<Options> =
  | (Options extends { columns: infer List } ? Items<List> : keyof Row | NoteColumn<Options>)
  | (Options extends { with: infer List } ? Items<List> : never)
  | (Options extends { follow: true } | { since: string } ? 'cursor' : never);

/** A row with exactly the fields that these export options give it. */
export type RowOf<Options, Data = Json> = {
  [Name in ChosenColumns<Options> & keyof Columns<Data>]: Columns<Data>[Name];
};

export interface LinksOptions<Column extends keyof Link = keyof Link> extends LinkFilter, Stoppable {
  /** The fields to give. With only `from` and `url`, no page's bytes are read, which is much quicker. */
  columns?: readonly Column[];
}

export interface ChangesOptions extends ChangeFilter, Stoppable {
  /** A line's `cursor`. Only the later lines are given. */
  since?: string;
}

export interface ReportOptions extends Stoppable {
  /** Told, before the first row, how many URLs the report cannot speak for, and in sentences what else it does not cover. */
  onGaps?: (gaps: ReportGaps, notes: string[]) => void;
}
