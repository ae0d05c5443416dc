import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { banHost, cancelCrawl, followAdvice, pauseCrawl } from '@crawlfleet/client';
import type { Settings } from '@crawlfleet/model';
import { createMetrics } from '@crawlfleet/runtime';
import { startWebServer } from '@crawlfleet/web';
import { expect, onTestFinished, test } from 'vitest';
import { makeCertificate } from '../support/certificates.mjs';
import { BIN, cleanEnvironment, commandLine } from '../support/cli.ts';
import { describeEngine, type Engine } from '../support/engine.ts';
import { scratchFolder } from '../support/scratch.ts';
import { inTurn, page, redirect, reply, serveSite, text, type Route } from '../support/site.ts';

type Handle = Awaited<ReturnType<Engine['crawl']>>;

const robots = (rule: string) => text(`User-agent: *\nDisallow: ${rule}`, 'text/plain');

describeEngine('why', 'both', (engine) => {
  test('finds a page under the forms in which people paste it', async () => {
    const tls = makeCertificate(scratchFolder(), 'site', { hosts: ['pasted.localhost'] });
    const links = ['/docs/', '/list?f[a]=1&b=2', '/e%5B1%5D', '/mail?id=7&utm_source=x'];
    const site = await serveSite({ '/': page('home', ...links), '*': page('in') }, { host: 'pasted.localhost', tls });
    const crawl = await engine.crawl(site.seed, { ca: tls.cert, keepTrackingParams: true });
    const [bare, docs] = [`${site.host}:${site.port}`, `${site.origin}/docs/`];
    for (const typed of [`${bare}/docs/`, '/docs/', `"${docs}"`, ` <${docs}> `, `“/docs/”`]) {
      expect(await crawl.why(typed), typed).toMatchObject({ url: docs, verdict: 'fetched', twin: null });
    }
    for (const [typed, known, difference] of [
      [`http://${bare}/docs/`, '/docs/', 'its scheme'],
      [`www.${bare}/docs`, '/docs/', '"www." and its last slash'],
      ['/docs/index.html', '/docs/', 'an index file'],
      [`${docs}?utm_source=news&fbclid=1`, '/docs/', 'tracking parameters'],
      ['/list?f%5Ba%5D=1&b=2', links[1], 'which characters are escaped'],
      ['/e[1]', links[2], 'which characters are escaped'],
      ['/list?b=2&f[a]=1', links[1], 'the order of its parameters'],
      ['/mail?id=7', links[3], 'tracking parameters'],
    ]) {
      expect(await crawl.why(typed), typed).toMatchObject({
        verdict: 'never_linked',
        outcome: 'near_match',
        sentence: expect.stringContaining(difference),
        twin: { url: site.origin + known, outcome: 'fetched' },
      });
    }
    expect(await crawl.why('/mail?id=77')).toMatchObject({ outcome: 'never_linked', twin: null });
  });

  test('tells a page that it has from one that it has not, and says what keeps one out of search', async () => {
    const site = await serveSite({
      '/': page('home', '/a.pdf', '/old', '/hidden', '/one', '/moved'),
      '/a.pdf': text('%PDF-', 'application/pdf'),
      '/old': redirect('/older'),
      '/older': redirect('/gone'),
      '/moved': redirect('/one'),
      '/hidden': text('<meta name=robots content=noindex><title>h</title>'),
      '/one': page('same', '/two'),
      '/two': page('same', '/two'),
    });
    const crawl = await engine.crawl(site.seed);
    expect(await crawl.why('/a.pdf')).toMatchObject({ verdict: 'fetched', outcome: 'skipped' });
    expect(await crawl.why('/old')).toMatchObject({
      verdict: 'fetched',
      code: null,
      outcome: 'broken_redirect',
      destination: { url: `${site.origin}/gone`, code: 'http_404' },
    });
    expect(await crawl.why('/moved')).toMatchObject({ outcome: 'redirected', obstacles: [], advice: [] });
    expect(await crawl.why('/one')).toMatchObject({ outcome: 'fetched', notInSearch: null, advice: [] });
    expect((await crawl.why('/hidden')).notInSearch?.code).toBe('noindex');
    expect((await crawl.why('/two')).notInSearch).toMatchObject({ code: 'duplicate', url: `${site.origin}/one` });
  });

  test('reads a name without a first slash as a path, unless it is a host', async () => {
    const site = await serveSite({ '/docs/': page('home', 'Team.html', 'readme.md', '/top/a'), '*': page('in') });
    const crawl = await engine.crawl(`${site.origin}/docs/`);
    for (const [typed, url, outcome] of [
      ['Team.html', `${site.origin}/docs/Team.html`, 'fetched'],
      ['./Team.html', `${site.origin}/docs/Team.html`, 'fetched'],
      ['readme.md', `${site.origin}/docs/readme.md`, 'fetched'],
      ['top/a', `${site.origin}/top/a`, 'fetched'],
      ['top/a/', `${site.origin}/docs/top/a/`, 'near_match'],
      ['Staff.html', `${site.origin}/docs/Staff.html`, 'never_linked'],
      ['other.localhost/a', 'http://other.localhost/a', 'never_linked'],
    ]) {
      expect(await crawl.why(typed), typed).toMatchObject(outcome === 'near_match' ? { outcome } : { url, outcome });
    }
  });

  test.each([
    ['gbk', '/%D6%D0%CE%C4/%CC%EC%C6%F8%D4%A4%B1%A8.html', '/中文/天气预报.html'],
    ['gbk', '/%E4%B8%AD?q=%CC%EC%C6%F8', '/中?q=天气'],
    ['shift_jis', '/%83%65%83%58%83%67/%95%5C.html', '/テスト/表.html'],
    ['shift_jis', '/%83%81%81%5B%83%8B', '/メール'],
    ['shift_jis', '/%83%81%81[%83%8B', '/メール'],
    ['iso-8859-1', '/caf%E9.html', '/café.html'],
    ['windows-1251', '/%EC%E8%F0', '/мир'],
  ])('shows a %s URL, %s, as search does, and finds it from that', async (charset, escaped, shown) => {
    const served = text(`<title>t</title><a href="${escaped}">a</a>`, `text/html; charset=${charset}`);
    const site = await serveSite({ '*': served });
    // A URL that is left out has no page, so its referrer's charset counts.
    for (const [maxDepth, verdict] of [
      [1, 'fetched'],
      [0, 'left_out'],
    ] as const) {
      const crawl = await engine.crawl(site.seed, { maxDepth });
      expect(await crawl.why(site.origin + shown)).toMatchObject({ verdict, readableUrl: site.origin + shown });
    }
  });

  test('names the nofollow page that links to a URL, and blames none that does not', async () => {
    const site = await serveSite({
      '/': page('home', '/closed'),
      '/closed': text('<meta name=robots content=nofollow><a href=/behind>b</a>'),
    });
    const crawl = await engine.crawl(site.seed);
    expect(await crawl.why('/behind')).toMatchObject({
      verdict: 'left_out',
      code: 'nofollow_page',
      chain: ['/', '/closed', '/behind'].map((each) => site.origin + each),
    });
    expect((await crawl.why('/other')).sentence).not.toContain('nofollow');
    await engine.database.query(`UPDATE segments SET key = key || '-gone' WHERE crawl_id = $1`, [crawl.crawl.id]);
    expect((await crawl.why('/behind')).sentence).toContain('has not read: 1 page marked nofollow');
  });

  test.each([
    [{ maxDepth: 0 }, '1 URL beyond --max-depth 0'],
    [{ maxPages: 1 }, '1 URL still queued when the crawl stopped at --max-pages'],
  ])('blames %o, and not JavaScript, for a page beyond it', async (settings, cause) => {
    const site = await serveSite({ '/': page('home', '/a'), '/a': page('a', '/b') });
    const { sentence } = await (await engine.crawl(site.seed, settings)).why('/b');
    expect(sentence).toContain(cause);
    expect(sentence).not.toContain('JavaScript');
  });
});

