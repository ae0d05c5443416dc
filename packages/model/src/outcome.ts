import type { Span } from './capture.ts';
import type { Problem } from './errors.ts';
import { KINDS, type UrlKind } from './kinds.ts';
import type { UrlState } from './rows.ts';

/** A response's status and the headers that are recorded. */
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

/** What came of running a page in a browser, beside the DOM that is stored with its bytes. */
export interface Rendering {
  /** Why there is no DOM. */
  problem?: Problem;
  /** Where a script sent the browser instead. */
  navigatedTo?: string;
  /** What the DOM may lack, and why. */
  notes?: string[];
}

/** How a fetcher settled a URL. Outcomes wait in the backlog, so a later release must still read this form. */
export interface Outcome {
  urlId: number;
  url: string;
  kind: UrlKind;
  /**
   * `unmodified` is a 304 to a revisit. `reparse` asks for stored bytes to be read again, and `index` for their text
   * to be indexed. An entry with `index` holds nothing else.
   */
  state: Exclude<UrlState, 'queued'> | 'unmodified' | 'reparse' | 'index';
  attempts: number;
  /** The URL was done already, so it spent no page budget. */
  revisit: boolean;
  /** The OPIC cash that is divided among its links, under `--order importance`. */
  cash?: number;
  answer?: Answer;
  /** Where a URL is redirected to without an answer: the HTTPS form of a seed that had no scheme. */
  location?: string;
  /** When a redirect's Retry-After lets its target be requested, on the database's clock. */
  followAt?: number;
  problem?: Problem;
  span?: Span;
  /** The sitemaps that its origin's robots.txt names, on the first outcome from there. */
  sitemaps?: string[];
  /** Set once the page has been in a browser. */
  rendering?: Rendering;
  /** A reparse makes no request unless it has this. */
  mayRender?: boolean;
  /** A reparse that goes to a browser comes back in another segment, so it knows its page by this digest. */
  replaces?: string | null;
}

export function spendsBudget({ kind, state, revisit }: Outcome): boolean {
  return state === 'done' && !revisit && KINDS[kind].inBudget;
}

export function needsParsing({ state }: Outcome): boolean {
  return state === 'done' || state === 'reparse';
}

/** Whether `--render` may send it to a browser before it is recorded. */
export function isRenderable({ kind, state, rendering, mayRender }: Outcome): boolean {
  return KINDS[kind].isDocument && !rendering && (state === 'done' || mayRender === true);
}

/** Codes of `blocked` that a site or the user intended. `retry` skips them unless one is named. */
export const DELIBERATE_BLOCKS = ['robots_disallowed', 'crawl_delay_too_long', 'private_address', 'banned', 'trap'];
