import type { Span } from './capture.ts';
import type { Problem } from './errors.ts';
import type { UrlKind } from './page.ts';
import type { UrlState } from './rows.ts';

/** What a response says of itself, apart from its body. */
export interface Answer {
  status: number;
  fetchedAt: string;
  contentType: string | null;
  bytes: number;
  truncated: boolean;
  location: string | null;
  etag: string | null;
  lastModified: string | null;
  /** It changed the host's cookies. */
  setCookie: boolean;
}

/** How a fetcher settled a URL. Outcomes wait in the backlog, so a later release must still read this form. */
export interface Outcome {
  urlId: number;
  url: string;
  kind: UrlKind;
  /** `unmodified` is a 304 to a revisit. `reparse` asks for stored bytes to be read again. */
  state: Exclude<UrlState, 'queued'> | 'unmodified' | 'reparse';
  attempts: number;
  /** The URL was done already, so it spent no page budget. */
  revisit: boolean;
  /** The importance that its links share, under `--order importance`. */
  cash?: number;
  answer?: Answer;
  problem?: Problem;
  span?: Span;
  /** The sitemaps of its origin, on the first outcome from there. */
  sitemaps?: string[];
}

export function spendsBudget({ state, revisit }: Outcome): boolean {
  return state === 'done' && !revisit;
}

export function needsParsing({ state }: Outcome): boolean {
  return state === 'done' || state === 'reparse';
}

/** Causes of `blocked` that somebody chose, so that a plain `retry` leaves them alone. */
export const DELIBERATE_BLOCKS = ['robots_disallowed', 'crawl_delay_too_long', 'private_address', 'banned', 'trap'];
