import { setTimeout as sleep } from 'node:timers/promises';
import { crawlfleet, FLAT_OUT, type Bench } from './harness.ts';

const POLL_MS = 250;
const STALL_MS = 120_000;

const STATUS = `
  SELECT state, (SELECT coalesce(sum(count), 0)::integer FROM counter_parts
                 WHERE crawl_id = crawls.id AND facet = 'state' AND value = 'done') AS done
  FROM crawls`;

/** Submits the crawl `c` to new servers, and starts each role as a process of its own. */
export async function startFleet(bench: Bench, seeds: string[]) {
  const query = await bench.servers();
  await bench.crawl('c', seeds, [...FLAT_OUT, '--detach']);
  const workers = ['scheduler', 'fetcher', 'parser'].map((role) => ({ role, ...bench.start(crawlfleet(role)) }));
  return {
    query,
    pids: Object.fromEntries(workers.map(({ role, child }) => [role, child.pid])),

    /** The number of pages that are done, a few times a second, until the crawl has finished. */
    async *pagesDone(): AsyncIterable<number> {
      for (let last = { done: 0, at: performance.now() }; ; await sleep(POLL_MS)) {
        const ended = workers.find(({ child }) => child.exitCode !== null || child.signalCode !== null);
        if (ended) throw new Error(`The ${ended.role} ended before the crawl.`);
        const [{ state, done }] = await query(STATUS);
        if (done > last.done) last = { done, at: performance.now() };
        if (performance.now() - last.at > STALL_MS) throw new Error(`The crawl is stuck (${state}) at ${done} pages.`);
        yield done;
        if (state === 'finished') return;
      }
    },

    stop: () => Promise.all(workers.map(({ child, result }) => (child.kill(), result))),
  };
}
