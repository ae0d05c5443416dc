import type {
  CopyOptions,
  CopyResult,
  CrawlReport,
  ExportResult,
  Overview,
  RetryFilter,
  SearchOptions,
  SearchResults,
  Unbanned,
  Why,
} from '@crawlfleet/client';
import type { ExportedChunk } from '@crawlfleet/export';
import type { ChangeLine, Json, ReportKind, ReportRows, Link, SettingsInput } from '@crawlfleet/model';
import type { UrlParts } from '@crawlfleet/url';
import type { ServeOptions } from '../serve-options.ts';
import type {
  ChangesOptions,
  ChunksOptions,
  ExportOptions,
  ItemOf,
  ItemsOptions,
  LinksOptions,
  Named,
  ReportOptions,
  RowOf,
  RunOptions,
  Seeds,
  SettingsOptions,
  Stoppable,
} from './options.ts';

export interface Server {
  url: string;
  close(): Promise<void>;
}

export interface WorkerOptions extends Stoppable {
  /** Drains and ends after so many jobs. */
  maxJobs?: number;
}

/** A method for each command. Errors are `CrawlfleetError`s, with the codes that the API gives. */
export interface Client<Data = Json> {
  /** Starts or resumes a crawl, and runs it to its end. */
  crawl(seeds: Seeds, options?: SettingsOptions & Named & RunOptions): Promise<CrawlReport>;
  /** Adds seeds, also to a finished crawl. It does not run the crawl. */
  add(name: string, seeds: Seeds): Promise<CrawlReport & { added: number; warnings: string[] }>;
  /** Queues again what failed, and runs the crawl. */
  retry(
    name: string,
    options?: RetryFilter & Pick<SettingsOptions, 'plugin'> & RunOptions,
  ): Promise<CrawlReport & { retried: number; warnings: string[] }>;
  /** Visits the known pages again, with conditional requests. */
  recrawl(name: string, options?: SettingsOptions & RunOptions): Promise<CrawlReport>;
  /** Reads the stored bytes again, with no request. With `render`, it renders them and runs the crawl on. */
  reparse(name: string, options?: SettingsOptions & RunOptions): Promise<CrawlReport>;

  /** All crawls, and the fleet. */
  status(): Promise<Overview>;
  /** With `watch`, it answers once the crawl is finished or cancelled. */
  status(name: string, options?: { watch?: boolean } & Stoppable): Promise<CrawlReport>;
  search(query: string, options?: SearchOptions): Promise<SearchResults>;
  /** Writes a file, or a folder. */
  export(name: string, options: (ExportOptions | ItemsOptions) & { output: string }): Promise<ExportResult>;
  /** Yields pages' Markdown in pieces, for a retrieval index. */
  export(name: string, options: ChunksOptions): AsyncGenerator<ExportedChunk, void, undefined>;
  /** Yields each record, with its page's `url`. */
  export<const Options extends Omit<ItemsOptions, 'format'>>(
    name: string,
    options: Options & Record<Exclude<keyof Options, keyof Omit<ItemsOptions, 'format'>>, never>,
  ): AsyncGenerator<ItemOf<Options, Data>, void, undefined>;
  /** Yields the rows, reading only as far as they are asked for. */
  export<const Options extends Omit<ExportOptions, 'format'> & { items?: false } = object>(
    name: string,
    options?: Options & Record<Exclude<keyof Options, keyof Omit<ExportOptions, 'format'>>, never>,
  ): AsyncGenerator<RowOf<Options, Data>, void, undefined>;
  /** Yields the links of the pages as they were last read, reading only as far as they are asked for. */
  links<Column extends keyof Link = keyof Link>(
    name: string,
    options?: LinksOptions<Column>,
  ): AsyncGenerator<Pick<Link, Column>, void, undefined>;
  /** Yields the lines of a report on the site as it was last read. */
  report<Kind extends ReportKind>(
    name: string,
    kind: Kind,
    options?: ReportOptions,
  ): AsyncGenerator<ReportRows[Kind], void, undefined>;
  /** Yields the pages that recrawls found new, changed or gone, oldest first, each with its diff. */
  changes(name: string, options?: ChangesOptions): AsyncGenerator<ChangeLine, void, undefined>;
  /** A page's body before or after the change that has this cursor. */
  changeBytes(name: string, cursor: string, version: 'before' | 'after'): Promise<Uint8Array>;
  /** What happened to a URL, and why. */
  why(name: string, url: string): Promise<Why>;
  /** A URL's parts, its normal form and its readable form. */
  url(url: string): UrlParts;

  pause(name: string): Promise<CrawlReport>;
  /** Lets a paused crawl go on. It does not run the crawl. */
  resume(name: string): Promise<CrawlReport>;
  cancel(name: string): Promise<CrawlReport>;
  /** Sends again what the crawl's webhook has not taken, and waits a while. `webhook` says what is left. */
  redeliver(name: string): Promise<CrawlReport>;
  /** Removes a crawl's rows and stored bytes, without asking. */
  delete(name: string): Promise<void>;
  /** Copies a crawl, with its frontier and bytes, to Postgres. A running one is paused here, and runs there. */
  copy(name: string, options: CopyOptions): Promise<CopyResult>;
  /** Changes settings, also for the queued URLs. `changed` names those that differed. */
  set(name: string, settings: SettingsOptions): Promise<CrawlReport & { changed: (keyof SettingsInput)[] }>;
  /** Sends a host no more requests, from one crawl or from all. */
  ban(host: string, options?: { crawl?: string }): Promise<{ host: string; crawl: string | null }>;
  /** Lifts a host's bans and traps. */
  unban(host: string, options?: { crawl?: string }): Promise<Unbanned>;

  /** Serves the dashboard and the API. Without Redis, it runs the crawls too. */
  serve(options?: ServeOptions): Promise<Server>;
  /** Works for a fleet until the signal, or until the client is closed. So do `fetcher` and `parser`. */
  scheduler(options?: Stoppable): Promise<void>;
  fetcher(options?: WorkerOptions & Pick<ServeOptions, 'concurrency' | 'browser'>): Promise<void>;
  parser(options?: WorkerOptions & Pick<ServeOptions, 'threads' | 'plugin'>): Promise<void>;

  /** Stops what is running, keeps its work, and closes the connections, so that the process can end. */
  close(): Promise<void>;
}
