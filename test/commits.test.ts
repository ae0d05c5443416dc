// Commits of one crawl that run side by side, on Postgres.
import fc from 'fast-check';
import pg from 'pg';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { changeSettings } from '@crawlfleet/client';
import { openDatabase } from '@crawlfleet/database';
import {
  commitEntries,
  createCrawl,
  recheckUrls,
  foldDeltas,
  insertSeeds,
  SeenCache,
  withCrawlTransaction,
} from '@crawlfleet/frontier';
import { silentLog } from '@crawlfleet/model';
import { expectCountersRight } from './support/counters.ts';
import { createDatabase } from './support/databases.ts';
import { describeEngine, startEngine } from './support/engine.ts';
import { hasServers } from './support/servers.ts';
import { page, serveSite, text } from './support/site.ts';

const urlOf = (name: string) => (name.includes(':') ? name : `http://site.localhost/${name}`);
const PARSED = {
  title: '',
  sitemaps: [],
  feeds: [],
  assets: [],
  refusedLinks: 0,
  truncated: false,
  noindex: false,
  nofollow: false,
  needsJavaScript: false,
};

async function setUp() {
  const databaseUrl = await createDatabase();
  const database = await openDatabase({ databaseUrl, dataDir: '', create: false, log: silentLog });
  const other = new pg.Client(databaseUrl);
  await other.connect();
  onTestFinished(() => other.end().then(() => database.close()));
  let crawls = 0;

  async function start(seeds: string[], settings = {}) {
    const crawl = (await createCrawl(database, `c${++crawls}`, settings))!;
    await withCrawlTransaction(database, crawl.id, (each) => insertSeeds(each, seeds.map(urlOf), true));

    /** Moves a URL to the backlog, as a fetcher does. Its page has these links, or redirects to this one. */
    async function fetched(name: string, to: string[] | string) {
      const [url, isPage] = [urlOf(name), Array.isArray(to)];
      const [{ id, urlId }] = await database.query<{ id: number; urlId: number }>(
        `WITH taken AS (
           DELETE FROM frontier WHERE crawl_id = $1 AND url_id = (SELECT id FROM urls WHERE crawl_id = $1 AND url = $2)
           RETURNING url_id, host
         ), counted AS (
           UPDATE queues SET size = size - 1, pages = pages + $3 WHERE crawl_id = $1 AND host = (SELECT host FROM taken))
         INSERT INTO backlog (crawl_id, new_bytes, size, pages, resend_at, items) VALUES ($1, 0, 1, $3, now(), '[]')
         RETURNING id, (SELECT url_id FROM taken) AS "urlId"`,
        [crawl.id, url, Number(isPage)],
      );
      const answer = { status: isPage ? 200 : 302, location: isPage ? null : urlOf(to) };
      const outcome = {
        urlId,
        url,
        kind: 'page',
        state: isPage ? 'done' : 'redirected',
        attempts: 1,
        revisit: false,
        answer,
      };
      const results = [{ outcome, segmentId: null, parsed: isPage ? { ...PARSED, links: to.map(urlOf) } : null }];
      const entry = { id, plugin: null, results, traps: [], rest: [] } as never;
      return { urlId, commit: () => commitEntries(database, crawl.id, [entry], new SeenCache()) };
    }

    /** Makes the commit of a page wait at its insert, with its links admitted and its locks taken. */
    async function holdOpen({ urlId, commit }: Awaited<ReturnType<typeof fetched>>) {
      await other.query(`BEGIN; INSERT INTO crawlfleet.pages
        (crawl_id, url_id, attempts, truncated, noindex, nofollow, needs_javascript, set_cookie, link_step, state, links)
        VALUES (${crawl.id}, ${urlId}, 0, false, false, false, false, false, 1, 'done', '{}')`);
      const committed = commit();
      await untilWaiting(1);
      return () => other.query('ROLLBACK').then(() => committed);
    }

    /** What the scheduler does, and then each URL's depth and state. */
    async function settle() {
      while (await recheckUrls(database, crawl.id));
      await database.query(...foldDeltas(null));
      await expectCountersRight(database, crawl.id);
      const rows = await database.query<{ url: string; depth: number; state: string }>(
        'SELECT url, depth, state FROM page_rows WHERE crawl = $1',
        [crawl.name],
      );
      return Object.fromEntries(rows.map(({ url, depth, state }) => [url.replace(urlOf(''), ''), `${depth} ${state}`]));
    }
    return { crawl, fetched, holdOpen, settle };
  }

  const untilWaiting = (count: number) =>
    expect
      .poll(
        () =>
          database.query(
            `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`,
          ),
        { interval: 10 },
      )
      .toHaveLength(count);
  return { database, start, untilWaiting };
}

