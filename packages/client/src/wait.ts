import type { Crawl } from '@crawlfleet/database';
import { UnavailableError } from '@crawlfleet/model';
import { Wakeup } from '@crawlfleet/runtime';
import type { Context } from './context.ts';
import { reloadCrawl } from './crawls.ts';

const POLL_MS = 250;

export interface Waiting {
  /** Ends the wait, without an error. */
  signal?: AbortSignal;
  /** Cuts the time to the next poll short. */
  wakeup?: Wakeup;
  /** Called at each poll that does not end the wait. */
  onPoll?: (crawl: Crawl) => Promise<void>;
  onOutage?: (message: string) => void;
}

/** Polls a crawl until it meets a condition. It outlasts a database that is away. */
export async function waitFor(
  context: Context,
  crawl: Crawl,
  condition: (crawl: Crawl) => boolean | Promise<boolean>,
  { signal, wakeup = new Wakeup(), onPoll, onOutage }: Waiting = {},
): Promise<void> {
  signal?.addEventListener('abort', wakeup.notify);
  try {
    while (!signal?.aborted) {
      try {
        const now = await reloadCrawl(context, crawl);
        if (await condition(now)) return;
        await onPoll?.(now);
      } catch (error) {
        if (!(error instanceof UnavailableError)) throw error;
        onOutage?.(error.message);
      }
      await wakeup.wait(POLL_MS);
    }
  } finally {
    signal?.removeEventListener('abort', wakeup.notify);
  }
}
