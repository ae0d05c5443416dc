import { formatCount, formatDuration, sleep } from '@crawlfleet/model';
import { badSelector, type Clicks } from './clicks.ts';
import type { RenderJob } from './job.ts';
import { MAX_BATCHES, MAX_BLANK_MS, MAX_BUSY_MS, MAX_SCROLLED_LENGTH } from './limits.ts';
import type { Notes } from './notes.ts';
import type { PageReader } from './page-reader.ts';
import type { Tab } from './tab.ts';
import type { Traffic } from './traffic.ts';
import { MAX_BLANK_TIMER_MS, WATCHER, type PageState, type Scrolled } from '../page/watcher.ts';

/** How long a page must be still. Timers are waited for as well, so this can be short. */
export const MOMENT_MS = 60;
/** Kept back from the job's time, to read the DOM in. */
const READING_MS = 2000;
/** What a page that is never still gets after each scroll, and after the last. */
const RESTLESS = { stepMs: 250, endMs: MAX_BUSY_MS / 2 };

/** When waiting for a page must end. */
export const deadlineOf = ({ timeoutMs }: RenderJob, startedAt: number): number =>
  startedAt + timeoutMs - Math.min(READING_MS, timeoutMs / 4);

/**
 * Waits until the page has no open request and its DOM is still, then scrolls on, or else clicks, and waits again,
 * until there is no more. If it gives up first, it notes why.
 */
export async function untilReady(
  {
    tab,
    reader,
    traffic,
    notes,
    clicks,
    scrolls,
  }: { scrolls: boolean; tab: Tab; clicks: Clicks; reader: PageReader; traffic: Traffic; notes: Notes },
  job: RenderJob,
  startedAt: number,
  signal: AbortSignal,
): Promise<void> {
  const { timeoutMs } = job;
  const deadline = deadlineOf(job, startedAt);
  /** Null once it has matched, since scrolling may take the match away again. */
  let selector = job.waitFor || null;
  let scrolled: Scrolled | null = null;
  let [busyMs, isRestless, hasScrolled] = [0, false, false];
  let [events, from] = [traffic.events, performance.now()];
  for (;;) {
    // A list that has drawn its answer to a scroll needs no moment more, and a long one takes hundreds of steps.
    const hasDrawn: boolean = scrolled?.hasDrawn ?? false;
    if (!hasDrawn) await sleep(Math.max(0, from + MOMENT_MS - performance.now()));
    signal.throwIfAborted();
    const page = await tab.evaluate<PageState>(`${WATCHER}.look(${JSON.stringify(selector)})`);
    if (page.matches === null) throw badSelector(selector);
    if (selector && page.matches) [selector, busyMs, isRestless] = [null, 0, false];

    const now = performance.now();
    const open = [...traffic.open];
    // Data that takes this long, on a page that shows something without it, is probably a long poll.
    const awaited = open.filter(({ type, since }) => type !== 'data' || page.blank || now - since < timeoutMs / 3);
    const isLoading = !page.loaded || awaited.some(({ repeated }) => !repeated);
    if (page.hasGrown) busyMs = 0;
    else if (!isLoading) busyMs += now - from;
    const isQuiet = awaited.length === 0 && events === traffic.events && !traffic.isInTransit;
    const isStill = !isLoading && isQuiet && !page.hasTimer && (hasDrawn || !page.busy);
    const isOutOfTime = now >= deadline;
    isRestless ||= !isStill && busyMs >= (page.blank ? MAX_BLANK_TIMER_MS + MAX_BLANK_MS : MAX_BUSY_MS);
    [events, from, scrolled] = [traffic.events, now, null];

    const mayScroll = isStill
      ? !page.blank || busyMs >= MAX_BLANK_MS || isOutOfTime
      : isRestless && !isLoading && busyMs >= RESTLESS.stepMs;
    // A banner goes first, since an endless list behind it would use up the time.
    let hasClicked =
      mayScroll && !isOutOfTime && !hasScrolled && !clicks.hasBegun && (await clicks.next({ onlyBanners: true }));
    if (scrolls && mayScroll && !hasClicked) scrolled = await reader.scroll(deadline - now);
    const isAtEnd = mayScroll && !scrolled && (isStill ? !hasDrawn : busyMs >= RESTLESS.endMs);
    if (isAtEnd && !hasClicked) hasClicked = await clicks.next({ isOutOfTime });
    if (hasClicked) [busyMs, from] = [0, performance.now()];
    else if (scrolled) {
      const limit = limitPassedBy(scrolled);
      if (limit) return notes.addLimit(`The page was still growing ${limit}.`);
      [busyMs, hasScrolled] = [0, true];
    } else if (isAtEnd && selector === null) {
      if (!isStill) return notes.add('The page never came to rest, and was read as it was.');
      return open[0] && notes.addLimit(`${open[0].url} had not answered.`);
    }
    if (isOutOfTime) {
      clicks.runOutOfTime();
      const state = selector
        ? `nothing matched ${selector}`
        : open[0]
          ? `${open[0].url} had not answered`
          : `it was still ${hasScrolled ? 'being scrolled' : 'busy'}`;
      return notes.addLimit(`The page was read as it was after ${formatDuration(now - startedAt)}, when ${state}.`);
    }
  }
}

function limitPassedBy({ batches, length }: Scrolled): string | undefined {
  if (batches > MAX_BATCHES) return `after ${MAX_BATCHES} scrolls to its end`;
  if (batches > 0 && length > MAX_SCROLLED_LENGTH) return `at ${formatCount(MAX_SCROLLED_LENGTH)} characters`;
  return undefined;
}
