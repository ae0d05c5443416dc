import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import type { TestServer } from '../support/servers.ts';
import type { Crawl, CrawlSeries } from './crawl.ts';
import type { Fleet } from './fleet.ts';
import type { Link } from './link.ts';
import { inTurn } from './turns.ts';

export const GROUPS = ['kills', 'freezes', 'link faults', 'server faults', 'commands'] as const;

/** Faults overlap, except those with the same target, which take turns. */
export interface Fault {
  group: (typeof GROUPS)[number];
  kind: string;
  target: string;
  ms: number;
  run(): Promise<unknown>;
}

type Kind = [weight: number, group: Fault['group'], kind: string, draw: () => Pick<Fault, 'target' | 'ms' | 'run'>];

/** Draws faults from `roll` alone, so a seed always gives the same ones. Each undoes itself. */
export function drawFaults(count: number, roll: (limit: number) => number, fleet: Fleet, series: CrawlSeries[]) {
  const { web, workers, command } = fleet;
  const pick = <Item>(items: readonly Item[]) => items[roll(items.length)];
  const brief = () => 20 + roll(600);
  /** A few outlast the timeouts, leases and claims, as far as the run is long enough to hold them. */
  const anyLength = () => (roll(30) === 0 ? roll(Math.min(18_000, count * 100)) : brief());

  const restart = (signal: 'SIGKILL' | 'SIGTERM') => () => {
    const worker = pick(workers);
    return { target: worker.name, ms: 0, run: () => worker.restart(signal) };
  };
  const freeze = () => {
    const worker = pick(workers);
    // A fetcher that wakes after its lease may send one late request: see the limits in docs/reliability.md.
    const ms = Math.min(anyLength(), worker.name.startsWith('fetcher') ? 3000 : Infinity);
    return { target: worker.name, ms, run: () => worker.freeze(ms) };
  };
  const onLink = (fault: (link: Link, ms: number) => Promise<void>) => () => {
    const [worker, server, ms] = [pick(workers), pick(['postgres', 'postgres', 'redis'] as const), anyLength()];
    return { target: `${worker.name} to ${server}`, ms, run: () => fault(worker.links[server], ms) };
  };
  const onServer = (target: string, fault: (ms: number) => Promise<unknown>) => () => {
    const ms = brief();
    return { target, ms, run: () => fault(ms) };
  };
  const crash = (server: TestServer) => async (ms: number) => {
    await server.down();
    await sleep(ms);
    await server.up();
  };
  const onCrawl = (fault: (crawl: Crawl, page: number, ms: number) => Promise<unknown>) => () => {
    const [target, page, ms] = [pick(series), roll(web.size), brief()];
    return { target: target.name, ms, run: () => fault(target.current, page, ms) };
  };

  async function wipeRedis() {
    const redis = new Redis(fleet.redis.url);
    await redis.flushall().finally(() => redis.disconnect());
  }
  async function hideArchive(ms: number) {
    fs.renameSync(fleet.archive, `${fleet.archive}.away`);
    await sleep(ms);
    fs.renameSync(`${fleet.archive}.away`, fleet.archive);
  }
  /** The crawl may finish at any moment, and then refuses some commands. */
  const unlessEnded = (error: Error & { code?: string }) => {
    if (error.code !== 'wrong_state') throw error;
  };
  async function pause({ name }: Crawl, _: number, ms: number) {
    await command((client) => client.pause(name)).catch(unlessEnded);
    await sleep(ms);
    await command((client) => client.resume(name)).catch(unlessEnded);
  }
  async function ban({ name }: Crawl, page: number, ms: number) {
    const { hostname } = new URL(web.url(page));
    await command((client) => client.ban(hostname, { crawl: name }));
    await sleep(ms);
    await command((client) => client.unban(hostname, { crawl: name }));
  }
  async function exclude({ name }: Crawl, page: number, ms: number) {
    await command((client) => client.set(name, { exclude: [`${page % 10}$`] }));
    await sleep(ms);
    await command((client) => client.set(name, { exclude: [] }));
  }
  const reorder = ({ name }: Crawl, page: number) =>
    command((client) => client.set(name, { order: page % 2 === 0 ? 'breadth' : 'importance' }));
  async function add(crawl: Crawl, page: number) {
    // A crawl whose budget is spent takes no more seeds.
    if (crawl.limits.maxPages) return reorder(crawl, page);
    crawl.seeds.push(page);
    return command((client) => client.add(crawl.name, web.url(page)));
  }
  async function reparse(crawl: Crawl) {
    crawl.wasReparsed = true;
    await command((client) => client.reparse(crawl.name, { detach: true })).catch(unlessEnded);
  }
  const retry = ({ name }: Crawl) => command((client) => client.retry(name, { detach: true }));
  async function recrawl(crawl: Crawl) {
    crawl.isToBeRecrawled = true;
  }
  async function cancel(crawl: Crawl, _: number, ms: number) {
    await command((client) => client.cancel(crawl.name)).catch(unlessEnded);
    await sleep(ms);
    await crawl.recrawl();
  }
  async function remove(crawl: Crawl) {
    await inTurn('archive', () => crawl.delete());
    await crawl.start();
  }

  const kinds: Kind[] = [
    [8, 'kills', 'SIGKILL', restart('SIGKILL')],
    [2, 'kills', 'SIGTERM', restart('SIGTERM')],
    [28, 'freezes', 'freeze', freeze],
    [11, 'link faults', 'cut', onLink((link, ms) => link.cut(ms))],
    [15, 'link faults', 'stall', onLink((link, ms) => link.stall(ms))],
    [10, 'link faults', 'lose answers', onLink((link, ms) => link.loseAnswers(ms))],
    [2, 'server faults', 'crash', onServer('postgres', crash(fleet.postgres))],
    [2, 'server faults', 'crash', onServer('redis', crash(fleet.redis))],
    [1, 'server faults', 'wipe', onServer('redis', wipeRedis)],
    [1, 'server faults', 'hide', onServer('archive', hideArchive)],
    [6, 'commands', 'pause and resume', onCrawl(pause)],
    [4, 'commands', 'ban and unban', onCrawl(ban)],
    [4, 'commands', 'exclude and include', onCrawl(exclude)],
    [2, 'commands', 'reorder', onCrawl(reorder)],
    [3, 'commands', 'add a seed', onCrawl(add)],
    [1, 'commands', 'reparse', onCrawl(reparse)],
    [2, 'commands', 'retry', onCrawl(retry)],
    [1, 'commands', 'recrawl at its end', onCrawl(recrawl)],
    [1, 'commands', 'cancel and recrawl', onCrawl(cancel)],
    [1, 'commands', 'delete and start again', onCrawl(remove)],
  ];

  // Dealt from a deck that begins with one of each kind, so that a short run has them all too.
  const shuffled = (cards: Kind[]) => cards.map(() => 0).map(() => cards.splice(roll(cards.length), 1)[0]);
  const deck = shuffled([...kinds]);
  while (deck.length < count) deck.push(...shuffled(kinds.flatMap((kind) => Array<Kind>(kind[0]).fill(kind))));
  return shuffled(deck.slice(0, count)).map(([, group, kind, draw]): Fault => ({ group, kind, ...draw() }));
}
