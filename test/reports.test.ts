import { changeSettings, explainResult, openReport, reportPage, startRecrawl } from '@crawlfleet/client';
import { open } from '@crawlfleet/crawlfleet';
import type { ReportKind } from '@crawlfleet/model';
import { expect, onTestFinished, test } from 'vitest';
import { commandLine, parseLines } from './support/cli.ts';
import { anyDatabase } from './support/databases.ts';
import { describeEngine, type Engine } from './support/engine.ts';
import { page, redirect, reply, serveSite, text } from './support/site.ts';

const sitemap = (origin: string, ...paths: string[]) =>
  text(`<urlset>${paths.map((path) => `<url><loc>${origin}${path}</loc></url>`).join('')}</urlset>`, 'application/xml');

/** Gives a report's rows as sorted lines of these columns, without the site's origin. */
function reporter(engine: Engine, handle, origin: string) {
  const report = async (kind: ReportKind) => openReport({ ...engine, crawl: await handle.current() }, kind);
  async function lines(kind: ReportKind, ...columns: string[]) {
    const found: string[] = [];
    for await (const rows of (await report(kind)).rows) {
      found.push(...rows.map((row) => columns.map((column) => String(row[column]).split(': ')[0]).join(' ')));
    }
    return found.map((line) => line.replaceAll(origin, '')).sort();
  }
  async function recrawl() {
    await startRecrawl(engine, await handle.current());
    await handle.finish();
  }
  const notes = async () => (await report('broken')).advice;
  return { lines, recrawl, notes, gaps: async () => (await report('broken')).gaps };
}

