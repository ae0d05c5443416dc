import path from 'node:path';
import { startFleet } from './fleet.ts';
import { checkTitles, crawlfleet, progress, rounded, type Figures, type Scenario } from './harness.ts';
import { cpuOf, memoryOf } from './processes.ts';

type Pids = Record<string, number | undefined>;

const BYTES = `
  SELECT sum(pg_total_relation_size(oid)) FILTER (WHERE relname IN ('urls', 'pages', 'search_entries', 'segments')) AS rows,
    sum(pg_total_relation_size(oid)) FILTER (WHERE relname = 'blobs') AS raw, sum(pg_total_relation_size(oid)) AS whole
  FROM pg_class WHERE relkind = 'r' AND relnamespace = 'crawlfleet'::regnamespace`;

const forEach = (pids: Pids, valueOf: (pid: number | undefined, name: string) => number) =>
  Object.fromEntries(Object.entries(pids).map(([name, pid]) => [name, valueOf(pid, name)]));

const listed = (figures: Figures) =>
  Object.entries(figures)
    .map(([name, value]) => `${name} ${typeof value === 'number' ? rounded(value) : value}`)
    .join(', ');

/** The rate of each tenth of the pages, and the most memory that the workers had in it. */
async function measureTenths(pagesDone: AsyncIterable<number>, pages: number, workers: Pids, servers: Pids) {
  const tenths: { rate: number; megabytes: number }[] = [];
  const all = { ...workers, ...servers };
  let before = { done: 0, at: performance.now() };
  let start = { at: before.at, cpu: forEach(all, cpuOf) };
  let memory: Record<string, number> = {};
  for await (const done of pagesDone) {
    const now = { done, at: performance.now() };
    memory = forEach(workers, (pid, role) => Math.max(memory[role] ?? 0, memoryOf(pid, 'VmRSS')));
    for (let goal; (goal = ((tenths.length + 1) * pages) / 10) <= done;) {
      // The tenth ended between two polls.
      const at = before.at + ((now.at - before.at) * (goal - before.done)) / (done - before.done);
      const rate = pages / 10 / ((at - start.at) / 1000);
      const cpu = forEach(all, cpuOf);
      const costs = forEach(all, (_, name) => (cpu[name] - start.cpu[name]) / (pages / 10));
      tenths.push({ rate, megabytes: Object.values(memory).reduce((sum, part) => sum + part) });
      progress(
        `tenth ${tenths.length}: ${rounded(rate)} pages/s; MB: ${listed(memory)}; CPU ms a page: ${listed(costs)}`,
      );
      start = { at, cpu };
      memory = forEach(workers, (pid) => memoryOf(pid, 'VmRSS'));
    }
    before = now;
  }
  if (tenths.length < 10) throw new Error(`The crawl finished with ${before.done} of ${pages} pages.`);
  return tenths;
}

/** One crawl of a million of the usual pages, and then some commands on its database. */
export const million: Scenario = async (bench) => {
  const web = await bench.web({ hosts: bench.sized(1000, 1), pages: 1000 });
  const fleet = await startFleet(bench, web.seeds);
  const all = { ...fleet.pids, ...bench.serverPids };
  const [start, serversBefore] = [performance.now(), forEach(bench.serverPids, cpuOf)];
  const tenths = await measureTenths(fleet.pagesDone(), web.size, fleet.pids, bench.serverPids);
  const seconds = (performance.now() - start) / 1000;
  const costs = forEach(all, (pid, name) => (cpuOf(pid) - (serversBefore[name] ?? 0)) / web.size);
  await fleet.stop();

  const figures: Figures = {};
  function note(more: Figures) {
    progress(listed(more));
    Object.assign(figures, more);
  }
  note({ pages: web.size, seconds, 'pages/s': web.size / seconds, 'repeated requests': web.repeats });
  note({
    'pages/s by tenth': tenths.map(({ rate }) => rounded(rate)).join(' '),
    'last tenth / second': tenths[9].rate / tenths[1].rate,
    'MB by tenth': tenths.map(({ megabytes }) => rounded(megabytes)).join(' '),
  });
  note(Object.fromEntries(Object.entries(costs).map(([name, cost]) => [`${name} ms`, cost])));
  const [{ rows, raw, whole }] = await fleet.query(BYTES);
  note({ 'row bytes': rows / web.size, 'raw bytes': raw / web.size, 'other bytes': (whole - rows - raw) / web.size });

  const status = await bench.run(crawlfleet('status', 'c', '--json'));
  if (JSON.parse(status.output).counts.done !== web.size) throw new Error(`The status is wrong: ${status.output}`);
  const wanted = web.size - 1;
  const search = await bench.run(crawlfleet('search', web.title(wanted), '--json'));
  if (!search.output.includes(JSON.stringify(web.url(wanted))))
    throw new Error(`The search missed ${web.url(wanted)}.`);
  const common = await bench.run(crawlfleet('search', web.title(0).split(' ')[0], '--json'));
  note({ 'status s': status.seconds, 'search for a title s': search.seconds, 'for a common word s': common.seconds });

  const file = path.join(bench.folder, 'rows.jsonl');
  const exported = await bench.run(crawlfleet('export', 'c', '--output', file));
  note({ 'jsonl export s': exported.seconds, 'jsonl export MB': exported.megabytes });
  const count = await checkTitles(file, [web]);
  if (count !== web.size) throw new Error(`The export has ${count} rows for ${web.size} pages.`);
  return figures;
};
