import { CrawlfleetError, formatDuration, sleep } from '@crawlfleet/model';
import type { RenderJob } from './job.ts';
import { MAX_BLANK_MS, MAX_BUSY_MS, MAX_SCROLLS } from './limits.ts';
import type { Tab } from './tab.ts';
import type { Traffic } from './traffic.ts';
import { WATCHER, type PageState } from '../page/watcher.ts';

/** How long a page must be still. Timers are waited for as well, so this can be short. */
const MOMENT_MS = 60;
/** Kept back from the job's time, to read the DOM in. */
const READING_MS = 2000;

/**
 * Waits until the page has no open request and its DOM is still, then scrolls to its end and waits again.
 * If it gives up first, it says why.
 */
export async function untilReady(
  tab: Tab,
  traffic: Traffic,
  job: RenderJob,
  startedAt: number,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { timeoutMs } = job;
  const deadline = startedAt + timeoutMs - Math.min(READING_MS, timeoutMs / 4);
  const selector = job.waitFor || null;
  let [busyMs, scrolls] = [0, 0];
  for (;;) {
    const [events, from] = [traffic.events, performance.now()];
    await sleep(MOMENT_MS);
    signal.throwIfAborted();
    const page = await tab.evaluate<PageState>(`${WATCHER}.look(${JSON.stringify(selector)})`);
    if (page.matches === null)
      throw new CrawlfleetError('bad_selector', `The browser does not take ${selector} as a selector.`);

    const now = performance.now();
    const open = [...traffic.open];
    // Data that takes this long, on a page that shows something without it, is probably a long poll.
    const awaited = open.filter(({ type, since }) => type !== 'data' || page.blank || now - since < timeoutMs / 3);
    const isLoading = !page.loaded || !page.matches || awaited.some(({ repeated }) => !repeated);
    if (!isLoading) busyMs += now - from;
    const isStill =
      !isLoading && !page.busy && awaited.length === 0 && events === traffic.events && !traffic.isInTransit;
    const isOutOfTime = now >= deadline;

    if (isStill && (!page.blank || busyMs >= MAX_BLANK_MS || isOutOfTime)) {
      if (!(await tab.evaluate<boolean>(`${WATCHER}.scroll()`))) return open[0] && `${open[0].url} had not answered.`;
      if (++scrolls > MAX_SCROLLS) return `The page was still growing after ${MAX_SCROLLS} scrolls to its end.`;
    }
    if (isOutOfTime) {
      const state = !page.matches
        ? `nothing matched ${selector}`
        : open[0]
          ? `${open[0].url} had not answered`
          : 'it was still busy';
      return `The page was read as it was after ${formatDuration(now - startedAt)}, when ${state}.`;
    }
    if (busyMs >= MAX_BUSY_MS) {
      // A page that is never still may have a lazy list too.
      if (scrolls++ === 0 && (await tab.evaluate<boolean>(`${WATCHER}.scroll()`))) busyMs = MAX_BUSY_MS / 2;
      else return 'The page never came to rest, and was read as it was.';
    }
  }
}
