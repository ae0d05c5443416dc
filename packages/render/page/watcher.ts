/** The global under which watch.ts offers a `Watcher`. */
export const WATCHER = '__crawlfleet';

export interface PageState {
  loaded: boolean;
  /** Since the last look the DOM has changed, or the page has not yet been idle; or a short timer is pending. */
  busy: boolean;
  /** It shows no text. */
  blank: boolean;
  /** Null if the selector is not valid. */
  matches: boolean | null;
}

export interface Watcher {
  look(selector: string | null): PageState;
  /** Starts to scroll to the end. False if the page has not grown since the last time. */
  scroll(): boolean;
}
