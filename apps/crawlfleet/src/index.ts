// The library. Whatever is exported here is a promise to every later release.
export type {
  CopyOptions,
  CopyResult,
  CrawlReport,
  CrawlStatus,
  FleetStatus,
  Overview,
  SearchOptions,
  SearchResults,
  Why,
} from '@crawlfleet/client';
export {
  definePlugin,
  type FormOptions,
  type FormRequest,
  type FormValue,
  type FormValues,
  type FoundLink,
  type Plugin,
  type PluginLink,
  type PluginPage,
  type PluginRequest,
} from '@crawlfleet/content';
export type { ExportedChunk as Chunk } from '@crawlfleet/export';
export {
  CrawlfleetError,
  UnavailableError,
  UsageError,
  type ChangeLine,
  type Config,
  type Link,
  type LinkKind,
  type Log,
  type Metadata,
  type MicrodataItem,
  type ReportGaps,
  type ReportKind,
  type ReportRows,
  type Row,
  type SettingsInput,
} from '@crawlfleet/model';
export type { Client, Server } from './library/client.ts';
export { crawl } from './library/crawl.ts';
export { defineConfig } from './library/define-config.ts';
export { open } from './library/open.ts';
export { scrape } from './library/scrape.ts';
export type { ScrapedRow } from './scrape.ts';
export type {
  ChangesOptions,
  ChunksOptions,
  CrawlOptions,
  DataOf,
  ExportOptions,
  ItemOf,
  ItemsOptions,
  LinksOptions,
  OpenOptions,
  ReportOptions,
  RowOf,
  RunOptions,
  ScrapeOptions,
  Seeds,
} from './library/options.ts';
