import { formatCount, formatDuration, UnavailableError } from '@crawlfleet/model';
import { Wakeup, type Services } from '@crawlfleet/runtime';
import { crawlById, crawlStatus, deletedError, type Crawl, type CrawlStatus } from '@crawlfleet/store';
import { showStatusLine } from './terminal.ts';

const LOOK_EVERY_MS = 250;
const LOG_EVERY_MS = 5000;

export function progressLine({ state, round, counts, pending, rate, secondsLeft }: CrawlStatus): string {
  const parts = [
    `${formatCount(counts.done)} done`,
    round > 0 ? `${formatCount(pending)} to visit` : `${formatCount(counts.queued)} queued`,
    `${formatCount(counts.failed)} failed`,
    counts.blocked > 0 && `${formatCount(counts.blocked)} blocked`,
    state === 'running' ? `${rate < 10 ? rate.toFixed(1) : formatCount(rate)} pages/s` : state,
    secondsLeft !== null && `about ${formatDuration(Math.max(secondsLeft, 1) * 1000)} left`,
  ];
  return parts.filter(Boolean).join(', ');
}

/** Shows a crawl's progress until it is over, or until `stop`. It outlasts a database that is away. */
export async function followCrawl(
  { database, log }: Services,
  followed: Crawl,
  isOver: (crawl: Crawl) => boolean,
  stop?: AbortSignal,
  wakeup = new Wakeup(),
): Promise<void> {
  let logAt = performance.now() + LOG_EVERY_MS;
  async function look(): Promise<boolean> {
    const crawl = await crawlById(database, followed.id);
    if (!crawl) throw deletedError(followed);
    if (isOver(crawl)) return true;
    if (process.stderr.isTTY) showStatusLine(progressLine(await crawlStatus(database, crawl)));
    else if (performance.now() >= logAt) {
      logAt = performance.now() + LOG_EVERY_MS;
      const { name, state, counts, rate, secondsLeft } = await crawlStatus(database, crawl);
      log.info({ crawl: name, state, counts, rate, secondsLeft }, 'Progress');
    }
    return false;
  }
  const outlast = (error: unknown): boolean => {
    if (!(error instanceof UnavailableError)) throw error;
    showStatusLine(error.message);
    return false;
  };
  stop?.addEventListener('abort', wakeup.notify);
  try {
    while (!stop?.aborted && !(await look().catch(outlast))) await wakeup.wait(LOOK_EVERY_MS);
  } finally {
    showStatusLine('');
  }
}

export function hasEnded({ state }: Crawl): boolean {
  return state === 'finished' || state === 'cancelled';
}
