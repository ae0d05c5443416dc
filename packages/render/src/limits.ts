// What one page may cost. docs/rendering.md states these.

export const MAX_REQUESTS = 500;
/** Sent and received, over all of a page's requests. */
export const MAX_BYTES = 50_000_000;
export const MAX_LISTED_URLS = 5000;
/** In characters, for the HTML that goes in and the DOM that comes out. */
export const MAX_DOM_LENGTH = 16_000_000;
export const MAX_SCROLLS = 10;
/** How long a page that waits for no request may stay busy, over all scrolls. */
export const MAX_BUSY_MS = 5000;
/** How long a page that is still but shows nothing is given. A worker or IndexedDB may be at work unseen. */
export const MAX_BLANK_MS = 2500;
/** The heap of a page's scripts. */
export const MAX_HEAP_MB = 512;
/** Any one process of the browser, on Linux. */
export const MAX_PROCESS_BYTES = 1_500_000_000;
