import { setTimeout as sleep } from 'node:timers/promises';
import type { Crawl, CrawlSeries } from './crawl.ts';
import type { Fleet } from './fleet.ts';
import { inTurn } from './turns.ts';
import type { Worker } from './worker.ts';

/** Faults overlap, except those with the same target, which take turns. */
export interface Fault {
  /** Under which a run counts it. */
  group: string;
  kind: string;
  target: string;
  detail?: string;
  ms: number;
  run(): Promise<unknown>;
}

export type Kind = [weight: number, group: string, kind: string, draw: () => Omit<Fault, 'group' | 'kind'>];

export interface Chance {
  roll: (limit: number) => number;
  pick: <Item>(items: readonly Item[]) => Item;
  /** A short time, in milliseconds. */
  brief: () => number;
}

/** A fleet, and what can go wrong with it. */
export interface Scenario {
  fleet: Fleet;
  meanGapMs: number;
  faultKinds: (chance: Chance, series: CrawlSeries[]) => Kind[];
}

/** Draws faults from `roll` alone, so a seed always gives the same ones. None leaves anything that a crawl needs broken. */
export function drawFaults(count: number, roll: Chance['roll'], { faultKinds }: Scenario, series: CrawlSeries[]) {
  const chance: Chance = { roll, pick: (items) => items[roll(items.length)], brief: () => 20 + roll(600) };
  const kinds = faultKinds(chance, series);
  // Dealt from a deck that begins with one of each kind, so that a short run has them all too.
  const shuffled = (cards: Kind[]) => cards.map(() => 0).map(() => cards.splice(roll(cards.length), 1)[0]);
  const deck = shuffled([...kinds]);
  while (deck.length < count) deck.push(...shuffled(kinds.flatMap((kind) => Array<Kind>(kind[0]).fill(kind))));
  return shuffled(deck.slice(0, count)).map(([, group, kind, draw]): Fault => ({ group, kind, ...draw() }));
}

export function kills({ pick }: Chance, workers: Worker[]): Kind[] {
  const restart = (signal: 'SIGKILL' | 'SIGTERM') => () => {
    const worker = pick(workers);
    return { target: worker.name, ms: 0, run: () => worker.restart(signal) };
  };
  return [
    [8, 'kills', 'SIGKILL', restart('SIGKILL')],
    [2, 'kills', 'SIGTERM', restart('SIGTERM')],
  ];
}

export function commandFaults({ roll, pick, brief }: Chance, { web, command }: Fleet, series: CrawlSeries[]): Kind[] {
  const onCrawl = (fault: (crawl: Crawl, page: number, ms: number) => Promise<unknown>) => () => {
    const [target, page, ms] = [pick(series), roll(web.size), brief()];
    return { target: target.name, ms, run: () => fault(target.current, page, ms) };
  };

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

  return [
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
}
