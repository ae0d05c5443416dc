import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from '@crawlfleet/database';
import { createCrawl, makeOffers, shortenWaits, type Planner } from '@crawlfleet/frontier';
import { DEFAULT_HOSTS_PER_ADDRESS, silentLog } from '@crawlfleet/model';
import { openQueues } from '@crawlfleet/queue';
import { planner, resumingScans } from '@crawlfleet/scheduler';
import { loadCrawl, URLS_A_HOST } from './ceiling-load.ts';
import { runFetchers, runParsers, type Load } from './ceiling-workers.ts';
import {
  crawlfleet,
  LISTS_STATEMENTS,
  openBenchDatabase,
  progress,
  rounded,
  timesOf,
  type Scenario,
} from './harness.ts';
import { cpuOf } from './processes.ts';

const TARGET = 20_000;
/** What a fleet has out at that many pages a second, with four pages in each batch of 2.4 seconds. */
const LEASES = 12_000;
const WARM_UP_SECONDS = 90;

const TOTALS = `
  SELECT (SELECT coalesce(sum(count), 0)::float8 FROM counter_parts WHERE facet = 'state' AND value = 'done') AS pages,
    (pg_current_wal_lsn() - '0/0')::float8 AS wal,
    (SELECT blks_read::float8 FROM pg_stat_database WHERE datname = current_database()) AS reads,
    ARRAY(SELECT pid FROM pg_stat_activity WHERE application_name = 'scheduler') AS "schedulerPids"`;

/** The serial part by itself, with the fleet's leases still out. The first round scans from the front. */
async function rateOfOffers(database: Database, hostsInRound: number) {
  const [resuming, room] = [resumingScans(planner), { offers: 0, backlog: 0, fetchers: [hostsInRound] }];
  const eager: Planner = {
    ...resuming,
    candidateQueries: (snapshot) => resuming.candidateQueries({ ...snapshot, ...room }),
    plan: (snapshot, candidates) => resuming.plan({ ...snapshot, ...room }, candidates),
  };
  let offers = 0;
  const times = await timesOf(10, async () => (offers += (await makeOffers(database, null, eager)).leaseIds.length));
  return (1000 * offers) / times.reduce((sum, ms) => sum + ms);
}

/** One scheduler and one Postgres on a million hosts, driven by workers that only talk to the servers. */
export const ceiling: Scenario = async (bench) => {
  const hosts = bench.sized(1_000_000, 5000);
  const query = await bench.servers({
    shared_buffers: `${bench.sized(128, 32)}MB`,
    max_wal_size: '8GB',
    wal_level: 'minimal',
    max_wal_senders: '0',
  });
  const [fetchers, parsers] = [await openBenchDatabase(bench), await openBenchDatabase(bench)];
  // Leases are held for longer than real visits last, and the addresses are private ones.
  const given = { scope: 'all', timeout: 300_000, hostsPerAddress: DEFAULT_HOSTS_PER_ADDRESS } as const;
  const crawl = (await createCrawl(fetchers, 'c', given))!;
  const loadedFrom = performance.now();
  await loadCrawl(fetchers, crawl.id, hosts);
  progress(`loaded in ${rounded((performance.now() - loadedFrom) / 1000)} s`);

  const [{ id: namespace }] = await query('SELECT id FROM installation');
  const queues = await openQueues({ redisUrl: bench.env.CRAWLFLEET_REDIS_URL, namespace, log: silentLog });
  bench.later(() => queues.close());
  bench.env.PGAPPNAME = 'scheduler';
  const scheduler = bench.start(crawlfleet('scheduler'));
  const stop = new AbortController();
  const fleet = { queues, stopping: stop.signal, fail: (error: unknown) => stop.abort(error) };
  const load: Load = { leases: Math.min(LEASES, hosts / 5), pauseMs: 0 };
  const working = Promise.all([
    runFetchers({ ...fleet, database: fetchers }, crawl.settings, load).catch(fleet.fail),
    runParsers({ ...fleet, database: parsers }, hosts).catch(fleet.fail),
  ]);
  bench.later(() => (stop.abort(), working));

  // By process id, since a connection may close before the end.
  const schedulerBackends = new Map<number, number>();
  async function totals(): Promise<Record<string, number>> {
    stop.signal.throwIfAborted();
    const [{ schedulerPids, ...counts }] = await query(TOTALS);
    for (const pid of schedulerPids) schedulerBackends.set(pid, Math.max(cpuOf(pid), schedulerBackends.get(pid) ?? 0));
    return {
      ...counts,
      ms: performance.now(),
      postgres: cpuOf(bench.serverPids.postgres),
      redis: cpuOf(bench.serverPids.redis),
      scheduler: cpuOf(scheduler.child.pid),
      schedulerSql: [...schedulerBackends.values()].reduce((sum, ms) => sum + ms, 0),
    };
  }

  for (let waited = 0; (await totals()).pages < load.leases; waited++) {
    if (waited === WARM_UP_SECONDS) throw new Error('The crawl did not get going.');
    await sleep(1000);
  }
  if (LISTS_STATEMENTS) await query('SELECT public.pg_stat_statements_reset()');
  async function measure(ms: number) {
    const first = await totals();
    let last = first;
    while (last.ms - first.ms < ms || last.pages === first.pages) last = await sleep(1000).then(totals);
    return (name: string, per = 'pages') => (last[name] - first[name]) / (last[per] - first[per]);
  }
  const perPage = await measure(Math.min(hosts / 4, 25_000));
  // A second, lower rate parts what the scheduler spends on each page from what it spends anyway.
  load.pauseMs = 1000;
  await sleep(Math.min(hosts / 20, 5000));
  const slow = await measure(Math.min(hosts / 10, 10_000));
  const atTarget = (name: string) => {
    const each = (perPage(name, 'ms') - slow(name, 'ms')) / (perPage('pages', 'ms') - slow('pages', 'ms'));
    return slow(name, 'ms') + each * (TARGET / 1000 - slow('pages', 'ms'));
  };
  stop.abort();
  scheduler.child.kill();
  await Promise.all([working, scheduler.result]);
  const offersPerSecond = await rateOfOffers(parsers, Math.min(hosts / 20, 1000));
  const [shortenMs] = await timesOf(1, () => parsers.transaction((sql) => shortenWaits(sql, crawl)));
  const [{ size }] = await query(`SELECT pg_relation_size('urls_key_key') AS size`);
  return {
    hosts,
    URLs: hosts * URLS_A_HOST,
    'index of URLs MB': size / 2 ** 20,
    'pages/s here': 1000 / perPage('ms'),
    'pages/s for a Postgres core': 1000 / perPage('postgres'),
    "scheduler's share of Postgres": perPage('schedulerSql') / perPage('postgres'),
    "scheduler's SQL ms": perPage('schedulerSql'),
    "scheduler's own ms": perPage('scheduler'),
    'offers/s, round after round': offersPerSecond,
    [`Postgres cores at ${TARGET}`]: atTarget('postgres'),
    'of them for the scheduler': atTarget('schedulerSql'),
    "the scheduler's own cores": atTarget('scheduler'),
    'shortening waits ms': shortenMs,
    'redis ms': perPage('redis'),
    'blocks read': perPage('reads'),
    'WAL KB': perPage('wal') / 1000,
  };
};
