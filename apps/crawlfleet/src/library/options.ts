import type { LinkFilter, ConnectionOptions } from '@crawlfleet/client';
import type { ExportInput } from '@crawlfleet/export';
import type { ReportGaps, Link, Log, Row, SettingsInput } from '@crawlfleet/model';
import type { BrowserOption } from '../browser.ts';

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

export type CrawlOptions = SettingsInput & OpenOptions & RunOptions & Named & Pick<ExportInput, 'with' | 'since'>;

export type ExportOptions = ExportInput & Stoppable;

type Items<List> = List extends readonly (infer Item)[] ? Item : List;

type Columns = Row & {
  links: string[];
  text: string | null;
  markdown: string | null;
  contentNote: string | null;
  cursor: string;
} & {
  [field: `fields.${string}`]: string[] | null;
};

type NoteColumn<Options> = Options extends { with: infer List }
  ? Items<List> & ('text' | 'markdown') extends never
    ? never
    : 'contentNote'
  : never;

type ChosenColumns<Options> =
  | (Options extends { columns: infer List } ? Items<List> : keyof Row | NoteColumn<Options>)
  | (Options extends { with: infer List } ? Items<List> : never)
  | (Options extends { follow: true } | { since: string } ? 'cursor' : never);

/** A row with exactly the fields that these export options give it. */
export type RowOf<Options> = { [Name in ChosenColumns<Options> & keyof Columns]: Columns[Name] };

export interface LinksOptions<Column extends keyof Link = keyof Link> extends LinkFilter, Stoppable {
  /** The fields to give. With only `from` and `url`, no page's bytes are read, which is much quicker. */
  columns?: readonly Column[];
}

export interface ReportOptions extends Stoppable {
  /** Told, before the first row, how many URLs the report cannot speak for. */
  onGaps?: (gaps: ReportGaps) => void;
}
