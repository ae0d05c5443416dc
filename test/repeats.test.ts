// A recrawl of a site without validators stores only what is new.
import { gzipSync } from 'node:zlib';
import { operations, startRecrawl } from '@crawlfleet/client';
import { dropOldSegments } from '@crawlfleet/frontier';
import { expect, test } from 'vitest';
import { describeEngine, type Engine } from './support/engine.ts';
import { serveSite } from './support/site.ts';

const HTML = '<title>Tides</title><p>High water at noon.';
const HOUR_MS = 3_600_000;

/** Each route gives the body, headers and status for a round. */
async function watch(engine: Engine, routes: Record<string, (round: number) => unknown[]>, settings = {}) {
  let round = 0;
  const serve = (route) => (response) => {
    const [body, headers, status = 200] = route(round);
    response.writeHead(status, { 'content-type': 'text/html', ...headers }).end(body);
  };
  const site = await serveSite(Object.fromEntries(Object.entries(routes).map(([path, route]) => [path, serve(route)])));
  const crawl = await engine.crawl(
    Object.keys(routes).map((path) => site.origin + path),
    settings,
  );
  const query = (sql: string) => engine.database.query(sql, [crawl.crawl.id]);
  const places = () =>
    query(`SELECT url, segment_id FROM pages p JOIN urls u ON (u.crawl_id, u.id) = (p.crawl_id, p.url_id)
           WHERE p.crawl_id = $1 ORDER BY url`);
  /** Gives the paths whose bytes it stored. */
  async function recrawl(next = {}) {
    const before = new Map((await places()).map(({ url, segment_id }) => [url, segment_id]));
    round += 1;
    await startRecrawl(engine, crawl.crawl, next);
    await crawl.finish();
    const stored = (await places()).filter(({ url, segment_id }) => before.get(url) !== segment_id);
    return stored.map(({ url }) => new URL(url).pathname);
  }
  return { ...crawl, site, query, recrawl };
}

describeEngine('equal bytes', 'both', (engine) => {
  test('are stored once, however they are packed, and the row takes the new time and validators', async () => {
    const zipped = (round: number) => gzipSync(HTML).fill(round, 4, 5);
    const { recrawl, rows, query, site } = await watch(
      engine,
      {
        '/': (round) => [`${HTML}<img src=/logo.png>`, { 'x-trace': round, 'set-cookie': `visit=${round}` }],
        '/cut': () => [HTML.repeat(100)],
        '/etag': (round) => [HTML, { etag: `"${round}"` }],
        '/gzip': (round) => [zipped(round), { 'content-encoding': 'gzip' }],
        '/logo.png': () => ['PNG', { 'content-type': 'image/png' }],
      },
      { assets: true, maxSize: 2000 },
    );
    const segments = () => query('SELECT id, bytes FROM segments WHERE crawl_id = $1 ORDER BY id');
    const [first, stored] = [await rows(), await segments()];
    expect([await recrawl(), await recrawl()]).toEqual([[], []]);
    expect(await segments()).toEqual(stored);
    const last = await rows();
    expect(last).toEqual(first.map((row) => ({ ...row, change: 'unchanged', fetchedAt: expect.any(String) })));
    expect(last.every(({ fetchedAt }, at) => fetchedAt > first[at].fetchedAt)).toBe(true);
    expect(site.requests.findLast(({ path }) => path === '/etag').headers['if-none-match']).toBe('"1"');
  });

  test('are stored again with another status, a header that is read, or other settings', async () => {
    const from = (headers: object) => (round: number) => [HTML, round > 0 ? headers : {}];
    const routes = {
      '/body': (round: number) => [`${HTML}<!-- ${Math.min(round, 1)} -->`],
      '/grown': (round: number) => [HTML.padEnd(round > 0 ? 3000 : 2000)],
      '/language': from({ 'content-language': 'de' }),
      '/link': from({ link: '</body>; rel=canonical' }),
      '/refresh': from({ refresh: '60; url=/body' }),
      '/robots': from({ 'x-robots-tag': 'noindex' }),
      '/status': (round: number) => [HTML, {}, round > 0 ? 203 : 200],
      '/type': from({ 'content-type': 'text/html; charset=koi8-r' }),
    };
    const { recrawl } = await watch(engine, routes, { maxSize: 2000 });
    expect(await recrawl()).toEqual(Object.keys(routes));
    expect(await recrawl()).toEqual([]);
    expect(await recrawl({ extract: ['text=p'] })).toEqual(Object.keys(routes));
  });

  test.each([
    ['lost', `UPDATE segments SET key = key || '-lost' WHERE crawl_id = $1`],
    ['damaged', 'UPDATE pages SET span_length = span_length - 9 WHERE crawl_id = $1'],
    ['in another archive', `UPDATE segments SET location = 'file:///nowhere' WHERE crawl_id = $1`],
  ])('are stored again if the earlier ones are %s', async (_name, sql) => {
    const { recrawl, query } = await watch(engine, { '/': () => [HTML] });
    await query(sql);
    expect([await recrawl(), await recrawl()]).toEqual([['/'], []]);
  });

  test('are kept for --keep-bytes from when they were last received', async () => {
    const { recrawl, query, crawl } = await watch(engine, { '/': () => [HTML] });
    await query(`UPDATE segments SET stored_at = now() - interval '2 hours' WHERE crawl_id = $1`);
    expect(await recrawl()).toEqual([]);
    await operations.set(engine, crawl, { keepBytes: HOUR_MS });
    await dropOldSegments(engine.database, crawl.id);
    expect(await query('SELECT id FROM segments WHERE crawl_id = $1')).toHaveLength(1);
    expect(await recrawl()).toEqual([]);
  });
});
