import { addSeeds, changeSettings, startRecrawl } from '@crawlfleet/client';
import { expect, test } from 'vitest';
import { describeEngine, type Engine } from './support/engine.ts';
import { markup, page, redirect, reply, serveSite, text } from './support/site.ts';

type Handle = Awaited<ReturnType<Engine['start']>>;

const image = text('GIF89a', 'image/gif');
const css = (source: string) => text(source, 'text/css');
const embedding = (sources: string[], ...links: string[]) =>
  text(markup('page', ...links) + sources.map((source) => `<img src="${source}">`).join(''));

/** By path, or by URL on other origins. */
async function kindsOf(crawl: Handle, origin: string) {
  const rows = await crawl.rows();
  return Object.fromEntries(rows.map((row) => [row.url.replace(origin, ''), `${row.kind} ${row.state} ${row.depth}`]));
}

describeEngine('kinds of URL', 'both', (engine) => {
  async function set(crawl: Handle, settings: object) {
    await changeSettings(engine, await crawl.current(), settings);
    return crawl.finish();
  }

  test('assets come from any host, without credentials, after the page budget is spent', async () => {
    const cdn = await serveSite({
      '/robots.txt': text('User-agent: *\nDisallow: /closed', 'text/plain'),
      '/moved': redirect('/a.png'),
      '/a.png': image,
      '/error': page('error', '/home'),
    });
    const sources = ['/own.png', '/logout', ...['/moved', '/error', '/closed', '/gone'].map((to) => cdn.origin + to)];
    const site = await serveSite({ '/': embedding(sources, '/next'), '/own.png': image });
    const crawl = await engine.crawl(site.seed, { assets: true, maxPages: 1, header: ['X-Key: secret'] });
    expect(site.paths()).toEqual(['/', '/own.png']);
    expect(cdn.paths().sort()).toEqual(['/a.png', '/error', '/gone', '/moved']);
    expect(cdn.requests.filter(({ headers }) => headers['x-key'])).toEqual([]);
    expect(await crawl.status()).toMatchObject({
      reason: 'maxPages',
      counts: { done: 1, queued: 1, failed: 0 },
      assets: { done: 3, redirected: 1, failed: 1, blocked: 1 },
      depths: { 0: 1, 1: 1 },
    });
    const indexed = await engine.database.query('SELECT FROM search_entries WHERE crawl_id = $1', [crawl.crawl.id]);
    expect(indexed).toHaveLength(1);
  });

  test.each([null, 10])('a URL that is linked and embedded is both, in any order (budget %s)', async (maxPages) => {
    const site = await serveSite({
      '/': embedding(['/first', '/both', '/both.png'], '/both', '/both.png', '/late.png', '/moved', '/1'),
      '/1': page('1', '/2'),
      '/2': embedding(['/late.png', '/moved'], '/first'),
      '/moved': redirect('/target.png'),
      '/first': page('first', '/child'),
      '/both': page('both', '/other-child'),
      '/child': page('child'),
      '/other-child': page('other child'),
      '*': image,
    });
    const crawl = await engine.crawl(site.seed, { assets: true, maxPages });
    expect(await kindsOf(crawl, site.origin)).toEqual({
      '/': 'page done 0',
      '/1': 'page done 1',
      '/2': 'page done 2',
      '/both': 'page done 1',
      '/other-child': 'page done 2',
      '/first': 'page done 3',
      '/child': 'page done 4',
      '/both.png': 'asset done 0',
      '/late.png': 'asset done 2',
      '/moved': 'page redirected 1',
      '/target.png': 'asset done 2',
    });
    expect(site.paths().filter((path) => path === '/both.png')).toHaveLength(1);
  });

  test('an embedded page stays an asset until the budget and the depth allow more', async () => {
    const site = await serveSite({
      '/': embedding(['/a', '/b'], '/a'),
      '/a': page('a', '/b'),
      '/b': embedding(['/b.png']),
      '/b.png': image,
    });
    const crawl = await engine.crawl(site.seed, { assets: true, maxPages: 1, maxDepth: 1 });
    expect(await kindsOf(crawl, site.origin)).toMatchObject({ '/b': 'asset done 0' });
    expect(await crawl.status()).toMatchObject({ reason: 'maxPages', counts: { done: 1 } });
    expect(await kindsOf(await set(crawl, { maxPages: null }), site.origin)).toMatchObject({
      '/a': 'page done 1',
      '/b': 'asset done 0',
    });
    expect(await kindsOf(await set(crawl, { maxDepth: 2 }), site.origin)).toMatchObject({ '/b': 'page done 2' });
  });

  test('a shorter path to a page lowers its assets, and makes no pages of them', async () => {
    const site = await serveSite({
      '/': page('home', '/a'),
      '/a': embedding(['/frame']),
      '/frame': page('frame', '/x'),
    });
    const crawl = await engine.crawl(site.seed, { assets: true });
    await addSeeds(engine, await crawl.current(), { name: crawl.crawl.name, urls: [`${site.origin}/a`] });
    expect(await kindsOf(await crawl.finish(), site.origin)).toEqual({
      '/': 'page done 0',
      '/a': 'page done 0',
      '/frame': 'asset done 0',
    });
  });

  test('stylesheets that import without end are cut off', async () => {
    const site = await serveSite({
      '/': text('<link rel="stylesheet" href="/1">'),
      '*': (response, request, visit) =>
        css(`@import "/${Number(request.url!.slice(1)) + 1}";`)(response, request, visit),
    });
    const crawl = await engine.crawl(site.seed, { assets: true });
    expect(await crawl.status()).toMatchObject({ assets: { done: 33 }, leftOut: { nested_too_deep: 1 } });
  });

  test('an external link is asked for once, and becomes a page when the scope takes it in', async () => {
    const other = await serveSite({
      '/moved': redirect('/fine'),
      '/fine': page('fine', '/beyond'),
      '/beyond': page('b'),
    });
    const links = ['/moved', '/dead', '/logout'].map((path) => other.origin + path);
    const site = await serveSite({ '/': page('home', ...links, '/next'), '/next': page('next', ...links) });
    const crawl = await engine.crawl(site.seed, { checkLinks: true, maxDepth: 0, maxPages: 1 });
    expect(other.paths().sort()).toEqual(['/dead', '/fine', '/moved']);
    expect(await kindsOf(crawl, other.origin)).toEqual({
      [site.seed]: 'page done 0',
      '/moved': 'external redirected 1',
      '/fine': 'external skipped 1',
      '/dead': 'external failed 1',
    });
    expect(await crawl.why(`${other.origin}/fine`)).toMatchObject({ row: { status: 200, bytes: 0, title: null } });
    await set(crawl, { maxDepth: null, maxPages: null });
    expect(other.paths()).toHaveLength(3);
    expect(await kindsOf(await set(crawl, { scope: 'all' }), other.origin)).toMatchObject({
      '/moved': 'page redirected 1',
      '/fine': 'page done 1',
      '/beyond': 'page done 2',
      '/dead': 'page failed 1',
    });
    expect((await crawl.status()).externals).toEqual({ done: 0, skipped: 0, redirected: 0, failed: 0, blocked: 0 });
  });

  test('both can be turned on for a stored crawl, and a recrawl asks again', async () => {
    const other = await serveSite({ '/': page('other') });
    const site = await serveSite({
      '/': embedding(['/a.png'], other.seed),
      '/a.png': text('GIF', 'image/gif', { etag: 'a' }),
    });
    const crawl = await engine.crawl(site.seed, { maxPages: 1 });
    await set(crawl, { assets: true, checkLinks: true });
    expect([site.paths(), other.paths()]).toEqual([['/', '/a.png'], ['/']]);
    site.routes['/a.png'] = reply(304);
    other.routes['/'] = reply(410);
    await startRecrawl(engine, await crawl.current());
    expect(await (await crawl.finish()).rows()).toMatchObject([
      { kind: 'page', change: 'unchanged' },
      { kind: 'external', state: 'failed', status: 410 },
      { kind: 'asset', state: 'done', change: 'unchanged' },
    ]);
    expect(site.requests.findLast(({ path }) => path === '/a.png')?.headers['if-none-match']).toBe('a');
    expect((await crawl.status()).changes.unchanged).toBe(1);
  });
});
