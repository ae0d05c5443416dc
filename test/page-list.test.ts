import { expect, test } from 'vitest';
import { crawlPages, reportPage, startRecrawl, type PageFilters } from '@crawlfleet/client';
import { countPages } from '@crawlfleet/queries';
import { describeEngine } from './support/engine.ts';
import { markup, page, reply, serveSite, text } from './support/site.ts';
import { servePages, Visitor } from './support/visitor.ts';

describeEngine("the list of a crawl's URLs", 'both', (engine) => {
  /** Follows each count on the crawl's page to its list, and gives the counts by their labels. */
  async function expectFiguresToMatch(visitor: Visitor, name: string) {
    const { $ } = await visitor.open(`/crawls/${name}`);
    const counts: Record<string, number> = {};
    for (const element of $(':is(.figures, .bars) a[href*="/pages?"]')) {
      const link = $(element);
      const [label, count] = link.parent().is('dd')
        ? [link.parent().prev().text(), Number(link.text())]
        : [link.text(), Number(link.parent().next().next().text())];
      const list = await visitor.open(link.attr('href')!);
      expect([label, list.status, list.$('tbody tr').length]).toEqual([label, 200, count]);
      const filters = Object.fromEntries(new URL(link.attr('href')!, visitor.origin).searchParams);
      const { bytes } = await visitor.open(`/api${link.attr('href')}&count=true&limit=1`);
      expect(JSON.parse(bytes.toString()), label).toMatchObject({ total: count, isTotalExact: true });
      for (const [field, value] of Object.entries(filters)) expect(list.$(`form [name=${field}]`).val()).toBe(value);
      counts[label] = count;
    }
    return counts;
  }

  test('each figure opens a list of just that length, with assets and links, and during a recrawl', async () => {
    const outside = await serveSite({ '/': page('outside'), '/gone': reply(404) });
    const home = markup('home', '/a', '/b', '/gone', outside.seed, `${outside.origin}/gone`);
    const site = await serveSite({
      '/': text(`${home}<img src="/logo.png"><img src="/lost.png">`),
      '/a': page('a'),
      '/b': page('b'),
      '/logo.png': text('png', 'image/png'),
      '/lost.png': reply(404),
      '/gone': reply(404),
    });
    const handle = await engine.crawl(site.seed, { assets: true, checkLinks: true, retries: 0 });
    const { name } = handle.crawl;
    const visitor = new Visitor(await servePages(engine));
    expect(await expectFiguresToMatch(visitor, name)).toMatchObject({
      Done: 3,
      Failed: 1,
      failed: 1,
      Assets: 1,
      'Failed assets': 1,
      'External links': 2,
      http_404: 3,
    });

    let release = () => {};
    const released = new Promise<void>((resolve) => (release = resolve));
    for (const { routes } of [site, outside]) {
      for (const [path, route] of Object.entries(routes))
        routes[path] = (...args) => released.then(() => route(...args));
    }
    await startRecrawl(engine, await handle.current(), {});
    expect(await expectFiguresToMatch(visitor, name)).toMatchObject({ Queued: 0, queued: 0, 'To revisit': 8 });
    Object.assign(site.routes, { '/a': page('another a'), '/b': reply(500) });
    release();
    await handle.finish();
    expect(await expectFiguresToMatch(visitor, name)).toMatchObject({ Done: 3 });
  });

  test('filters by change, and a row whose revisit failed does not say "done 200"', async () => {
    const site = await serveSite({ '/': page('home', '/a', '/b'), '/a': page('a'), '/b': page('b') });
    const handle = await engine.crawl(site.seed, { retries: 0 });
    Object.assign(site.routes, { '/a': page('another a'), '/b': reply(500) });
    await startRecrawl(engine, await handle.current(), {});
    await handle.finish();
    const visitor = new Visitor(await servePages(engine));
    const row = async (query: string) =>
      (await visitor.open(`/crawls/${handle.crawl.name}/pages?${query}`)).text('tbody');
    expect(await row('change=changed')).toMatch(/^\S+\/a done changed\s*200\s*1 another a$/);
    for (const query of ['change=unreachable', 'only=error', 'code=http_500'])
      expect(await row(query)).toMatch(/^\S+\/b revisit failed\s*was 200\s*1 http_500/);
    expect(await expectFiguresToMatch(visitor, handle.crawl.name)).toMatchObject({ Unreachable: 1 });
  });

  test('filters by what became of rendering and of fields', async () => {
    const site = await serveSite({ '/': page('home', '/a', '/b', '/c'), '*': page('other') });
    const { crawl } = await engine.crawl(site.seed);
    const change = (id: number, columns: string) =>
      engine.database.query(`UPDATE pages SET ${columns} WHERE crawl_id = $1 AND url_id = $2`, [crawl.id, id]);
    await change(1, `rendered = true, rendering = '{}'`);
    await change(2, `rendered = true, rendering = '{"truncated":true}'`);
    await change(3, `rendering = '{"problem":{"code":"render_timeout"}}'`);
    await change(4, `data_error = 'It threw.'`);
    const paths = async (only: string) =>
      (await crawlPages(engine, crawl, { only, limit: 9 })).results.map(({ url }) => url.replace(site.origin, ''));
    const traits = ['rendered', 'truncatedRender', 'renderFailure', 'dataError', 'awaitingRender'];
    expect(await Promise.all(traits.map(paths))).toEqual([['/', '/a'], ['/a'], ['/b'], ['/c'], []]);
  });

  test('a count that runs out of time says so', async () => {
    const site = await serveSite({ '/': page('home', '/a', '/b', '/c') });
    const { crawl } = await engine.crawl(site.seed);
    await engine.database.query('UPDATE crawls SET last_url_id = 40000 WHERE id = $1', [crawl.id]);
    const count = (countMs: number) => countPages(engine.database, crawl.id, { host: site.host }, countMs);
    expect(await count(0)).toEqual({ total: 4, isTotalExact: false });
    expect(await count(Infinity)).toEqual({ total: 4, isTotalExact: true });
    const report = (countMs: number) => reportPage({ ...engine, crawl }, 'broken', { skip: 0, limit: 1, countMs });
    expect(await report(0)).toMatchObject({ rows: [{}], isTotalExact: false });
    expect(await report(Infinity)).toMatchObject({ rows: [{}], total: 3, isTotalExact: true });
  });

  test("filters by a part of a host's name, and refuses what it does not know", async () => {
    const hosts = ['shop.localhost', 'eu.shop.localhost', 'xn--bcher-kva.localhost'];
    const site = await serveSite({ '*': page('home') });
    const handle = await engine.crawl(hosts.map((host) => `http://${host}:${site.port}/shop`));
    const found = async (filters: PageFilters) =>
      (await crawlPages(engine, handle.crawl, { ...filters, limit: 1, count: true })).total;
    expect(await found({ hostContains: ' SHOP ' })).toBe(2);
    expect(await found({ hostContains: 'bücher' })).toBe(1);
    expect(await found({ host: 'shop.localhost' })).toBe(1);
    const visitor = new Visitor(await servePages(engine));
    for (const slip of ['change=moved', 'kind=image', 'only=x', 'depth=-1', 'colour=red', 'after=1_x', 'after=x'])
      for (const prefix of ['', '/api']) {
        const { status, text } = await visitor.open(`${prefix}/crawls/${handle.crawl.name}/pages?${slip}`);
        expect([slip, status, text('[role=alert]')]).toEqual([slip, 400, expect.stringMatching(/\w/)]);
      }
  });
});
