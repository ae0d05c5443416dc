import { crawlProgress, type Context, type CrawlStatus, type Waiting } from '@crawlfleet/client';
import { formatCount, formatDuration } from '@crawlfleet/model';
import { showStatusLine } from './terminal.ts';

const LOG_EVERY_MS = 5000;

export function progressLine({
  state,
  round,
  counts,
  pending,
  awaitingRender,
  rate,
  secondsLeft,
}: CrawlStatus): string {
  const parts = [
    `${formatCount(counts.done)} done`,
    round > 0 ? `${formatCount(pending)} to visit` : `${formatCount(counts.queued)} queued`,
    awaitingRender > 0 && `${formatCount(awaitingRender)} to render`,
    `${formatCount(counts.failed)} failed`,
    counts.blocked > 0 && `${formatCount(counts.blocked)} blocked`,
    state === 'running' ? `${rate < 10 ? rate.toFixed(1) : formatCount(rate)} pages/s` : state,
    secondsLeft !== null && `about ${formatDuration(Math.max(secondsLeft, 1) * 1000)} left`,
  ];
  return parts.filter(Boolean).join(', ');
}

/** Shows a crawl's progress while `wait` runs: in a terminal's last line, or else in the log. */
export async function withProgress<Result>(
  context: Context,
  wait: (hooks: Pick<Waiting, 'onPoll' | 'onOutage'>) => Promise<Result>,
  lineOf = progressLine,
): Promise<Result> {
  let logAt = performance.now() + LOG_EVERY_MS;
  const onPoll: Waiting['onPoll'] = async (crawl) => {
    if (process.stderr.isTTY) showStatusLine(lineOf(await crawlProgress(context, crawl)));
    else if (performance.now() >= logAt) {
      logAt = performance.now() + LOG_EVERY_MS;
      const { name, state, counts, rate, secondsLeft } = await crawlProgress(context, crawl);
      context.log.info({ crawl: name, state, counts, rate, secondsLeft }, 'Progress');
    }
  };
  return wait({ onPoll, onOutage: showStatusLine }).finally(() => showStatusLine(''));
}