describe.skipIf(!hasServers)('commits of one crawl', () => {
  test('one finishes while another is held open, with the same new link, host and counters', async () => {
    const { fetched, holdOpen, settle } = await (await setUp()).start(['a', 'b']);
    const release = await holdOpen(await fetched('a', ['shared', 'http://elsewhere.localhost/1']));
    expect((await (await fetched('b', ['shared', 'own', 'http://elsewhere.localhost/2'])).commit()).ids).toHaveLength(
      1,
    );
    expect((await release()).ids).toHaveLength(1);
    expect(await settle()).toEqual({ a: '0 done', b: '0 done', shared: '1 queued', own: '1 queued' });
  });

  test('a page whose depth drops during its own commit passes the new depth on', async () => {
    const { start, untilWaiting } = await setUp();
    const { fetched, holdOpen, settle } = await start(['far', 'near'], { maxDepth: 2 });
    await (await fetched('far', ['step'])).commit();
    await (await fetched('step', ['parent'])).commit();
    const release = await holdOpen(await fetched('parent', ['child']));
    const shortcut = (await fetched('near', ['parent'])).commit();
    await untilWaiting(2);
    await Promise.all([release(), shortcut]);
    expect(await settle()).toMatchObject({ parent: '1 done', child: '2 queued' });
  });

  test('two redirects that cannot see each other still make a loop', async () => {
    const { database, start } = await setUp();
    const { crawl, fetched, holdOpen, settle } = await start(['a', 'b']);
    const release = await holdOpen(await fetched('a', 'b'));
    await (await fetched('b', 'a')).commit();
    await recheckUrls(database, crawl.id);
    await release();
    expect(await settle()).toEqual({ a: '0 failed', b: '0 failed' });
  });

  test('a change of settings waits for a commit, and then covers its links', async () => {
    const { database, start, untilWaiting } = await setUp();
    const { crawl, fetched, holdOpen, settle } = await start(['a']);
    const release = await holdOpen(await fetched('a', ['kept', 'unwanted']));
    const context = { database, queues: { wake() {} }, access: 'local', plugins: [] } as never;
    const changed = changeSettings(context, crawl, { exclude: ['unwanted'] });
    await untilWaiting(2);
    await Promise.all([release(), changed]);
    expect(await settle()).toEqual({ a: '0 done', kept: '1 queued' });
  });

  test('an entry that several parsers commit at once is recorded once', async () => {
    const { fetched, settle } = await (await setUp()).start(['a']);
    const { commit } = await fetched('a', ['b', 'c']);
    const answers = await Promise.all([commit(), commit(), commit()]);
    expect(answers.flatMap(({ ids }) => ids)).toHaveLength(1);
    expect(await settle()).toEqual({ a: '0 done', b: '1 queued', c: '1 queued' });
  });

  test('in any order, they give the depths of a breadth-first search', async () => {
    const { database, start } = await setUp();
    const graphs = fc.array(fc.uniqueArray(fc.nat(29), { minLength: 2, maxLength: 5 }), {
      minLength: 30,
      maxLength: 30,
    });
    const holds = async (graph: number[][]) => {
      const depths = new Map([[0, 0]]);
      for (const [from, depth] of depths) for (const to of graph[from]) if (!depths.has(to)) depths.set(to, depth + 1);
      const { crawl, fetched, settle } = await start(['0']);
      const newest = `SELECT url FROM page_rows WHERE crawl = $1 AND state = 'queued' ORDER BY depth DESC LIMIT 4`;
      for (let rows; (rows = await database.query<{ url: string }>(newest, [crawl.name])).length > 0;) {
        const entries = [];
        for (const { url } of rows) entries.push(await fetched(url, graph[Number(url.split('/')[3])].map(String)));
        await Promise.all([
          ...entries.map(({ commit }) => commit()),
          recheckUrls(database, crawl.id),
          database.query(...foldDeltas(null)),
        ]);
      }
      expect(await settle()).toEqual(
        Object.fromEntries(Array.from(depths, ([node, depth]) => [node, `${depth} done`])),
      );
    };
    await fc.assert(fc.asyncProperty(graphs, holds), { seed: 11, numRuns: 5 });
  });
});

test.skipIf(!hasServers)("one crawl's slow commit does not hold up another crawl in the same parser", async () => {
  const databaseUrl = await createDatabase();
  const engine = await startEngine(databaseUrl);
  const other = new pg.Client(databaseUrl);
  await other.connect();
  onTestFinished(() => other.end().then(() => engine.stop()));
  await other.query(`
    SELECT pg_advisory_lock(1);
    CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NEW; END';
    CREATE TRIGGER hold BEFORE INSERT ON crawlfleet.pages FOR EACH ROW WHEN (NEW.title = 'slow') EXECUTE FUNCTION hold()`);
  const slow = await engine.start((await serveSite({ '/': page('slow') })).seed);
  const WAITING = `SELECT FROM pg_locks WHERE NOT granted AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`;
  await expect.poll(async () => (await other.query(WAITING)).rowCount).toBe(1);

  const small = await engine.crawl((await serveSite({ '/': page('', '/a'), '/a': page('a') })).seed);
  expect([(await small.status()).counts.done, (await slow.status()).counts.done]).toEqual([2, 0]);
  await other.query('SELECT pg_advisory_unlock(1)');
  expect(await (await slow.finish()).rows()).toMatchObject([{ title: 'slow' }]);
});

describeEngine('a segment that is too large for one commit', 'any', (engine) => {
  test('is recorded in parts, each of which waits its turn in the queue', async () => {
    const send = vi.spyOn(engine.queues, 'send');
    const paths = Array.from({ length: 16 }, (_, index) => `/${index}`);
    const site = await serveSite({ '/': page('home', ...paths) });
    for (const path of paths) site.routes[path] = text(`<title>${path}</title><p>${'word '.repeat(20_000)}</p>`);
    const extract = Array.from({ length: 10 }, (_, index) => `field${index}=p`);
    const { crawl, status } = await engine.crawl(site.seed, { extract });
    expect((await status()).counts).toMatchObject({ done: 17, failed: 0 });
    const [{ most }] = await engine.database.query<{ most: number }>(
      'SELECT max(count) AS most FROM (SELECT count(*) FROM pages WHERE crawl_id = $1 GROUP BY xmin::text) commits',
      [crawl.id],
    );
    expect(most).toBeLessThan(14);
    const sent = send.mock.calls.flatMap(([queue, jobs]) =>
      queue === 'parse' ? jobs.map((job) => JSON.stringify(job)) : [],
    );
    expect(sent.length).toBeGreaterThan(new Set(sent).size);
  });
});
