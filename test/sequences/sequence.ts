import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  banHost,
  operations,
  parseSeeds,
  reloadCrawl,
  removeCrawl,
  startOrResumeCrawl,
  unbanHost,
  type Context,
  type Crawl,
} from '@crawlfleet/client';
import { codeOf } from '@crawlfleet/model';
import { readCounters, streamRows } from '@crawlfleet/queries';
import { killable, KILLED } from '../support/killable.ts';
import { WRONG_COUNTERS } from '../support/wrong-counters.ts';
import type { Fleet } from './fleet.ts';
import { Oracle, type SeenCrawl } from './oracle.ts';
import { ChangingSite } from './site.ts';
import { drawSteps, type Command, type Step } from './steps.ts';

// A request may be kept waiting for long.
const SETTINGS = { delay: 0, allowPrivate: true, timeout: 600_000 };

const ANSWERED = 'SELECT FROM pages WHERE crawl_id = $1 AND status IS NOT NULL LIMIT 1';
const SEGMENTS = 'SELECT key FROM segments WHERE crawl_id = $1';
const FIND_LEFTOVERS = `
  SELECT string_agg(format('SELECT %L AS name FROM %I WHERE crawl_id = $1', table_name, table_name), ' UNION ') AS text
  FROM information_schema.columns WHERE table_schema = 'crawlfleet' AND column_name = 'crawl_id'`;
let leftovers: Promise<string> | undefined;

/** One crawl of one site, taken through the steps of a seed. */
export class Sequence {
  readonly #fleet: Fleet;
  readonly #seed: number;
  readonly #site = new ChangingSite();
  readonly #log: string[] = [];
  readonly #deleted: { id: number; keys: string[] }[] = [];
  #server!: Awaited<ReturnType<ChangingSite['serve']>>;
  #oracle = new Oracle(this.#site);
  #crawl: Crawl | undefined;

  constructor(fleet: Fleet, seed: number) {
    this.#fleet = fleet;
    this.#seed = seed;
  }

