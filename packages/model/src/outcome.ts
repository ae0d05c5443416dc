import type { Span } from './capture.ts';
import type { Problem } from './errors.ts';
import { KINDS, type UrlKind } from './kinds.ts';
import type { RequestDetails } from './request-details.ts';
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

/** How often a selector of `--click` was clicked on a page. */
export interface ClickCount {
  selector: string;
  clicks: number;
}

/** What came of running a page in a browser, beside the DOM that is stored with its bytes. */
export interface Rendering {
  /** Why there is no DOM. */
  problem?: Problem;
  /** Where a script sent the browser instead. */
  navigatedTo?: string;
  /** What the DOM may lack, and why. */
  notes?: string[];
  /** A limit kept the page from being read whole. `notes` say which. */
  truncated?: true;
  clicks?: ClickCount[];
  /** What the screenshot lacks, or why there is none. */
  screenshotNotes?: string[];
}

/** What a page may lack by its rendering, for those who have no `why` to ask. */
export function renderingNotes({ problem, notes = [], screenshotNotes = [] }: Rendering): Problem[] {
  const all = [...notes, ...screenshotNotes].map((message) => ({ code: 'render_note', message }));
  if (problem) all.push({ code: problem.code, message: `It could not be rendered. ${problem.message}` });
  return all;
}

interface Visited {
  urlId: number;
  url: string;
  kind: UrlKind;
  span?: Span;
  /** Set once the page has been in a browser. */
  rendering?: Rendering;
}

/** How a fetcher settled a URL. */
export interface Fetched extends Visited {
  /** `unmodified` is a 304 to a revisit, or a response that is stored already. */
  state: Exclude<UrlState, 'queued'> | 'unmodified';
  attempts: number;
  /** The URL was done already, so it spent no page budget. */
  revisit: boolean;
  /** The OPIC cash that is divided among its links, under `--order importance`. */
  cash?: number;
  answer?: Answer;
  /** The digest of its body, if that was not stored because its row has the same. */
  repeats?: string;
  /** Where a URL is redirected to without an answer: the HTTPS form of a seed that had no scheme. */
  location?: string;
  /** What a redirect's target keeps of a plug-in's request. */
  followWith?: RequestDetails;
  /** When a redirect's Retry-After lets its target be requested, on the database's clock. */
  followAt?: number;
  problem?: Problem;
  /** The pattern of the trap that blocked it. */
  trap?: string;
  /** The sitemaps that its origin's robots.txt names, on the first outcome from there. */
  sitemaps?: string[];
}

/** Stored bytes that are to be read again. */
export interface Reparse extends Visited {
  state: 'reparse';
  /** Which of the crawl's `reparse` commands asked for it, if one did. */
  run?: number;
  /** It makes no request unless it has this. */
  mayRender?: boolean;
  /** One that goes to a browser comes back in another segment, so it knows its page by this digest. */
  replaces?: string | null;
}

/** What waits in the backlog for a parser. A change of this form needs a migration. */
export type Outcome = Fetched | Reparse;

export function needsParsing({ state }: Outcome): boolean {
  return state === 'done' || state === 'reparse';
}

/** Whether `--render` may send it to a browser before it is recorded. */
export function isRenderable(outcome: Outcome): boolean {
  const isWanted = outcome.state === 'reparse' ? outcome.mayRender === true : outcome.state === 'done';
  return isWanted && KINDS[outcome.kind].isDocument && !outcome.rendering;
}
