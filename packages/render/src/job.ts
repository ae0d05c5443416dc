import type { Action, Attachment, ClickCount, Header, Problem, Settings } from '@crawlfleet/model';

/** `purposeOf` says which are fetched. */
export type RequestType = 'script' | 'stylesheet' | 'data' | 'other' | 'image' | 'font' | 'media' | 'frame';

export interface PageRequest {
  /** HTTP or HTTPS, without a fragment. */
  url: string;
  method: string;
  /** As the browser would send them. `Cookie` has the job's cookies and those that scripts have set. */
  headers: Header[];
  body?: Uint8Array;
  type: RequestType;
  /** It is only for the screenshot. */
  isOptional?: boolean;
  /** Aborts when the rendering no longer needs the answer. */
  signal?: AbortSignal;
}

/** The body is free of its content coding. `refused` says why, as a phrase for a note. */
export type PageResponse =
  { status: number; headers: Header[]; body: Uint8Array } | { refused: string; isPastLimit?: boolean };

export interface RenderJob {
  /** Names the crawl and the site. Jobs share storage and caches only if this is the same. */
  context: string;
  /** May end in a hash route. */
  url: string;
  html: string;
  /** What `html` was decoded from. Scripts and styles that name no charset and are not UTF-8 are read in it too. */
  charset?: string;
  status: number;
  headers: Header[];
  /** The Set-Cookie values that the browser starts with. As in `headers`, a character stands for a byte. */
  cookies: string[];
  userAgent: string;
  /** A CSS selector. The page is not ready until something matches it. */
  waitFor?: string | null;
  /** CSS selectors. Each is clicked while it is there, enabled and brings something new. */
  click?: string[];
  /** Done first, each once. */
  actions?: Action[];
  /** Loads images and fonts, and takes a picture. */
  screenshot?: boolean;
  screenshotArea?: Settings['screenshotArea'];
  /** Counted from when the page has a tab. */
  timeoutMs: number;
  /** Makes `render` reject with the signal's reason. */
  signal?: AbortSignal;
  /** Makes one request and follows no redirect. If it rejects, so does `render`. */
  fetch(request: PageRequest): Promise<PageResponse>;
}

export interface RequestedUrl {
  url: string;
  type: RequestType;
}

export type RenderResult =
  /**
   * `requested` is all that the page asked for by GET, fetched or not. `notes` say what the DOM may lack, and why.
   * `truncated` is set if a limit is among the causes. `isBlank` is set if there are notes and the page shows nothing.
   */
  | {
      dom: string;
      requested: RequestedUrl[];
      notes: string[];
      truncated: boolean;
      isBlank: boolean;
      clicks: ClickCount[];
      attachments: Attachment[];
      screenshotNotes: string[];
    }
  | { navigatedTo: string }
  | { problem: Problem };