  get #database() {
    return this.#fleet.engine.database;
  }

  /** Gives what went wrong, with the steps that led to it, or null. */
  async run(): Promise<string | null> {
    this.#server = await this.#site.serve();
    try {
      for (const step of drawSteps(this.#seed)) await this.#step(step);
      return null;
    } catch (error) {
      if (this.#crawl) await removeCrawl(this.#fleet.engine, this.#crawl);
      const cause = error instanceof assert.AssertionError ? error.message : (error as Error).stack;
      return [`Seed ${this.#seed}: ${cause}`, ...this.#log].join('\n  ');
    } finally {
      this.#server.close();
    }
  }

  async #step({ edits, commands, meeting }: Step): Promise<void> {
    for (const edit of edits) this.#site.edit(edit);
    if (edits.length > 0) this.#log.push(`site: ${edits.map((edit) => Object.values(edit).join(' ')).join('; ')}`);
    const held = meeting && this.#site.hold(meeting.atRequest);
    for (const command of commands) await this.#give(command, true);
    await this.#meet(held, meeting);
    if (commands.at(-1)!.name === 'reparse' && !meeting) await this.#checkReparse();
  }

  /** Lets the crawl come to rest, and checks it. It may never get as far as the meeting. */
  async #meet(held: Promise<() => void> | undefined, meeting: Step['meeting']): Promise<void> {
    const rested = async () => this.#crawl && this.#fleet.rested(this.#crawl.id);
    const answer = await Promise.race([rested(), ...(held ? [held] : [])]);
    if (answer && meeting) {
      this.#log.push(`${meeting.answered ? 'after' : 'during'} request ${meeting.atRequest}:`);
      if (meeting.answered) answer();
      for (const command of meeting.commands) await this.#give(command, false);
      if (!meeting.answered) answer();
      await rested();
    }
    this.#site.stopHolding();
    await this.#checkDeleted();
    if (this.#crawl) await this.#check(this.#crawl);
  }

  async #give(command: Command, isAtRest: boolean): Promise<void> {
    const { engine } = this.#fleet;
    const { name, ...details } = command;
    this.#log.push(`${isAtRest ? '' : '  '}${name} ${JSON.stringify(details)}`);
    if (command.name === 'recrawl' && command.forbidden && this.#oracle.stopped !== 'paused')
      this.#site.forbid(command.forbidden);
    if (name === 'delete') {
      const keys = await this.#database.query<{ key: string }>(SEGMENTS, [this.#crawl!.id]);
      this.#deleted.push({ id: this.#crawl!.id, keys: keys.map(({ key }) => key) });
    }
    try {
      const { database } = killable(this.#database, command.killedAfter);
      await this.#execute({ ...engine, database }, command).catch(async (error: unknown) => {
        if (codeOf(error) !== KILLED) throw error;
        // A recrawl that has begun may be over by now, and the same command would then start another.
        if (name === 'recrawl' && (await reloadCrawl(engine, this.#crawl!)).round > this.#oracle.round) return;
        await this.#execute(engine, command);
      });
    } catch (error) {
      if (codeOf(error) !== 'wrong_state' || !this.#mayRefuse(command, isAtRest)) throw error;
      this.#log.push(`${this.#log.pop()}, refused`);
      return;
    }
    if (name === 'delete') [this.#crawl, this.#oracle] = [undefined, new Oracle(this.#site)];
    else this.#oracle.given(command, isAtRest);
  }

  #mayRefuse({ name }: Command, isAtRest: boolean): boolean {
    const { stopped, round } = this.#oracle;
    if (name === 'recrawl') return stopped === 'paused' || (!stopped && round === 0 && !isAtRest);
    return (
      name === 'pause' || name === 'cancel' || (stopped === 'cancelled' && ['crawl', 'add', 'retry'].includes(name))
    );
  }

  async #execute(context: Context, command: Command): Promise<unknown> {
    const { host, origin } = this.#server;
    const seeds = (page: number) => parseSeeds('local', [`${origin}/${page}`]);
    const crawl = this.#crawl && (command.name === 'delete' ? this.#crawl : await reloadCrawl(context, this.#crawl));
    if (command.name === 'crawl') {
      const request = { name: host, seeds: seeds(0), settings: { ...SETTINGS, ...command.settings } };
      return (this.#crawl = (await startOrResumeCrawl(context, request)).crawl);
    }
    assert.ok(crawl);
    switch (command.name) {
      case 'set':
      case 'recrawl':
      case 'reparse':
        return operations[command.name](context, crawl, command.settings);
      case 'retry':
      case 'pause':
      case 'cancel':
        return operations[command.name](context, crawl);
      case 'add':
        return operations.add(context, crawl, seeds(command.page));
      case 'ban':
        return banHost(context, host, crawl);
      case 'unban':
        return unbanHost(context, host, crawl);
      case 'delete':
        return removeCrawl(context, crawl);
      case 'drop bytes':
        await operations.set(context, crawl, { keepBytes: 0 });
        while ((await this.#database.query(SEGMENTS, [crawl.id])).length > 0) await sleep(250);
        return operations.set(context, crawl, { keepBytes: null });
      case 'outage':
        // Only a site that has answered is waited for, and a kill may yet lose the first answers.
        if ((await this.#database.query(ANSWERED, [crawl.id])).length === 0) return this.#log.push('  (left out)');
        return this.#site.goAway(command.answer, command.requests);
      case 'kill':
        return this.#fleet.kill();
    }
  }

  async #see(crawl: Crawl): Promise<SeenCrawl> {
    const { engine } = this.#fleet;
    const pageOf = (url: string) => Number(new URL(url).pathname.slice(1));
    const rows: SeenCrawl['rows'] = new Map();
    for await (const chunk of streamRows(this.#database, crawl.id, {})) {
      for (const { row, record } of chunk) {
        const { state, title, location, depth, change, fields } = row;
        const problem = row.error?.split(':')[0];
        const outcome = { state, title: title ?? undefined, movedTo: location ? pageOf(location) : undefined, problem };
        const capture = record && state === 'done' ? await engine.archives.read(record) : null;
        assert.ok(!rows.has(pageOf(row.url)), `${row.url} has two rows.`);
        rows.set(pageOf(row.url), {
          outcome,
          depth,
          change,
          fields,
          body: capture && Buffer.from(capture.body).toString(),
        });
      }
    }
    return { state: (await reloadCrawl(engine, crawl)).state, rows };
  }

  async #check(crawl: Crawl): Promise<void> {
    const seen = await this.#see(crawl);
    const rows = [...seen.rows].map(([page, { outcome, change }]) =>
      [`/${page}`, ...Object.values(outcome), change].filter((part) => part !== undefined && part !== null).join(' '),
    );
    this.#log.push(`=> ${seen.state}: ${rows.join('; ')}`);
    const wrong = this.#oracle.check(seen);
    type Counter = { what: string; kept: number; counted: number };
    for (const { what, kept, counted } of await this.#database.query<Counter>(WRONG_COUNTERS, [crawl.id]))
      wrong.push(`The counter "${what}" is ${kept}, not ${counted}.`);
    assert.ok(wrong.length === 0, wrong.join(' '));
  }

  async #checkReparse(): Promise<void> {
    const { rows } = await this.#see(this.#crawl!);
    const stored = [...rows.values()].filter(({ body }) => body !== null).length;
    const { pages = 0 } = (await readCounters(this.#database, this.#crawl!.id)).reparse;
    assert.ok(pages === stored, `The reparse counts ${pages} pages of ${stored}.`);
  }

  async #checkDeleted(): Promise<void> {
    leftovers ??= this.#database.query<{ text: string }>(FIND_LEFTOVERS).then(([{ text }]) => text);
    for (const { id, keys } of this.#deleted.splice(0)) {
      await this.#fleet.rested(id);
      const statement = `${await leftovers} UNION SELECT 'crawls' FROM crawls WHERE id = $1
        UNION SELECT 'blobs' FROM blobs WHERE key = ANY($2::text[])`;
      const left = await this.#database.query<{ name: string }>(statement, [id, keys]);
      assert.ok(left.length === 0, `The deleted crawl is still in ${left.map(({ name }) => name).join(', ')}.`);
    }
  }
}