describeEngine('reports', 'both', (engine) => {
  test.each([
    ['an ordinary link', '<a href="/a">A</a><a href="/logout">A</a>', true],
    ['a sign-out URL', '<a href="/logout">A</a>', false],
    ['a link that says "Sign out"', '<a href="/bye">Sign out</a>', false],
    ['an excluded link', '<a href="/private">A</a><a href="/docs/private">A</a>', false],
  ])('advises --check-links only if that would check more: %s', async (_, links, isAdvised) => {
    const site = await serveSite({ '/docs/': text(links) });
    const crawl = await engine.crawl([`${site.origin}/docs/`], { scope: 'prefix', exclude: ['private'] });
    const { gaps, advice } = await openReport({ ...engine, crawl: await crawl.current() }, 'broken');
    expect(gaps.leftOut).toBeGreaterThan(0);
    expect(advice.join().includes('--check-links')).toBe(isAdvised);
  });

  test('broken has a line for each page that holds the link, also through redirects and loops', async () => {
    const site = await serveSite({
      '/': page('Home', '/a', '/gone', '/old', '/ping', '/fine'),
      '/a': text(
        '<a href="/gone"></a><a href="/gone">Prices</a><a href="/gone">More</a><img src="/no.png" alt="Logo">',
      ),
      '/old': redirect('/older'),
      '/older': redirect('/gone'),
      '/ping': redirect('/pong'),
      '/pong': redirect('/ping'),
      '/fine': redirect('/a'),
      '*': reply(404),
    });
    const crawl = await engine.crawl([site.seed, `${site.origin}/seed`], { assets: true });
    const { lines } = reporter(engine, crawl, site.origin);
    expect(await lines('broken', 'from', 'url', 'text', 'kind', 'status', 'location', 'error')).toEqual([
      '/ /gone link page 404 null http_404',
      '/ /old link page 404 /gone http_404',
      '/ /ping link page 302 /ping redirect_loop',
      '/a /gone Prices page 404 null http_404',
      '/a /no.png Logo asset 404 null http_404',
      'null /seed null page 404 null http_404',
    ]);
    expect(await lines('redirects', 'url', 'chain', 'finalStatus', 'error')).toEqual([
      '/fine /a 200 null',
      '/old /older,/gone 404 http_404',
      '/older /gone 404 http_404',
      '/ping /pong,/ping 302 redirect_loop',
      '/pong /ping,/pong 302 redirect_loop',
    ]);
  });

  const linking = (...hrefs: string[]) => hrefs.map((href) => `<a href="${href}">To <b>it</b></a>`).join('');

  test('broken lists dead fragments, and reads each page at most once', async () => {
    const fine = ['#', '#top', '#TOP', '#here', '#/route', '#!route', '#:~:text=tide', '/a#named', '/a#größe'];
    const alsoFine = ['/a#a%20b', '/a#100%25', '/a#readme', '/a#x&amp;y', '/old#named', '/placed#other'];
    const dead = ['#gone', '#gone', '/a#Named', '/a#field', '/a#inert', '/a#comment', '/old#lost', '/missing#part'];
    const site = await serveSite({
      '/': text(
        `<meta charset=utf-8><p id=here>${linking(...fine, ...alsoFine, ...dead, '/plain', '/based')}
         ${linking('/cdn-cgi/l/email-protection#1070507e')}`,
      ),
      '/a': text(
        `<meta charset=utf-8><script src="/count.js"></script><a name=named></a><p id=größe><p id="a b"><p id="100%25">
         <p id=user-content-readme><p id="x&amp;y"><input name=field><!-- <p id=comment> -->${linking('/#here')}`,
      ),
      '/based': text(`<base href="/a"><template><p id=inert></template>${linking('#named', '/based#inert')}`),
      '/plain': page('Plain'),
      '/old': redirect('/a'),
      '/placed': redirect('/a#named'),
      '*': reply(404),
    });
    const crawl = await engine.crawl(site.seed);
    const { lines } = reporter(engine, crawl, site.origin);
    expect(await lines('broken', 'from', 'url', 'text', 'status', 'location', 'error')).toEqual([
      '/ /#gone To it 200 null missing_fragment',
      '/ /a#Named To it 200 null missing_fragment',
      '/ /a#comment To it 200 null missing_fragment',
      '/ /a#field To it 200 null missing_fragment',
      '/ /a#inert To it 200 null missing_fragment',
      '/ /missing To it 404 null http_404',
      '/ /old#lost To it 200 /a missing_fragment',
      '/based /based#inert To it 200 null missing_fragment',
    ]);
    expect(await lines('not-checked', 'url')).toEqual([]);

    const read: string[] = [];
    const archives = {
      async read(record) {
        const capture = await engine.archives.read(record);
        read.push(new URL(capture!.url).pathname);
        return capture;
      },
    };
    await openReport({ ...engine, archives, crawl: await crawl.current() }, 'broken');
    expect(read.sort()).toEqual(['/', '/a', '/based', '/old', '/placed']);
  });

  test('a fragment is not checked where the bytes cannot tell', async () => {
    const targets = {
      '/app': text('<div id="root"></div><script src="/app.js"></script>'),
      '/heading': text('<h2>The end</h2><script src="/anchors.js"></script>'),
      '/long': text(`${'<p>Tides</p>'.repeat(1000)}<p id="the-end">`),
      '/moved': text('<meta http-equiv="refresh" content="0; url=/app">'),
      '/notes.pdf': text('%PDF-1.4', 'application/pdf'),
      '/written': text(`<p>Tides<script>document.write('<p id="the-end">')</script>`),
    };
    const links = Object.keys(targets).map((path) => `${path}#the-end`);
    const site = await serveSite({ '/': text(linking(...links)), ...targets });
    const crawl = await engine.crawl(site.seed, { maxSize: 2000 });
    const { lines, notes } = reporter(engine, crawl, site.origin);
    expect(await lines('broken', 'url')).toEqual([]);
    expect(await lines('not-checked', 'url', 'error')).toEqual(links.map((link) => `${link} fragment_not_checked`));
    expect(await notes()).toContainEqual(expect.stringContaining('#fragment of 6 links was not checked'));
  });

  test('says what was never checked, and what scripts may load', async () => {
    const site = await serveSite({
      '/': text('<meta name=robots content=nofollow><a href="/gone">A</a><script>fetch("/tides.json")</script>'),
      '*': reply(404),
    });
    const said = async (crawl) => [
      ...(await reporter(engine, crawl, site.origin).notes()),
      ...(await explainResult(engine, await crawl.current(), await crawl.status())).filter((line) =>
        /--render always/.test(line),
      ),
    ];
    const { hostname } = new URL(site.seed);
    expect(await said(await engine.crawl(site.seed))).toEqual([
      expect.stringContaining(`--ignore-robots ${hostname}`),
      expect.stringContaining('--assets'),
    ]);
    expect(await said(await engine.crawl(site.seed, { assets: true, ignoreRobots: [hostname] }))).toEqual([
      expect.stringContaining('The scripts of 1 page were not run'),
    ]);
  });

  test('redirects includes a refresh without a delay, in chains too', async () => {
    const refresh = (content: string, rest = '') => text(`<meta http-equiv="refresh" content="${content}">${rest}`);
    const site = await serveSite({
      '/': page('Home', '/old', '/slow', '/self', '/ping', '/closed', '/fallback'),
      '/old': redirect('/meta'),
      '/meta': refresh('0; url=/header', '<a href="/">Home</a>'),
      '/header': (response) =>
        response.writeHead(200, { 'content-type': 'text/html', refresh: '0;url=/new' }).end('Moved'),
      '/new': page('New'),
      '/slow': refresh('30; url=/new'),
      '/self': refresh('0; url=/self'),
      '/fallback': text('<noscript><meta http-equiv="refresh" content="0; url=/new"></noscript>'),
      '/ping': refresh('0; url=/pong'),
      '/pong': refresh('0; url=/ping'),
      '/closed': refresh('0; url=/unseen', '<meta name=robots content=nofollow>'),
    });
    const { lines } = reporter(engine, await engine.crawl(site.seed), site.origin);
    expect(await lines('redirects', 'url', 'status', 'chain', 'finalStatus', 'error')).toEqual([
      '/closed 200 /unseen null null',
      '/header 200 /new 200 null',
      '/meta 200 /header,/new 200 null',
      '/old 302 /meta,/header,/new 200 null',
      '/ping 200 /pong,/ping 200 redirect_loop',
      '/pong 200 /ping,/pong 200 redirect_loop',
    ]);
  });

  test("another site's refusal is not checked, and its death is broken", async () => {
    const other = await serveSite({
      '/robots.txt': text('User-agent: *\nDisallow: /closed', 'text/plain'),
      '/fine': page('Fine'),
      '/dead': reply(410),
      '/login': reply(401),
      '/moved': redirect('/forbidden'),
      '/forbidden': reply(403),
      '/challenge': reply(503, { 'cf-mitigated': 'challenge' }),
    });
    const unsure = await serveSite({ '/robots.txt': reply(500) });
    const down = await serveSite({ '/robots.txt': (response) => response.destroy() });
    const paths = ['/fine', '/dead', '/login', '/moved', '/challenge', '/closed'];
    const site = await serveSite({
      '/': page('Home', '/own', unsure.seed, down.seed, ...paths.map((path) => other.origin + path)),
      '/own': reply(403),
    });
    const crawl = await engine.crawl(site.seed, { checkLinks: true, retries: 0, allowPrivate: true });
    const { lines, gaps } = reporter(engine, crawl, other.origin);
    expect(await lines('broken', 'url')).toEqual(['/dead', down.seed, `${site.origin}/own`].sort());
    expect(await lines('not-checked', 'url', 'error')).toEqual([
      '/challenge challenge',
      '/closed robots_disallowed',
      '/login http_401',
      '/moved http_403',
      `${unsure.seed} robots_unreachable`,
    ]);
    expect(await gaps()).toEqual({ notChecked: 5, queued: 0, leftOut: 0 });
  });

  test('describe the site as the last recrawl read it', async () => {
    const hidden = (...links: string[]) =>
      text(
        `<title>Twin</title><meta name=robots content=noindex>${links.map((link) => `<a href=${link}>x</a>`).join('')}`,
      );
    const site = await serveSite({
      '/': page('Twin', '/a', '/b', '/gone', '/flaky'),
      '/a': hidden('/a2', '/moved', 'http://out.localhost/'),
      '/a2': page('Twin', '/a', '/gone'),
      '/moved': redirect('/'),
      '/b': page('B', '/gone2'),
      '/flaky': page('Flaky'),
      '*': reply(404),
    });
    const { lines, recrawl } = reporter(engine, await engine.crawl(site.seed, { retries: 0 }), site.origin);
    expect(await lines('broken', 'from', 'url')).toEqual(['/ /gone', '/a2 /gone', '/b /gone2']);
    expect(await lines('duplicate-titles', 'url', 'title', 'pages')).toEqual(['/ Twin 3', '/a Twin 3', '/a2 Twin 3']);
    expect(await lines('noindex', 'url')).toEqual(['/a']);
    expect(await lines('redirects', 'url')).toEqual(['/moved']);
    expect(await lines('left-out', 'url', 'rule')).toEqual(['http://out.localhost/ out_of_scope']);

    // /a and /a2 now link only to each other, and /b is reached through a page that is newer than it.
    site.routes['/'] = page('Twin', '/new', '/flaky');
    site.routes['/new'] = page('New', '/b');
    site.routes['/flaky'] = reply(500);
    await recrawl();
    expect(await lines('broken', 'from', 'url', 'status')).toEqual(['/ /flaky 500', '/b /gone2 404']);
    for (const kind of ['duplicate-titles', 'noindex', 'redirects', 'left-out', 'orphans'] as const) {
      expect(await lines(kind, 'url'), kind).toEqual([]);
    }
  });

  test('later pages go on with the first, until the crawl is recrawled', async () => {
    const routes = { '/': page('Home', '/a', '/b', '/c') };
    const site = await serveSite(routes);
    const handle = await engine.crawl(site.seed);
    async function lineAt(skip: number) {
      const leaves = new AbortController();
      const source = { ...engine, crawl: await handle.current(), signal: leaves.signal };
      const { rows, madeAt } = await reportPage(source, 'broken', { skip, limit: 1, countMs: 0 });
      leaves.abort();
      return [rows[0]?.url.replace(site.origin, ''), madeAt ? 'kept' : 'made'].join(' ');
    }
    expect(await lineAt(0)).toBe('/a made');
    expect(await Promise.all([1, 2, 3].map(lineAt))).toEqual(['/b kept', '/c kept', ' kept']);
    routes['/'] = page('Home', '/b', '/c');
    await reporter(engine, handle, site.origin).recrawl();
    expect([await lineAt(1), await lineAt(2), await lineAt(0)]).toEqual(['/c made', ' kept', '/b made']);
  });

  test('an orphan is named only by a sitemap, which may have broken links too', async () => {
    const site = await serveSite({
      '/robots.txt': text('Sitemap: /lost.xml', 'text/plain'),
      '/': page('Home', '/to-linked', '/map'),
      '/to-linked': redirect('/linked'),
      '/to-lonely': redirect('/lonely'),
      '/self': page('Self', '/self', '/child'),
      '/gone': reply(404),
      '/lost.xml': reply(404),
      '*': page('Other'),
    });
    site.routes['/sitemap.xml'] = sitemap(site.origin, '/', '/linked', '/to-lonely', '/self', '/child', '/gone');
    site.routes['/map'] = sitemap(site.origin, '/mapped');
    const { lines } = reporter(engine, await engine.crawl(site.seed, { sitemaps: true }), site.origin);
    expect(await lines('orphans', 'url')).toEqual(['/lonely', '/mapped', '/self']);
    expect(await lines('broken', 'from', 'url')).toEqual(['/robots.txt /lost.xml', '/sitemap.xml /gone']);
  });

  test('count what is queued, and follow a link whose parameter was stripped while it waited', async () => {
    const site = await serveSite({ '/': page('Home', '/a?x=1', '/b?x=1'), '/a': page('A', '/gone'), '*': reply(404) });
    const crawl = await engine.crawl(site.seed, { maxPages: 1 });
    const { lines, gaps } = reporter(engine, crawl, site.origin);
    expect(await gaps()).toMatchObject({ queued: 2 });
    await changeSettings(engine, await crawl.current(), { stripParam: ['x'] });
    await changeSettings(engine, await crawl.current(), { maxPages: null });
    await crawl.finish();
    expect(await lines('broken', 'from', 'url')).toEqual(['/ /b?x=1', '/a /gone']);
    expect(await gaps()).toMatchObject({ queued: 0 });
  });
});