describeEngine('the advice of why', 'any', (engine) => {
  async function expectAdviceWorks(crawl: Handle, typed: string, codes: string[], choice = 0) {
    const why = await crawl.why(typed);
    expect(why.obstacles.map(({ code }) => code)).toEqual(codes);
    await followAdvice(engine, await crawl.current(), why.advice[choice]);
    const after = await (await crawl.finish()).why(typed);
    expect([(after.destination ?? after).row?.state, after.obstacles]).toEqual(['done', []]);
  }

  const slow: Route = (response, request, visit) => setTimeout(() => page('b')(response, request, visit), 300);
  const cases: [codes: string[], settings: Partial<Settings>, routes?: Record<string, Route>, typed?: string][] = [
    [['max_depth'], { maxDepth: 1 }],
    [['excluded', 'max_depth'], { maxDepth: 1, exclude: ['/b', 'b$', 'other'] }],
    [['excluded', 'not_included', 'max_depth'], { maxDepth: 1, exclude: ['/b'], include: ['/a'] }],
    [['max_depth', 'robots_disallowed', 'max_pages'], { maxDepth: 1, maxPages: 2 }, { '/robots.txt': robots('/b') }],
    [['robots_disallowed'], {}, { '/robots.txt': robots('/b') }],
    [
      ['max_pages', 'max_pages_per_host', 'max_pages_per_domain'],
      { maxPages: 2, maxPagesPerHost: 2, maxPagesPerDomain: 2 },
    ],
    [['max_storage', 'paused'], { maxStorage: 1 }, {}, '/a'],
    [['never_linked', 'excluded', 'max_pages'], { exclude: ['/b'], maxPages: 1 }],
    [['never_linked'], {}, { '/a': page('a', '/b/'), '/b/': reply(404) }],
    [['nofollow_page'], {}, { '/a': text('<a href=/b>b</a>', 'text/html', { 'x-robots-tag': 'nofollow' }) }],
    [['http_500'], { retries: 0 }, { '/b': inTurn(reply(500), page('b')) }],
    [['response_timeout'], { retries: 0, timeout: 250 }, { '/b': slow }],
    [['skipped'], {}, { '/b': text('%PDF-', 'application/pdf') }],
    [['sign_out_link'], { cookie: ['id=1'] }, { '/b': redirect('/logout') }],
    [['sign_out_link'], {}, { '/b': redirect('/logout', { 'set-cookie': 'id=1' }) }],
    [['repeating_path', 'max_depth'], { maxDepth: 1 }, { '/a': page('a', '/x/x/x/x/x') }, '/x/x/x/x/x'],
  ];
  for (const [codes, settings, routes = {}, typed = '/b'] of cases) {
    test(`gets a page past ${codes.join(', ')}`, async () => {
      const site = await serveSite({ '/': page('home', '/a'), '/a': page('a', '/b'), '*': page('b'), ...routes });
      await expectAdviceWorks(await engine.crawl(site.seed, settings), typed, codes);
    });
  }

  test('gets a page on another host that is banned from all crawls', async () => {
    const other = await serveSite({ '*': page('other') });
    const site = await serveSite({ '/': page('home', other.seed) });
    await banHost(engine, other.host, null);
    await expectAdviceWorks(await engine.crawl(site.seed), other.seed, ['out_of_scope', 'banned']);
  });

  test.each([
    ['a link', '/p', {}, ['out_of_scope']],
    ['a link that was checked', '/p', { checkLinks: true }, ['out_of_scope']],
    ['a link that redirects to its twin', '/q', {}, ['out_of_scope']],
    ['a link that --include leaves out', '/p', { include: ['/none'] }, ['out_of_scope', 'not_included']],
    ['a link to a private address', '/p', { allowPrivate: false }, ['out_of_scope', 'private_address']],
    ['a URL that is not linked', '/new', {}, ['never_linked', 'out_of_scope']],
  ])('gets %s outside the scope, and no more of its host', async (_, target, settings, codes) => {
    const other = await serveSite({ '/q': redirect('/q/'), '*': page('other', '/more') });
    const site = await serveSite({ '/': page('home', ...['/p', '/q', '/r'].map((each) => other.origin + each)) });
    const crawl = await engine.crawl(site.seed, settings);
    await expectAdviceWorks(crawl, other.origin + target, codes);
    const pages = (await crawl.rows()).filter(({ url, state }) => url.startsWith(other.origin) && state === 'done');
    expect(pages.map(({ url }) => url)).toEqual([other.origin + target.replace('/q', '/q/')]);
  });

  test('only checks a link that leaves the scope on the same origin', async () => {
    const site = await serveSite({ '/in/': page('home', '/out'), '*': page('out') });
    const crawl = await engine.crawl(`${site.origin}/in/`, { scope: 'prefix', checkLinks: true });
    expect(await crawl.why('/out')).toMatchObject({ outcome: 'checked' });
  });

  test('does not let the redirect of one page open another host', async () => {
    const far = await serveSite({ '*': page('far', '/more') });
    const other = await serveSite({ '/go': redirect(far.seed) });
    const crawl = await engine.crawl((await serveSite({ '/': page('home') })).seed);
    await followAdvice(engine, await crawl.current(), (await crawl.why(`${other.origin}/go`)).advice[0]);
    await expectAdviceWorks(await crawl.finish(), `${other.origin}/go`, ['out_of_scope']);
    expect(far.paths()).toEqual(['/']);
  });

  test('gets a page that robots.txt has come to allow', async () => {
    const site = await serveSite({ '/robots.txt': inTurn(robots('/b'), reply(404)), '*': page('in', '/b') });
    const crawl = await engine.crawl(site.seed);
    await expectAdviceWorks(crawl, '/b', ['robots_disallowed'], 1);
    expect((await crawl.current()).settings.ignoreRobots).toEqual([]);
  });

  test.each([
    ['paused', pauseCrawl],
    ['cancelled', cancelCrawl],
  ])('gets a page of a %s crawl', async (state, stop) => {
    const site = await serveSite({ '*': page('in') });
    const crawl = await engine.start(site.seed, { delay: 200 });
    await stop(engine, crawl.crawl);
    await expectAdviceWorks(crawl, '/b', ['never_linked', state]);
  });

  async function openPages(crawl: Handle) {
    const context = { ...engine, access: 'private' as const, host: '127.0.0.1', token: undefined };
    const server = await startWebServer({ ...context, metrics: await createMetrics() }, 0);
    onTestFinished(() => server.close());
    const base = `/crawls/${crawl.crawl.name}`;
    const get = (route: string, url: string, prefix = '') =>
      fetch(`${server.url}${prefix}${base}/${route}?${new URLSearchParams({ url })}`);
    return {
      get,
      read: async (url: string, route = 'why') => (await get(route, url)).text(),
      post: (url: string, advice: string) =>
        fetch(`${server.url}${base}/why`, { method: 'POST', body: new URLSearchParams({ url, advice }) }),
      form: () => fetch(`${server.url}${base}/why`),
    };
  }

  test('is a button on the page, which does only what was shown and allowed', async () => {
    const site = await serveSite({ '/robots.txt': robots('/c'), '/': page('home', '/b', '/c'), '*': page('in') });
    const crawl = await engine.crawl(site.seed, { maxDepth: 0 });
    const { read, post } = await openPages(crawl);
    const buttons = async (url: string) =>
      Array.from((await read(url)).matchAll(/name="advice"\s+value="(\w+)"/g), ([, id]) => id);
    expect(await read('/c')).toMatch(/--ignore-robots[^]*needs <code>serve --allow-ignore-robots/);
    expect(await buttons('/c')).toHaveLength(1);
    expect((await post('/b', 'stale')).status).toBe(409);
    expect((await post('/b', (await buttons('/b'))[0])).status).toBe(200);
    await crawl.finish();
    expect(await read('/b')).toContain('class="badge fetched"');
  });

  test('the page is a form when it is given no URL', async () => {
    const { form, get } = await openPages(await engine.crawl((await serveSite({ '/': page('home') })).seed));
    for (const answer of [await form(), await get('why', '')]) {
      expect([answer.status, await answer.text()]).toEqual([200, expect.stringContaining('Ask why')]);
    }
  });

  test("the page shows links, Markdown, headers and a download, and explains what it can't", async () => {
    const name = Buffer.from('Grüße 图书').toString('latin1');
    const site = await serveSite({
      '/': text('<title>home</title><a href=/about>About &lt;us></a><a href=/report>R</a><a href=/pic>P</a>'),
      '/about': text(Buffer.from('<h1>Harbour</h1><p>Ships <b>dock</b>.'), 'text/html', {
        'x-name': name,
        'x-old': 'caf\xe9',
      }),
      '/report': text('%PDF-', 'application/pdf'),
      '/pic': text('GIF89a', 'image/gif'),
    });
    const crawl = await engine.crawl(site.seed, { accept: ['text/html', 'application/pdf'] });
    const { get, read } = await openPages(crawl);
    const about = await read('/about/');
    for (const part of ['its last slash', 'Grüße 图书', 'café', 'Links to it (1)', 'About &#60;us&#62;']) {
      expect(about).toContain(part);
    }
    expect(await read(`${site.origin}/about`, 'markdown')).toContain('Ships **dock**.');
    for (const file of ['about.html', 'report.pdf']) {
      const { headers } = await get('bytes', `${site.origin}/${path.parse(file).name}`, '/api');
      expect(headers.get('content-disposition')).toMatch(new RegExp(`-${file}$`));
    }
    expect(await read('/pic')).toMatch(/class="badge skipped"[^]*Its body was not downloaded/);
    expect(await read('no url')).toMatch(/This is not a URL[^]*value="no url"/);

    await engine.database.query(`UPDATE pages SET data = '{"ship": "<i>"}' WHERE url_id > 1 AND crawl_id = $1`, [
      crawl.crawl.id,
    ]);
    await engine.database.query(`UPDATE segments SET key = key || '-gone' WHERE crawl_id = $1`, [crawl.crawl.id]);
    expect(await read('/about')).toMatch(/archive no longer has their segment[^]*Plug-in record[^]*ship.*&#60;i&#62;/);
  });
});

test('the command that why prints runs in a shell, and gets the page', async () => {
  const target = "/it's/$HOME/(b)?x=1&y=2";
  const site = await serveSite({ '/robots.txt': robots('/it'), '/': page('home', target), '*': page('found') });
  const cli = commandLine();
  const here = ['--data-dir', 'my data'];
  const rules = ['--exclude', '\\$HOME', '--exclude', "o'k `x` *$", '--include', '/docs/', '--max-pages', '1'];
  await cli.run('crawl', site.seed, '--name', 'c', '--delay', '0', ...rules, ...here);
  const answer = await cli.run('why', 'c', target, ...here);
  expect(answer).toMatch(/In its way:\n.*--exclude.*\n.*--include.*\n.*robots.txt.*\n.*--max-pages 1/);

  fs.writeFileSync(path.join(cli.folder, 'crawlfleet'), `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"`, {
    mode: 0o755,
  });
  const env = { ...cleanEnvironment(), PATH: cli.folder };
  await promisify(execFile)('/bin/sh', ['-c', /^ {2}(crawlfleet .*)/m.exec(answer)![1]], { cwd: cli.folder, env });
  expect(site.paths()).toEqual(['/', target]);
});
