// A fleet on eight machines with wrong clocks, an S3 archive, and a web of which some pages must be rendered.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { GeneratedWeb } from '../support/generated-web.mjs';
import { startS3 } from '../support/s3.ts';
import { startPostgres, startRedis } from '../support/servers.ts';
import { chromiumPath } from '../support/tools.ts';
import { commandFaults, kills, type Chance, type Kind, type Scenario } from './faults.ts';
import { fleetOf, type Place } from './fleet.ts';
import { Network, ROUND_TRIP_MS, SERVERS, WEB_NETWORK, type Direction, type Machine } from './network.ts';
import { inTurn } from './turns.ts';
import { Worker } from './worker.ts';

const [SCHEDULER, PARSER] = [['scheduler'], ['parser', '--threads', '1']];
const FETCHER = ['fetcher', '--browser', 'none'];
const RENDERER = ['fetcher', '--browser', chromiumPath ?? 'chromium'];
const ROLES = [SCHEDULER, SCHEDULER, FETCHER, FETCHER, RENDERER, RENDERER, PARSER, PARSER];

/** In seconds. S3 refuses a signature that is 15 minutes off, and a segment may be swept once it is an hour old. */
const SKEWS = [7200, -7200, 1200, -1200, 45, -45, 3, -3];

/** Such a page has no title or links until a script from another host has run. */
const isApp = (number: number) => number % 10 === 1;

const SCRIPT = `document.title = page.title;
  root.innerHTML = page.hrefs.map((href) => '<a href="' + href + '">more</a>').join('');`;

function dress(response: http.ServerResponse, page: { number: number; title: string; hrefs: string[] }) {
  response.setHeader('content-type', 'text/html; charset=utf-8');
  response.end(
    isApp(page.number)
      ? `<div id="root"></div><script>page = ${JSON.stringify(page)}</script><script src="http://${SERVERS.scripts}/app.js"></script>`
      : `<title>${page.title}</title>${page.hrefs.map((href) => `<a href="${href}">more</a>`).join('')}`,
  );
}

async function serveScript() {
  const server = http.createServer(({ url }, response) => {
    if (url !== '/app.js') return response.writeHead(404).end();
    return response.writeHead(200, { 'content-type': 'text/javascript', 'cache-control': 'no-store' }).end(SCRIPT);
  });
  await once(server.listen(80, SERVERS.scripts), 'listening');
  return server;
}

/** The loader only warns of a library that it cannot preload. */
function checkClock({ env }: Machine, secondsAhead: number) {
  const time = Number(execFileSync(process.execPath, ['--print', 'Date.now()'], { env, encoding: 'utf8' }));
  assert.ok(Math.abs((time - Date.now()) / 1000 - secondsAhead) < 60, 'Clocks cannot be set: install libfaketime.');
}

export async function onMachines({ folder, faultCount, fail }: Place): Promise<Scenario> {
  const network = await Network.create(ROLES.length, folder);
  const { machines } = network;
  for (const [index, machine] of machines.entries()) machine.setClock(SKEWS[index]);
  checkClock(machines[0], SKEWS[0]);
  const isShort = faultCount < 50;
  const size = isShort ? { hosts: 12, pages: 3 } : { hosts: 48, pages: 4 };
  const [postgres, redis, s3, web, scripts] = await Promise.all([
    startPostgres({ host: SERVERS.postgres }),
    startRedis({ host: SERVERS.redis }),
    startS3(SERVERS.s3),
    new GeneratedWeb({ ...size, links: 4, flaky: 0.02, network: WEB_NETWORK, dress }).listen(),
    serveScript(),
  ]);
  const archiveUrl = 's3://pages/raw';
  Object.assign(process.env, s3.env);

  const env = {
    ...s3.env,
    PATH: process.env.PATH ?? '',
    CRAWLFLEET_DATABASE_URL: postgres.url,
    CRAWLFLEET_REDIS_URL: redis.url,
    CRAWLFLEET_ARCHIVE_URL: archiveUrl,
  };
  const workers: Worker[] = [];
  function addWorker(args: string[], { enter, env: clock }: Machine) {
    const name = `${args[0]}-${workers.length + 1}`;
    workers.push(new Worker({ name, args, enter, env: { ...env, ...clock }, logFolder: folder, fail }));
    return workers.at(-1)!;
  }
  const regulars = ROLES.map((args, index) => addWorker(args, machines[index]));

  function faultKinds({ roll, pick }: Chance): Kind[] {
    /** Some outlast the timeouts of requests, leases and connections, as far as the run is long enough to hold them. */
    const anyLength = () => 200 + roll(roll(4) === 0 ? Math.min(35_000, faultCount * 500) : 4000);
    const cut = (directions: Direction[]) => () => {
      const index = roll(machines.length);
      const { name } = regulars[index];
      const used = { s: [], f: ['s3', 'web', 'web'], p: ['s3'] } as const;
      const peer = pick(['all', 'postgres', 'redis', ...used[name[0] as keyof typeof used]] as const);
      const ms = anyLength();
      // The kernel still sends the requests of a fetcher that is killed during a cut: see the limits in docs/reliability.md.
      const target = peer === 'all' || peer === 'web' ? name : `${name} and ${peer}`;
      return { target, detail: peer, ms, run: () => machines[index].cut(peer, directions, ms) };
    };
    const step = () => {
      const [index, seconds] = [roll(machines.length), pick(SKEWS)];
      const run = async () => machines[index].setClock(seconds);
      return { target: `clock of ${regulars[index].name}`, detail: `${seconds} s ahead`, ms: 0, run };
    };
    const add = () => {
      const [args, machine, ms] = [pick(ROLES), pick(machines), anyLength()];
      async function run() {
        const worker = addWorker(args, machine);
        await worker.start();
        await sleep(ms);
        await worker.stop('SIGTERM');
      }
      return { target: `guest on ${machine.address}`, detail: args[0], ms, run };
    };
    const remove = () => {
      const [worker, ms] = [pick(regulars), anyLength()];
      return { target: worker.name, ms, run: () => worker.restart('SIGTERM', ms) };
    };
    async function restartAll() {
      for (const worker of regulars) await inTurn(worker.name, () => worker.restart('SIGTERM'));
    }
    return [
      [14, 'cuts', 'cut both ways', cut(['to', 'from'])],
      [10, 'one-way cuts', 'cut what it sends', cut(['to'])],
      [10, 'one-way cuts', 'cut what it receives', cut(['from'])],
      [10, 'clock steps', 'step', step],
      [4, 'added workers', 'add', add],
      [4, 'removed workers', 'remove', remove],
      [1, 'rolling restarts', 'restart in turn', () => ({ target: 'fleet', ms: 0, run: restartAll })],
    ];
  }

  const fleet = await fleetOf({
    postgres,
    redis,
    web,
    archiveUrl,
    workers,
    settings: { delay: isShort ? 250 : 1000, timeout: 5000, retries: 20, render: 'auto' },
    figures: () => [`${machines.length} machines ${ROUND_TRIP_MS} ms away, ${network.dropped} packets dropped`],
    async close() {
      scripts.close();
      await s3.stop();
    },
  });
  return {
    fleet,
    meanGapMs: isShort ? 500 : 1000,
    faultKinds: (chance, series) => [
      ...faultKinds(chance),
      ...kills(chance, regulars).filter(([, , kind]) => kind === 'SIGKILL'),
      ...commandFaults(chance, fleet, series).filter(([, , kind]) => /^(pause|recrawl|reparse)/.test(kind)),
    ],
  };
}
