import type { HookName, ModuleBundle } from '@crawlfleet/content';
import type { ParsedPage, Problem, Span, UrlKind } from '@crawlfleet/model';
import type { ReadSettings, Trap } from '@crawlfleet/reader';
import type { IndexedPage, UnindexedPage } from '@crawlfleet/search-index';

export interface StoredRecord {
  span: Span;
  kind: UrlKind;
  /** A page that is read for the first time may show a trap. */
  isNew: boolean;
  /** `--render` may ask for a browser. */
  isRenderable: boolean;
  /** Where a script sent the browser. */
  navigatedTo?: string;
  /** Looked up only for a plug-in. */
  depth: number;
  /** Why hooks ended a thread on this page. */
  crashes: Partial<Record<HookName, string>>;
}

/** What a thread is given. The segment's bytes move to it, and are not copied. */
export interface Task {
  crawlId: number;
  settings: ReadSettings;
  plugin: ModuleBundle | null;
  segment: Uint8Array;
  records: StoredRecord[];
}

/** Asks for pages' entries in the full-text index. */
export interface IndexTask extends Pick<Task, 'settings' | 'segment'> {
  pages: UnindexedPage[];
}

export interface Text extends IndexedPage {
  /** Why some of it cannot be searched for. */
  warning?: string;
}

export type Reading = { page: ParsedPage } | { problem: Problem } | { needsBrowser: true };

export interface SharedLinks {
  urls: string[];
  /** For each reading, its page's links as places in `urls`. */
  places: number[][];
}

/** A thread sends one for a task, or with a plug-in one for each page, so that a crash repeats no other page's hooks. */
export interface Report {
  /** Of the next records, in order. */
  readings: Reading[];
  /** Their pages' links, which were taken out of them. */
  links?: SharedLinks;
  /** Of an `IndexTask`'s first pages. */
  texts?: Text[];
  traps: Trap[];
  seconds: number;
  /** The thread has read the last record, or as many as one commit should hold. */
  isLast: boolean;
}

/** A thread reads pages, or only loads a plug-in and tells its name. */
export type ThreadData = { progress: Int32Array } | { inspect: ModuleBundle };

export type Inspection = { name: string } | { fault: string };
