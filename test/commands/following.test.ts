import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { retryUrls, startRecrawl, startReparse } from '@crawlfleet/client';
import type { Crawl } from '@crawlfleet/database';
import { exportRows, exportStream, parseExportOptions, type ExportInput, type Source } from '@crawlfleet/export';
import { deleteCrawl } from '@crawlfleet/frontier';
import { UnavailableError } from '@crawlfleet/model';
import { commandLine, parseLines } from '../support/cli.ts';
import { describeEngine } from '../support/engine.ts';
import { inTurn, page, redirect, reply, serveSite, type Route } from '../support/site.ts';

describeEngine('following a crawl', 'both', (engine) => {
  const follow = (crawl: Crawl, input: ExportInput = {}, more: Partial<Source> = {}) =>
    exportRows({ ...engine, crawl, ...more }, parseExportOptions({ follow: true, ...input }, crawl.settings));
  const read = async (...args: Parameters<typeof follow>) => {
    const rows = [];
    for await (const row of follow(...args)) rows.push(row);
    return rows;
  };
  const titles = (rows: { title: string | null }[]) => rows.map(({ title }) => String(title)).toSorted();
  const crawled = async (routes: Record<string, Route>) => engine.crawl((await serveSite(routes)).seed);
  const small = { '/': page('home', '/a', '/b'), '/a': page('a'), '/b': page('b') };

  /** A crawl that has recorded its first page, and cannot end before `release`. */
  async function held() {
    let release!: () => void;
    const released = new Promise<void>((resolve) => (release = resolve));
    const late: Route = (...args) => released.then(() => page('a')(...args));
    const handle = await engine.start((await serveSite({ ...small, '/a': late })).seed);
    await expect.poll(async () => (await handle.status()).counts.done).toBeGreaterThan(0);
    return { ...handle, release };
  }

  test('gives rows as they come, and ends with the crawl', async () => {
    const { crawl, release } = await held();
    const rows = [];
    for await (const row of follow(crawl)) {
      rows.push(row);
      release();
    }
    expect(titles(rows)).toEqual(['a', 'b', 'home']);
  });

  test('a reader that was away misses nothing, and `since` alone does not wait', async () => {
    const { crawl, release } = await held();
    const stop = new AbortController();
    let since;
    for await (const row of follow(crawl, {}, { signal: stop.signal })) {
      since = row.cursor;
      stop.abort();
    }
    expect(titles(await read(crawl, { follow: false, since }))).not.toContain('a');
    release();
    await read(crawl);
    const rest = await read(crawl, { follow: false, since });
    expect(titles(rest)).toEqual(['a', 'b']);
    expect(await read(crawl, { since: rest.at(-1)!.cursor })).toEqual([]);
  });

  test('gives the new versions from a retry and a recrawl', async () => {
    const { crawl } = await crawled({
      '/': page('home', '/a', '/b'),
      '/a': inTurn(page('a'), page('a, changed')),
      '/b': inTurn(reply(404), page('b')),
    });
    const first = await read(crawl);
    await retryUrls(engine, crawl, {});
    const retried = await read(crawl, { since: first.at(-1)!.cursor });
    expect(titles(retried)).toEqual(['b']);
    await startRecrawl(engine, crawl);
    const since = retried.at(-1)!.cursor;
    expect(titles(await read(crawl, { since }))).toEqual(['a, changed', 'b', 'home']);
    expect(titles(await read(crawl, { since, change: 'changed' }))).toEqual(['a, changed']);
  });

  test('waits for a reparse, and gives only the rows that it changed', async () => {
    const { crawl } = await crawled(small);
    const since = (await read(crawl)).at(-1)!.cursor;
    await engine.database.query(`UPDATE pages SET title = 'misread' WHERE crawl_id = $1 AND title = 'a'`, [crawl.id]);
    await startReparse(engine, crawl);
    expect(titles(await read(crawl, { since }))).toEqual(['a']);
  });

  test('gives a redirect again once it turns out to be part of a loop', async () => {
    let close!: () => void;
    const seen = new Promise<void>((resolve) => (close = resolve));
    const site = await serveSite({ '/': redirect('/a'), '/a': (...args) => seen.then(() => redirect('/')(...args)) });
    const states: Record<string, string[]> = { '/': [], '/a': [] };
    for await (const { url, state } of follow((await engine.start(site.seed)).crawl)) {
      states[new URL(url).pathname].push(state);
      close();
    }
    expect(states['/']).toEqual(['redirected', 'failed']);
    // The scheduler finds the loop after the commit of its last step, and a follower may look in between.
    expect([['failed'], ['redirected', 'failed']]).toContainEqual(states['/a']);
  });

  test('selects rows and columns, and always adds the cursor', async () => {
    const { crawl } = await crawled({ '/': page('home', '/missing') });
    const cursor = expect.any(String);
    expect(await read(crawl, { state: ['failed'], columns: ['status'] })).toEqual([{ status: 404, cursor }]);
    expect(await read(crawl, { host: 'elsewhere.test' })).toEqual([]);
    expect(await read(crawl, { state: 'done', with: ['links', 'text'] })).toMatchObject([
      { links: [expect.stringMatching(/missing$/)], text: expect.any(String) },
    ]);
    const options = parseExportOptions({ follow: true, format: 'csv', columns: 'status' }, crawl.settings);
    const csv = Buffer.concat(await (await exportStream({ ...engine, crawl }, options)).toArray());
    expect(Papa.parse(csv.toString().trim()).data).toEqual([
      ['status', 'cursor'],
      ['200', cursor],
      ['404', cursor],
    ]);
    expect(() => follow(crawl, { format: 'warc' })).toThrow('not warc');
    expect(() => follow(crawl, { state: 'queued' })).toThrow('no cursor');
  });

  test('refuses a cursor that is mistyped, from another crawl or ahead of the database', async () => {
    const [one, other] = await Promise.all([crawled(small), crawled(small)]);
    const since = (await read(one.crawl)).at(-1)!.cursor!;
    await expect(read(one.crawl, { since: '3' })).rejects.toThrow('not a cursor');
    await expect(read(other.crawl, { since })).rejects.toThrow('another crawl');
    await expect(read(one.crawl, { since: `${since}0` })).rejects.toThrow('ahead of the database');
  });

  test('fails when the crawl is deleted, which leaves no positions behind', async () => {
    const { crawl } = await crawled(small);
    const rows = follow(
      crawl,
      { host: 'elsewhere.test' },
      { isOver: () => deleteCrawl(engine.database, crawl, async () => {}).then(() => false) },
    );
    await expect(rows[Symbol.asyncIterator]().next()).rejects.toMatchObject({ code: 'no_such_crawl' });
    expect(await engine.database.query('SELECT FROM page_positions WHERE crawl_id = $1', [crawl.id])).toEqual([]);
  });

  test('waits out an outage that loses the answer to the numbering', async () => {
    const { crawl } = await crawled(small);
    const outages: (string | null)[] = [];
    const query = async <Result>(...args: Parameters<Source['database']['query']>) => {
      const result = await engine.database.query<Result>(...args);
      if (outages.length === 0 && args[0].includes('SKIP LOCKED')) throw new UnavailableError('away', 'It is away.');
      return result;
    };
    const rows = await read(crawl, {}, { database: { query }, onOutage: (message) => outages.push(message) });
    expect(titles(rows)).toEqual(['a', 'b', 'home']);
    expect(outages).toEqual(['It is away.', null]);
  });

  test('followers side by side each get every row of a large crawl once, under the same cursors', async () => {
    const { crawl } = await crawled({ '/': page('home') });
    await engine.database.query(
      `WITH added AS (
         INSERT INTO urls (id, crawl_id, depth, key, hops, kind, host, url)
         SELECT n, $1, 1, gen_random_uuid(), 0, 'page', 'a.test', 'http://a.test/' || n FROM generate_series(101, 3600) n)
       INSERT INTO pages (url_id, crawl_id, attempts, truncated, noindex, nofollow, needs_javascript, set_cookie, link_step, state, links)
       SELECT n, $1, 1, false, false, false, false, false, 1, 'skipped', '{}' FROM generate_series(101, 3600) n`,
      [crawl.id],
    );
    const [first, ...others] = await Promise.all([1, 2, 3].map(() => read(crawl, { columns: 'url' })));
    expect(first).toHaveLength(3501);
    expect(new Set(first!.map(({ url }) => url)).size).toBe(3501);
    expect(others).toEqual([first, first]);
  });

  test('neither waits for an open commit nor misses it when a later one ends first', async ({ skip }) => {
    if (engine.database.embedded) skip('The embedded database runs one transaction at a time.');
    const { crawl } = await crawled(small);
    const rewrite = `UPDATE pages SET title = title || '2', position = NULL WHERE crawl_id = $1 AND title = $2`;
    const since = await engine.database.transaction(async (sql) => {
      await sql.query(rewrite, [crawl.id, 'a']);
      await engine.database.query(rewrite, [crawl.id, 'b']);
      const stop = new AbortController();
      let rounds = 0;
      const isOver = () => (++rounds === 2 && stop.abort(), true);
      const rows = await read(crawl, {}, { signal: stop.signal, isOver });
      expect(titles(rows)).toEqual(['b2', 'home']);
      expect(rounds).toBe(2);
      return rows.at(-1)!.cursor;
    });
    expect(titles(await read(crawl, { since }))).toEqual(['a2']);
  });
});

test('the command and the API follow a crawl, and go on from each other’s cursors', async () => {
  let release!: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  const site = await serveSite({ '/': (...args) => released.then(() => page('home', '/a')(...args)), '/a': page('a') });
  const cli = commandLine();
  const api = `${(await cli.serve('serve', '--allow-private')).url}/api/crawls`;
  const body = JSON.stringify({ name: 'c', seeds: [site.seed], delay: 0 });
  await fetch(api, { method: 'POST', headers: { 'content-type': 'application/json' }, body });

  // The headers come before the first row.
  const response = await fetch(`${api}/c/export?follow=true`);
  expect(response.headers.get('content-type')).toBe('application/x-ndjson');
  release();
  const rows = parseLines(await response.text());
  expect(rows).toMatchObject([{ title: 'home' }, { title: 'a' }]);
  expect(await cli.rows('c', '--follow', '--since', rows[0].cursor)).toEqual([rows[1]]);

  const refused = await fetch(`${api}/c/export?format=csv&since=${rows[1].cursor}0`);
  expect([refused.status, await refused.json()]).toMatchObject([
    400,
    { error: { code: 'bad_cursor', field: 'since' } },
  ]);
});
