import type { GeneratedWeb } from '../support/generated-web.mjs';
import { startFleet } from './fleet.ts';
import { progress, rounded, type Bench, type Scenario } from './harness.ts';
import { cpuOf } from './processes.ts';
import { usual } from './speed.ts';

const SMALL_HOST_PAGES = 10;

/** Time and CPU count from the first page that is served, so that start-up does not weigh on the shorter crawl. */
async function crawl(bench: Bench, seeds: string[], webs: GeneratedWeb[]) {
  const fleet = await startFleet(bench, seeds);
  const pages = webs.reduce((sum, web) => sum + web.size, 0);
  let start: { at: number; cpu: number } | undefined;
  for (const web of webs) {
    const { dress } = web;
    web.dress = (...args: unknown[]) => {
      start ??= { at: performance.now(), cpu: cpuOf(fleet.pids.scheduler) };
      dress(...args);
    };
  }
  let quarters = 0;
  for await (const done of fleet.pagesDone()) {
    if (Math.floor((4 * done) / pages) === quarters) continue;
    quarters = Math.floor((4 * done) / pages);
    progress(`${done} of ${pages} pages after ${rounded((performance.now() - start!.at) / 1000)} s`);
  }
  const secondsAt = (time: number) => (time - start!.at) / 1000;
  const [seconds, schedulerMs] = [secondsAt(performance.now()), (cpuOf(fleet.pids.scheduler) - start!.cpu) / pages];
  await fleet.stop();
  await bench.check('c', ...webs);
  return { pages, seconds, schedulerMs, secondsAt };
}

/** One large host beside many small ones. All its URLs are seeds, and are queued before any of theirs. */
export const skewed: Scenario = async (bench) => {
  const light = { links: 3, dress: undefined };
  const large = await bench.web({ ...light, hosts: 1, pages: bench.sized(200_000), network: '127.4' });
  const small = await bench.web({ ...light, hosts: bench.sized(1000), pages: SMALL_HOST_PAGES, network: '127.5' });
  const begun = new Set<number>();
  const last = { begunAt: NaN, servedAt: NaN, largePages: NaN };
  const { dress } = small;
  small.dress = (response, page) => {
    const host = Math.floor(page.number / SMALL_HOST_PAGES);
    if (!begun.has(host)) last.begunAt = performance.now();
    begun.add(host);
    Object.assign(last, { servedAt: performance.now(), largePages: large.distinct });
    dress(response, page);
  };
  const seeds = [...Array.from({ length: large.size }, (_, number) => large.url(number)), ...small.seeds];

  const web = await bench.web(usual(bench));
  const plain = await crawl(bench, web.seeds, [web]);
  const { pages, seconds, schedulerMs, secondsAt } = await crawl(bench, seeds, [large, small]);
  return {
    pages,
    seconds,
    'last small host begun at s': secondsAt(last.begunAt),
    'last small host finished at s': secondsAt(last.servedAt),
    'share of the large host served by then': last.largePages / large.size,
    'scheduler ms a page': schedulerMs,
    'in a plain run': plain.schedulerMs,
  };
};
