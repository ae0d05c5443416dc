import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { WRONG_COUNTERS } from '../support/wrong-counters.ts';
import type { Fleet } from './fleet.ts';
import { inTurn } from './turns.ts';

const UNFINISHED = `
  SELECT id, state <> 'finished' OR $2 AND (
    EXISTS (SELECT FROM backlog WHERE crawl_id = c.id) OR EXISTS (SELECT FROM bulk_tasks WHERE crawl_id = c.id)) AS busy
  FROM crawls c WHERE name = $1`;

const LEFT_OVER = `
  SELECT FROM crawls WHERE id = $1 UNION SELECT FROM pages WHERE crawl_id = $1 UNION SELECT FROM segments WHERE crawl_id = $1`;

/** A crawl of the generated web, which knows what its rows must be. */
export class Crawl {
  readonly name: string;
  readonly limits: { maxPages?: number; maxDepth?: number };
  /** The numbers of the pages that are seeds. */
  readonly seeds: number[];
  /** A reparse goes on in a crawl that is finished. */
  wasReparsed = false;
  isToBeRecrawled = false;
  readonly #fleet: Fleet;

  constructor(fleet: Fleet, number: number) {
    const { size } = fleet.web;
    this.#fleet = fleet;
    this.name = `crawl-${number}`;
    this.limits = [{}, { maxPages: Math.floor(size / 2) }, { maxDepth: 3 }][number % 3];
    // With one seed, a single lost lease or claim would leave the whole fleet idle.
    this.seeds = Array.from({ length: Math.ceil(size / 32) }, (_, index) => (number * 37 + index * 32) % size);
  }

  async start() {
    const { web, command, settings } = this.#fleet;
    const times = { delay: `${settings.delay}ms`, timeout: `${settings.timeout}ms` };
    const reach = { scope: 'all', allowPrivate: true } as const;
    const options = { ...settings, ...times, ...reach, ...this.limits, name: this.name, detach: true };
    await command((client) =>
      client.crawl(
        this.seeds.map((seed) => web.url(seed)),
        options,
      ),
    );
  }

  async recrawl() {
    this.isToBeRecrawled = false;
    await this.#fleet.command((client) => client.recrawl(this.name, { detach: true }));
  }

  async delete() {
    const { command, query } = this.#fleet;
    const [{ id }] = await query(UNFINISHED, [this.name, false]);
    // If only its answer was lost, the command finds nothing when it is given again.
    await command((client) => client.delete(this.name)).catch((error) => assert.equal(error.code, 'no_such_crawl'));
    assert.deepEqual(await query(LEFT_OVER, [id]), [], `${this.name} was deleted, but has rows or bytes.`);
  }

  async isFinished() {
    return !(await this.#fleet.query(UNFINISHED, [this.name, this.wasReparsed]))[0].busy;
  }

  /** Compares a finished crawl with the web, and counts its pages. */
  async check() {
    const { web, command, query } = this.#fleet;
    const { maxPages, maxDepth = Infinity } = this.limits;
    const rows = await command(async (client) => {
      const all = [];
      for await (const row of client.export(this.name, { state: 'all', with: ['text'] })) all.push(row);
      return all;
    });
    const wrong: string[] = [];
    const expected = new Map(Object.entries(web.expected(this.seeds)).filter(([, { depth }]) => depth <= maxDepth));
    for (const { url, state, title, depth, text, error, change } of rows) {
      const page = expected.get(url);
      expected.delete(url);
      if (!page) wrong.push(`${url} has a row too many`);
      else if (state !== 'done') {
        if (!maxPages || state !== 'queued') wrong.push(`${url} is ${state} (${error})`);
      } else if (title !== page.title) wrong.push(`${url} has the title ${title}`);
      else if (text === null) wrong.push(`${url} has lost its bytes`);
      else if (![null, 'new', 'unchanged'].includes(change))
        wrong.push(`${url} is ${change}, on a web that stays the same`);
      // A crawl that ends at its budget may not have seen the shortest path.
      else if (maxPages ? depth < page.depth : depth !== page.depth)
        wrong.push(`${url} has depth ${depth}, not ${page.depth}`);
    }
    const done = rows.filter(({ state }) => state === 'done').length;
    if (!maxPages) wrong.push(...Array.from(expected.keys(), (url) => `${url} is lost`));
    else if (done !== maxPages) wrong.push(`${done} pages are done, with a budget of ${maxPages}`);
    const [{ id }] = await query(UNFINISHED, [this.name, false]);
    for (const { what, kept, counted } of await query(WRONG_COUNTERS, [id]))
      wrong.push(`the counter "${what}" is ${kept}, not ${counted}`);
    assert.ok(wrong.length === 0, `In ${this.name} ${JSON.stringify(this.limits)}:\n  ${wrong.join('\n  ')}`);
    return { pages: done, rendered: rows.filter(({ rendered }) => rendered).length };
  }
}

/** Keeps one crawl going: each is checked as soon as it ends, and the next takes its place. */
export class CrawlSeries {
  crawls = 0;
  pages = 0;
  rendered = 0;
  current: Crawl;
  readonly name: string;
  readonly #next: () => Crawl;

  constructor(name: string, next: () => Crawl) {
    this.name = name;
    this.#next = next;
    this.current = next();
  }

  /** A check takes turns with the commands for its crawl, and with faults of the archive, which it reads. */
  async run(isLast: () => boolean, onChecked: () => void) {
    await inTurn(this.name, () => this.current.start());
    const step = async () => {
      const wasLast = isLast();
      if (!(await this.current.isFinished())) return true;
      const { pages, rendered } = await inTurn('archive', () => this.current.check());
      this.pages += pages;
      this.rendered += rendered;
      this.crawls++;
      onChecked();
      if (this.current.isToBeRecrawled) return this.current.recrawl().then(() => true);
      if (!wasLast) await (this.current = this.#next()).start();
      return !wasLast;
    };
    while (await inTurn(this.name, step)) await sleep(500);
  }
}
