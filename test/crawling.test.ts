import { expect, test } from 'vitest';
import { searchPages } from '@crawlfleet/search-index';
import { describeEngine } from './support/engine.ts';
import { markup, newHost, page, redirect, serveSite, text } from './support/site.ts';
import { serveWeb, titlesAndDepths } from './support/web.ts';

describeEngine('a crawl', 'any', (engine) => {
  test('gives every title and the shortest depth, and fetches nothing twice', async () => {
    const web = await serveWeb({ hosts: 6, pages: 50, flaky: 0.05 });
    const crawl = await engine.crawl(web.url(0), { scope: 'all', connectionsPerHost: 4 });
    const rows = await crawl.rows();
    expect(titlesAndDepths(rows)).toEqual(web.expected());
    expect([rows.length, web.repeats, web.robots]).toEqual([300, 0, 6]);
    const depths = new Map(rows.map(({ url, depth }) => [url, depth]));
    expect(rows.filter(({ depth, referrer }) => depth !== (referrer === null ? 0 : depths.get(referrer)! + 1))).toEqual(
      [],
    );
  });

  test('takes exactly --max-pages, and exactly what lies within --max-depth', async () => {
    const web = await serveWeb({ hosts: 6, pages: 50, flaky: 0.1 });
    const [counted, shallow] = await Promise.all([
      engine.crawl(web.url(0), { scope: 'all', maxPages: 77 }),
      engine.crawl(web.url(0), { scope: 'all', maxDepth: 3 }),
    ]);
    expect(await counted.status()).toMatchObject({ state: 'finished', reason: 'maxPages', counts: { done: 77 } });
    const within = Object.entries(web.expected()).filter(([, { depth }]) => depth <= 3);
    expect(titlesAndDepths(await shallow.rows())).toEqual(Object.fromEntries(within));
  });

  test('admits the links of a page again when a shorter path to it turns up', async () => {
    let release = () => {};
    const longWayDone = new Promise<void>((resolve) => (release = resolve));
    const site = await serveSite({
      '/a': page('a', '/b'),
      '/b': page('b', '/c'),
      '/d': page('d'),
      '/c': (response) => response.end(markup('c', '/d'), release),
    });
    const slow = await serveSite({
      '/': (response) =>
        longWayDone.then(() => setTimeout(() => response.end(markup('slow', `${site.origin}/c`)), 300)),
    });
    const crawl = await engine.crawl([`${site.origin}/a`, slow.seed], { maxDepth: 2 });
    expect((await crawl.why(`${site.origin}/d`)).chain).toEqual([slow.seed, `${site.origin}/c`, `${site.origin}/d`]);
    expect(site.paths()).toEqual(['/a', '/b', '/c', '/d']);
  });

  test('goes breadth first within a host', async () => {
    const site = await serveSite({
      '/': page('', '/a', '/b'),
      '/a': page('', '/a1'),
      '/b': page('', '/b1', '/'),
      '/a1': page('', '/a2'),
      '*': page(''),
    });
    await engine.crawl(site.seed);
    expect(site.paths()).toEqual(['/', '/a', '/b', '/a1', '/b1', '/a2']);
  });

  test('keeps --max-pages-per-host at each host, and --max-pages-per-domain over all the hosts of a domain', async () => {
    const domains = [newHost(), newHost()];
    const web = await serveWeb({ hosts: 6, pages: 30, nameOf: (host) => `host${host}.${domains[host % 2]}` });
    const crawlWith = async (limit: string, pages: number, names: string[]) => {
      const crawl = await engine.crawl(web.seeds, { [limit]: pages, hostsPerDomain: 3 });
      const hosts = (await crawl.rows())
        .filter(({ state }) => state === 'done')
        .map(({ url }) => new URL(url).hostname);
      const { reason, counts } = await crawl.status();
      return [reason, counts.done, names.map((name) => hosts.filter((host) => host.endsWith(name)).length)];
    };
    const hosts = web.seeds.map((seed) => new URL(seed).hostname);
    expect(await crawlWith('maxPagesPerHost', 7, hosts)).toEqual(['maxPagesPerHost', 42, [7, 7, 7, 7, 7, 7]]);
    for (const pages of [2, 7, 40])
      expect(await crawlWith('maxPagesPerDomain', pages, domains)).toEqual([
        'maxPagesPerDomain',
        2 * pages,
        [pages, pages],
      ]);
  });

  test('stops at --max-time', async () => {
    const web = await serveWeb({ hosts: 3, pages: 30 });
    const timed = await engine.crawl(web.seeds, { maxTime: 500, delay: 1000 });
    expect(await timed.status()).toMatchObject({ state: 'finished', reason: 'maxTime' });
  });

  test("lets crawls take turns at a host, within the host's delay", async () => {
    const web = await serveWeb({ hosts: 1, pages: 400 });
    const long = await engine.start(web.seeds, { delay: 20, maxPages: 300 });
    const short = await engine.crawl(web.seeds, { delay: 20, maxDepth: 0 });
    expect((await short.status()).counts.done).toBe(1);
    expect((await long.status()).state).toBe('running');
    await long.finish();
    expect(web.mostOpen).toBe(1);
    expect(web.leastGap).toBeGreaterThanOrEqual(20);
  });

  test('keeps to its scope and its patterns, and says which rule left a URL out', async () => {
    const other = await serveSite({ '*': page('other') });
    const links = ['/docs/a', '/docs/a.pdf', '/docs/old/b', '/docs2/c', '/docs/x/x/x/x/x/x/x/x/x/x/x/', other.seed];
    const site = await serveSite({ '/docs': page('docs', ...links), '*': page('in') });
    const crawl = await engine.crawl(`${site.origin}/docs`, {
      scope: 'prefix',
      include: ['/docs/[a-z/]+$'],
      exclude: ['/old/'],
    });
    const codes = await Promise.all(links.map(async (link) => (await crawl.why(new URL(link, site.seed).href)).code));
    expect(codes).toEqual([null, 'not_included', 'excluded', 'out_of_scope', 'repeating_path', 'out_of_scope']);
    expect([site.paths(), other.requests]).toEqual([['/docs', '/docs/a'], []]);
    expect((await crawl.why(`${site.origin}/unheard-of`)).verdict).toBe('never_linked');
  });

  test("follows a seed's redirect to another host, unless the scope is fixed", async () => {
    const target = await serveSite({ '/': page('home', '/a'), '*': page('in') });
    const late = await serveSite({
      '/': (response) => setTimeout(() => response.writeHead(301, { location: target.seed }).end(), 500),
    });
    const early = await serveSite({ '/': page('early', `${target.origin}/linked-before`) });
    const widened = await engine.crawl([late.seed, early.seed]);
    expect(await widened.outcomes(target.origin)).toMatchObject({ '/': 'home', '/a': 'in', '/linked-before': 'in' });
    expect((await widened.why(target.seed)).row).toMatchObject({ depth: 0, referrer: late.seed });
    expect(await (await engine.crawl(late.seed, { fixedScope: true })).outcomes(late.origin)).toEqual({
      '/': 'redirected',
    });
  });

  test('fails loops and endless chains of redirects, and gets through one that sets a cookie', async () => {
    const site = await serveSite({
      '/': page('home', '/self', '/ping', '/chain/0', '/members', '/nowhere', '/mail'),
      '/self': redirect('/self'),
      '/ping': redirect('/pong'),
      '/pong': redirect('/ping'),
      '/members': (response, request) =>
        (request.headers.cookie === 'ok=1' ? page('members') : redirect('/consent'))(response, request, 1),
      '/consent': redirect('/members', { 'set-cookie': 'ok=1' }),
      '/nowhere': (response) => response.writeHead(302).end(),
      '/mail': redirect('mailto:someone@example.org'),
      '*': (response, request) =>
        response.writeHead(302, { location: `/chain/${Number(request.url!.slice(7)) + 1}` }).end(),
    });
    expect(await (await engine.crawl(site.seed)).outcomes(site.origin)).toMatchObject({
      '/self': 'redirect_loop',
      '/ping': 'redirect_loop',
      '/pong': 'redirect_loop',
      '/chain/19': 'redirected',
      '/chain/20': 'too_many_redirects',
      '/members': 'members',
      '/consent': 'redirected',
      '/nowhere': 'bad_location',
      '/mail': 'bad_location',
    });
  });

  test('stores any title and any URL', async () => {
    const long = `/${'long'.repeat(1900)}`;
    const site = await serveSite({
      '/': page("'); DROP TABLE urls; -- \\u0000 &#0; \\", long, `${long}${long}`),
      '*': page('x'.repeat(5000)),
    });
    const crawl = await engine.crawl(site.seed);
    expect(await crawl.outcomes(site.origin)).toEqual({
      '/': "'); DROP TABLE urls; -- \\u0000 \ufffd \\",
      [long]: 'x'.repeat(1000),
    });
    expect((await crawl.status()).refusedLinks).toBe(1);
  });

  test('is searchable by words and by any run of characters, titles first and identical pages once', async () => {
    const site = await serveSite({
      '/': page('Home', '/harbour', '/1', '/2', '/3', '/4', '/copy', '/hidden', '/%E4%B8%AD%E6%96%87'),
      '/harbour': page('Boats'),
      '/1': page('The HARBOUR wall'),
      '/copy': page('The HARBOUR wall'),
      '/2': page('网络爬虫入门'),
      '/3': page('圖書館と도서관'),
      '/4': page('爬山的虫'),
      '/hidden': text('<meta name=robots content=noindex><title>Harbour secrets</title>'),
      '*': page('By its path'),
    });
    const { crawl } = await engine.crawl(site.seed);
    const search = (query: string, more = {}) =>
      searchPages(engine.database, { query, crawlId: crawl.id, limit: 20, ...more });
    const found = async (query: string) =>
      (await search(query)).results.map(({ readableUrl }) => readableUrl.replace(site.origin, ''));
    const queries = ['harbour', '爬虫', '虫', '图书馆', '서', '中文', 'wall harbour', 'harb', "' | ! \\"];
    expect(await Promise.all(queries.map(found))).toEqual([
      ['/1', '/harbour'],
      ['/2'],
      ['/2', '/4'],
      ['/3'],
      ['/3'],
      ['/中文'],
      ['/1'],
      ['/1', '/harbour'],
      [],
    ]);
    const first = await search('harbour', { limit: 1 });
    expect(await search('harbour', { limit: 1, cursor: first.next })).toMatchObject({
      results: [{ title: 'Boats' }],
      next: null,
    });
  });
});
