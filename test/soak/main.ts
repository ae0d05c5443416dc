// npm run soak -- [--machines] [--faults N] [--seed N]. docs/testing.md describes it.
import assert from 'node:assert/strict';
import { randomInt } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { dice } from '../support/generated-web.mjs';
import { Crawl, CrawlSeries } from './crawl.ts';
import { drawFaults, type Fault } from './faults.ts';
import { onLoopback } from './loopback.ts';
import { onMachines } from './machines.ts';
import { inTurn } from './turns.ts';

/** On a busy machine, the next fault waits rather than joins a growing queue. */
const MAX_PENDING_FAULTS = 25;
/** A run fails when for so long neither a fault nor a crawl has ended. */
const STUCK_MS = 150_000;
const TABLES = [
  'crawls',
  'leases',
  'backlog',
  'renders',
  'bulk_tasks',
  'queues',
  'frontier',
  'rechecks',
  'workers',
  'pages',
  'page_rows',
];

const { values } = parseArgs({
  options: {
    machines: { type: 'boolean' },
    faults: { type: 'string' },
    seed: { type: 'string', default: String(randomInt(1e6)) },
  },
});
values.faults ??= values.machines ? '120' : '1000';
if (!/^[1-9]\d*$/.test(values.faults) || !/^\d+$/.test(values.seed)) {
  console.error('Usage: npm run soak -- [--machines] [--faults N] [--seed N]');
  process.exit(2);
}
const [count, seed] = [Number(values.faults), Number(values.seed)];
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'crawlfleet-soak-'));
console.log(`Seed ${seed}, ${count} faults. Logs are in ${folder}`);

let fail!: (error: Error) => void;
const failure = new Promise<never>((_, reject) => (fail = reject));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => fail(new Error(`It was stopped by ${signal}.`)));

const scenario = await (values.machines ? onMachines : onLoopback)({ folder, faultCount: count, fail });
const { fleet, meanGapMs } = scenario;
const {
  web,
  settings: { delay },
} = fleet;
let crawlNumber = 0;
const series = Array.from(
  { length: 3 },
  (_, index) => new CrawlSeries(`series-${index}`, () => new Crawl(fleet, crawlNumber++)),
);
const total = (key: 'crawls' | 'pages' | 'rendered') => series.reduce((sum, each) => sum + each[key], 0);

function checkPoliteness() {
  assert.ok(
    web.leastGap >= delay,
    `A host was asked again after ${web.leastGap} ms, with a delay of ${delay}: ${web.soonest}`,
  );
}

function inject(fault: Fault) {
  const { target, kind, detail, ms } = fault;
  const what = [kind, detail, `${ms} ms`].filter(Boolean).join(', ');
  fs.appendFileSync(path.join(folder, 'faults.log'), `${new Date().toISOString()} ${target}: ${what}\n`);
  return fault.run();
}

async function soak() {
  const watchdog = setTimeout(() => fail(new Error('The fleet is stuck.')), STUCK_MS);
  await Promise.all(fleet.workers.map((worker) => worker.start()));
  let isOver = false;
  const crawling = Promise.all(
    series.map((each) =>
      each.run(
        () => isOver,
        () => watchdog.refresh(),
      ),
    ),
  );
  crawling.catch(fail);
  while ((await fleet.query('SELECT FROM pages')).length === 0) await sleep(100);

  const roll = dice(seed);
  const faults = drawFaults(count, roll, scenario, series);
  const pending = new Set<Promise<unknown>>();
  for (const [index, fault] of faults.entries()) {
    const ended = inTurn(fault.target, () => inject(fault)).then(() => {
      pending.delete(ended);
      watchdog.refresh();
    }, fail);
    pending.add(ended);
    await sleep(roll(2 * meanGapMs));
    while (pending.size >= MAX_PENDING_FAULTS) await sleep(100);
    checkPoliteness();
    if ((index + 1) % 100 === 0)
      console.log(`${index + 1} faults, ${web.requests} requests, ${total('crawls')} crawls checked`);
  }
  await Promise.all(pending);
  const amidFaults = web.requests;
  isOver = true;
  await crawling;
  checkPoliteness();

  const groups = [...new Set(faults.map(({ group }) => group))]
    .sort()
    .map((group) => `${faults.filter((fault) => fault.group === group).length} ${group}`);
  return [
    `Passed: seed ${seed}, ${count} faults (${groups.join(', ')}) in ${Math.round(process.uptime())} s`,
    `${total('crawls')} crawls with ${total('pages')} pages exact (${total('rendered')} rendered), ` +
      `from ${web.requests} requests (${amidFaults} amid faults)`,
    `least gap ${Math.floor(web.leastGap)} ms at a delay of ${delay} ms`,
    ...fleet.figures(),
  ].join('; ');
}

async function saveTables() {
  for (const table of TABLES) {
    const lines = (await fleet.query(`SELECT * FROM ${table}`)).map((row) => `${JSON.stringify(row)}\n`);
    fs.writeFileSync(path.join(folder, `${table}.jsonl`), lines.join(''));
  }
}

try {
  const figures = await Promise.race([soak(), failure]);
  await fleet.close();
  fs.rmSync(folder, { recursive: true });
  console.log(figures);
} catch (error) {
  console.error(error instanceof assert.AssertionError ? error.message : error);
  await Promise.race([saveTables().catch(console.error), sleep(10_000)]);
  await fleet.close();
  console.log(`Failed: seed ${seed}, after ${Math.round(process.uptime())} s. The logs and tables are in ${folder}`);
  process.exitCode = 1;
}
// Faults and commands may still be waiting for the servers that are gone.
process.exit();
