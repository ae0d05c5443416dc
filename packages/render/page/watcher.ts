/** The global under which watch.ts offers a `Watcher`. */
export const WATCHER = '__crawlfleet';
/** The longest timer that is waited for while a page shows nothing. */
export const MAX_BLANK_TIMER_MS = 10_000;

export interface PageState {
  loaded: boolean;
  /** Since the last look the DOM has changed, or the page has not yet been idle. */
  busy: boolean;
  /** A timer is pending that is worth the wait. */
  hasTimer: boolean;
  /** It has more elements than at any earlier look. */
  hasGrown: boolean;
  /** It shows no text. */
  blank: boolean;
  /** Null if the selector is not valid. */
  matches: boolean | null;
}

export interface Watcher {
  look(selector: string | null): PageState;
  /** Whether it shows no text, even if it is busy. */
  isBlank(): boolean;
}

export interface NextClick {
  selector: string;
  /** The browser does not take the selector. */
  isInvalid?: boolean;
  /** Of the HTML of all steps so far. */
  length: number;
}

export interface Acted {
  /** How many elements there were to act on. */
  matches: number;
  /** The URL that a click would have opened in another tab. */
  opens?: string;
}

export interface Scrolled {
  /** The page changed in answer, and has stopped changing. */
  hasDrawn: boolean;
  /** How often, so far, a pane had more after it was scrolled to its end. */
  batches: number;
  /** Of the HTML that was seen so far. */
  length: number;
}
