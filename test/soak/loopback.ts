// A fleet on this machine's loopback, with a folder as its archive and a relay on each connection to a server.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { Redis } from 'ioredis';
import { GeneratedWeb } from '../support/generated-web.mjs';
import { startPostgres, startRedis, type TestServer } from '../support/servers.ts';
import { commandFaults, kills, type Chance, type Kind, type Scenario } from './faults.ts';
import { fleetOf, type Place } from './fleet.ts';
import { Link } from './link.ts';
import { Worker } from './worker.ts';

const ROLES = [
  { count: 2, args: ['scheduler'] },
  { count: 2, args: ['fetcher'] },
  { count: 3, args: ['parser', '--threads', '1'] },
];

export async function onLoopback({ folder, faultCount, fail }: Place): Promise<Scenario> {
  const nameOf = (host: number) => `soak${host}.localhost`;
  const [postgres, redis, web] = await Promise.all([
    startPostgres(),
    startRedis(),
    new GeneratedWeb({ hosts: faultCount < 200 ? 16 : 48, pages: 8, links: 4, flaky: 0.02, nameOf }).listen(),
  ]);
  const archive = path.join(folder, 'archive');
  const archiveUrl = pathToFileURL(archive).href;

  const links = new Map<Worker, { postgres: Link; redis: Link }>();
  for (const { count, args } of ROLES) {
    for (let number = 1; number <= count; number++) {
      const own = { postgres: await new Link(postgres.url).listen(), redis: await new Link(redis.url).listen() };
      const env = {
        CRAWLFLEET_DATABASE_URL: own.postgres.url,
        CRAWLFLEET_REDIS_URL: own.redis.url,
        CRAWLFLEET_ARCHIVE_URL: archiveUrl,
      };
      links.set(new Worker({ name: `${args[0]}-${number}`, args, env, logFolder: folder, fail }), own);
    }
  }
  const workers = [...links.keys()];

  const crash = (server: TestServer) => async (ms: number) => {
    await server.down();
    await sleep(ms);
    await server.up();
  };
  async function wipeRedis() {
    const client = new Redis(redis.url);
    await client.flushall().finally(() => client.disconnect());
  }
  async function hideArchive(ms: number) {
    fs.renameSync(archive, `${archive}.away`);
    await sleep(ms);
    fs.renameSync(`${archive}.away`, archive);
  }

  function faultKinds({ roll, pick, brief }: Chance): Kind[] {
    /** A few outlast the timeouts, leases and claims, as far as the run is long enough to hold them. */
    const anyLength = () => (roll(30) === 0 ? roll(Math.min(18_000, faultCount * 100)) : brief());
    const freeze = () => {
      const worker = pick(workers);
      // A fetcher that wakes after its lease may send one late request: see the limits in docs/reliability.md.
      const ms = Math.min(anyLength(), worker.name.startsWith('fetcher') ? 3000 : Infinity);
      return { target: worker.name, ms, run: () => worker.freeze(ms) };
    };
    const onLink = (fault: (link: Link, ms: number) => Promise<void>) => () => {
      const [worker, server, ms] = [pick(workers), pick(['postgres', 'postgres', 'redis'] as const), anyLength()];
      return { target: `${worker.name} to ${server}`, ms, run: () => fault(links.get(worker)![server], ms) };
    };
    const onServer = (target: string, fault: (ms: number) => Promise<unknown>) => () => {
      const ms = brief();
      return { target, ms, run: () => fault(ms) };
    };
    return [
      [28, 'freezes', 'freeze', freeze],
      [11, 'link faults', 'cut', onLink((link, ms) => link.cut(ms))],
      [15, 'link faults', 'stall', onLink((link, ms) => link.stall(ms))],
      [10, 'link faults', 'lose answers', onLink((link, ms) => link.loseAnswers(ms))],
      [2, 'server faults', 'crash', onServer('postgres', crash(postgres))],
      [2, 'server faults', 'crash', onServer('redis', crash(redis))],
      [1, 'server faults', 'wipe', onServer('redis', wipeRedis)],
      [1, 'server faults', 'hide', onServer('archive', hideArchive)],
    ];
  }

  const fleet = await fleetOf({
    postgres,
    redis,
    web,
    archiveUrl,
    workers,
    // A frozen fetcher's requests time out, and must not use up a page's attempts.
    settings: { delay: 250, timeout: 2000, retries: 20 },
    figures: () => [],
    close: () => links.forEach((own) => Object.values(own).forEach((link) => link.close())),
  });
  return {
    fleet,
    meanGapMs: 230,
    faultKinds: (chance, series) => [
      ...kills(chance, workers),
      ...faultKinds(chance),
      ...commandFaults(chance, fleet, series),
    ],
  };
}
