import type { ParsedPage, Problem, Settings, Span, UrlKind } from '@crawlfleet/model';
import type { ReadSettings, Trap } from '@crawlfleet/reader';

export interface StoredRecord {
  span: Span;
  kind: UrlKind;
  /** A page that is read for the first time may show a trap. */
  isNew: boolean;
}

/** What a thread is given. The segment's bytes move to it, and are not copied. */
export interface Task {
  crawlId: number;
  settings: ReadSettings & Pick<Settings, 'extract'>;
  segment: Uint8Array;
  records: StoredRecord[];
}

export type Reading = { page: ParsedPage } | { problem: Problem };

export interface TaskResult {
  /** One for each record. */
  readings: Reading[];
  traps: Trap[];
  seconds: number;
}
