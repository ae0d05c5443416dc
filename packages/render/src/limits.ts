// What one page may cost. docs/rendering.md states these.

export const MAX_REQUESTS = 500;
/** Sent and received, over all of a page's requests. */
export const MAX_BYTES = 50_000_000;
export const MAX_LISTED_URLS = 5000;
/** In characters, for the HTML that goes in and the DOM that comes out. */
export const MAX_DOM_LENGTH = 16_000_000;
/** How often a list may grow on being scrolled to its end. */
export const MAX_BATCHES = 200;
export const MAX_CLICKS = 200;
/** How long an action waits for its element, and how long for the page to come to rest after it. */
export const MAX_ELEMENT_WAIT_MS = 3000;
export const MAX_SETTLING_MS = 3000;
/** Scrolling and clicking stop here, well before the DOM is too long to be read at all. */
export const MAX_SCROLLED_LENGTH = MAX_DOM_LENGTH / 2;
/** How long a page may stay busy while it waits for no request and does not grow. */
export const MAX_BUSY_MS = 5000;
/** How long a page that is still but shows nothing is given. A worker or IndexedDB may be at work unseen. */
export const MAX_BLANK_MS = 2500;
/** In pixels. */
export const MAX_SCREENSHOT_HEIGHT = 16_000;
/** It comes on top of the page's time, and within the margin that a fetcher adds to its lease. */
export const MAX_SCREENSHOT_MS = 10_000;
/** The heap of a page's scripts. */
export const MAX_HEAP_MB = 512;
/** Any one process of the browser, on Linux. */
export const MAX_PROCESS_BYTES = 1_500_000_000;