test('the command, the API and the library give the same report, and --fail exits 3', async () => {
  const databaseUrl = await anyDatabase();
  const cli = commandLine({ CRAWLFLEET_DATABASE_URL: databaseUrl ?? '' });
  const site = await serveSite({
    '/robots.txt': text('User-agent: *\nDisallow: /closed', 'text/plain'),
    '/': text('<a href="/gone">=1+1</a><a href="/closed">Closed</a>'),
    '/gone': reply(404),
  });
  expect(await cli.run('crawl', site.seed, '--name', 'c', '--delay', '0')).toContain('report c broken');

  const { status, stdout, stderr } = await cli.attempt('report', 'c', 'broken', '--json', '--fail');
  expect(status).toBe(3);
  expect(stderr).toMatch(/^1 broken link\.\n1 URL not checked: .*report c not-checked/);
  const rows = parseLines(stdout);
  expect(rows).toMatchObject([{ from: site.seed, url: `${site.origin}/gone`, text: '=1+1', status: 404 }]);
  expect(await cli.run('report', 'c', 'broken', '--columns', 'text,status')).toBe('TEXT  STATUS\n=1+1  404\n');
  expect(await cli.attempt('report', 'c', 'noindex', '--fail')).toMatchObject({ status: 0, stdout: '' });
  expect(await cli.attempt('report', 'c', 'brokn')).toMatchObject({ status: 2 });

  const client = await open({ databaseUrl, dataDir: `${cli.folder}/crawlfleet-data` });
  onTestFinished(() => client.close());
  const yielded: unknown[] = [];
  for await (const row of client.report('c', 'broken', { onGaps: (gaps) => yielded.push(gaps) })) yielded.push(row);
  expect(yielded).toEqual([{ notChecked: 1, queued: 0, leftOut: 0 }, ...rows]);
  expect(await client.report('c', 'broken', { signal: AbortSignal.abort() }).next()).toMatchObject({ done: true });
  await expect(client.report('c', 'brokn' as never).next()).rejects.toMatchObject({ code: 'bad_report' });

  const api = `${(await client.serve({ port: 0 })).url}/api/crawls/c/report`;
  const response = await fetch(`${api}/broken`);
  const notes: string[] = [];
  await client.report('c', 'broken', { onGaps: (_, sentences) => notes.push(...sentences) }).next();
  expect(notes).toEqual([expect.stringContaining('--assets')]);
  expect(response.headers.get('crawlfleet-notes')).toBe(notes[0]);
  expect(stderr).toContain(notes[0]);
  expect([response.headers.get('crawlfleet-not-checked'), await response.text()]).toEqual(['1', stdout]);
  expect(await (await fetch(`${api}/broken?format=csv&columns=text`)).text()).toBe("text\r\n'=1+1\r\n");
  expect((await fetch(`${api}/brokn`)).status).toBe(400);
});
