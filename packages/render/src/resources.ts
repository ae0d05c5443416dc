// Which of a page's requests are made, and what each may cost.
import { formatSize } from '@crawlfleet/model';
import type { RenderJob, RequestType } from './job.ts';
import { MAX_BYTES, MAX_REQUESTS } from './limits.ts';

/** `content` may change the DOM. `looks` is only for a screenshot, so it never holds up or cuts short the content. */
export type Purpose = 'content' | 'looks';

/** Null for what is not fetched. */
export function purposeOf(type: RequestType, { screenshot }: RenderJob): Purpose | null {
  if (type === 'image' || type === 'font') return screenshot ? 'looks' : null;
  return type === 'media' || type === 'frame' ? null : 'content';
}

/** The requests and bytes of one purpose. `onSpent` hears which limit was passed. */
export class Allowance {
  readonly #onSpent: (limit: string) => void;
  #requests = 0;
  #bytes = 0;

  constructor(onSpent: (limit: string) => void) {
    this.#onSpent = onSpent;
  }

  takeRequest(body: Uint8Array | undefined): boolean {
    if (++this.#requests <= MAX_REQUESTS) return this.takeBytes(body);
    this.#onSpent(String(MAX_REQUESTS));
    return false;
  }

  takeBytes(body: Uint8Array | undefined): boolean {
    this.#bytes += body?.length ?? 0;
    if (this.#bytes <= MAX_BYTES) return true;
    this.#onSpent(formatSize(MAX_BYTES));
    return false;
  }
}
