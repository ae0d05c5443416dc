import { expect, test } from 'vitest';
import { changeSettings } from '@crawlfleet/client';
import { beginRound, withCrawlTransaction } from '@crawlfleet/frontier';
import { parseSetting } from '@crawlfleet/model';
import { describeEngine, type Engine } from './support/engine.ts';
import { inTurn, markup, newHost, page, redirect, reply, serveSite, text, type Route } from './support/site.ts';

const SET = { 'set-cookie': 'ok=1; Path=/' };
const ITEMS = ['/a', '/b', '/c'];
const REACHED = { '/a': 'item', '/b': 'item', '/c': 'item' };

/** Chooses a route by whether the request has the cookie. */
const byCookie =
  (choose: (hasCookie: boolean, path: string) => Route): Route =>
  (response, request, visit) =>
    choose(/\bok=1/.test(request.headers.cookie ?? ''), request.url!)(response, request, visit);
const behind = (detour: (path: string) => string) =>
  byCookie((ok, path) => (ok ? page('item') : redirect(detour(path))));
const backOf = (path: string) => path.slice(path.indexOf('=') + 1);
const refresh = (content: string) => `<title>wait</title><meta content="${content}" http-equiv="Refresh">`;
const recrawl = (engine: Engine, id: number) => withCrawlTransaction(engine.database, id, beginRound);

describeEngine('cookies', 'both', (engine) => {
  test.each([
    ['redirects back', (ok: boolean, path: string) => redirect(backOf(path), ok ? {} : SET)],
    [
      'refreshes back',
      (ok: boolean, path: string) => text(refresh(`0;url=${backOf(path)}`), 'text/html', ok ? {} : SET),
    ],
  ])('gets every page through a detour that sets a cookie once and %s', async (_, start) => {
    const item = behind((path) => `/start?back=${path}`);
    const site = await serveSite({ '/': page('', ...ITEMS), '/a': item, '/b': item, '/c': item, '*': byCookie(start) });
    expect(await (await engine.crawl(site.seed)).outcomes(site.origin)).toMatchObject(REACHED);
  });

  test.each(['/a', '/'])('gets every page through a shared detour that leads to %s', async (back) => {
    const site = await serveSite({
      '/': page('', ...ITEMS),
      '/gate': redirect('/set'),
      '/set': redirect(back, SET),
      '*': behind(() => '/gate'),
    });
    expect(await (await engine.crawl(site.seed)).outcomes(site.origin)).toMatchObject(REACHED);
  });

  test('asks once for a lone chain, and ends a loop whose cookie is always new', async () => {
    const site = await serveSite({
      '/': redirect('/1'),
      '/1': redirect('/2', SET),
      '/2': page('end', '/loop', '/1'),
      '/loop': (response, request, visit) =>
        redirect('/loop', { 'set-cookie': `n=${visit}` })(response, request, visit),
    });
    expect(await (await engine.crawl(site.seed)).outcomes(site.origin)).toMatchObject({ '/loop': 'redirect_loop' });
    expect(site.paths()).toEqual(['/', '/1', '/2', '/loop', '/loop', '/loop']);
  });

  test('loads again a page that sets a cookie and reloads itself at once', async () => {
    const waiting = (body: string, headers = {}) =>
      byCookie((ok, path) =>
        ok ? page('item') : text(body, 'text/html', { 'set-cookie': `ok=1; Path=${path}`, ...headers }),
      );
    const site = await serveSite({
      '/a': waiting(refresh('0')),
      '/b': waiting(refresh('2; url=/b')),
      '/c': waiting('wait', { refresh: '1' }),
      '/news': waiting(refresh('300')),
      '/ever': (response, request, visit) =>
        text(refresh('0'), 'text/html', { 'set-cookie': `n=${visit}` })(response, request, visit),
      '/sitemap.xml': text('<urlset></urlset>', 'application/xml'),
    });
    const crawl = await engine.crawl(
      [...ITEMS, '/news', '/ever'].map((path) => site.origin + path),
      { sitemaps: true },
    );
    expect(await crawl.outcomes(site.origin)).toMatchObject({ ...REACHED, '/news': 'wait', '/ever': 'wait' });
    expect(site.paths().filter((path) => path === '/ever')).toHaveLength(3);
    expect(site.paths()).toContain('/sitemap.xml');
  });

  test("shares a Domain cookie among a site's hosts, and no other cookie", async () => {
    const domain = newHost();
    const www = await serveSite({}, { host: `www.${domain}` });
    const cookies = [`ok=1; Path=/; Domain=${domain}`, 'own=1', 'wide=1; Domain=localhost', `id=new; Domain=${domain}`];
    const agree = byCookie((_, path) => redirect(www.origin + backOf(path), { 'set-cookie': cookies }));
    const consent = await serveSite({ '*': agree }, { host: `consent.${domain}` });
    const other = await serveSite({ '*': page('other') });
    www.routes['/'] = page('', ...ITEMS);
    www.routes['*'] = byCookie((ok, path) =>
      ok ? page('item', other.seed) : redirect(`${consent.origin}/?back=${path}`),
    );
    const crawl = await engine.crawl(www.seed, { scope: 'all', cookie: ['id=given'] });
    expect(await crawl.outcomes(www.origin)).toMatchObject(REACHED);
    expect(www.requests.at(-1)!.headers.cookie).toBe('ok=1; id=given');
    expect(other.requests.map(({ headers }) => headers.cookie)).toEqual([undefined, undefined]);
  });

  test('warns when a cookie file does not sign in, and takes a fresh one', async () => {
    const site = await serveSite({
      '/': page('', ...ITEMS),
      '*': byCookie((ok, path) => {
        if (path.startsWith('/gate')) return text(markup('sign in'), 'text/html', { 'set-cookie': 'ok=guest' });
        return ok ? page('item') : redirect(`/gate?next=${path}`);
      }),
    });
    const fileWith = (value: string) =>
      parseSetting(
        'cookieFile',
        `${site.host}\tFALSE\t/\tFALSE\t0\tok\t${value}\nelse.localhost\tTRUE\t/\tFALSE\t0\tx\ts3cret`,
      );
    const crawl = await engine.crawl(site.seed, { cookieFile: fileWith('old') });
    expect((await crawl.status()).warnings).toEqual([
      expect.stringContaining(`3 of the last 4 URLs were redirected to ${site.origin}/gate,`),
    ]);
    site.routes['*'] = behind(() => '/');
    await changeSettings(engine, await crawl.current(), { cookieFile: fileWith('1') });
    await recrawl(engine, crawl.crawl.id);
    expect(await (await crawl.finish()).outcomes(site.origin)).toMatchObject(REACHED);
    const status = await crawl.status();
    expect([status.warnings, status.settings.cookieFile]).toEqual([[], '2 cookies']);
    expect(JSON.stringify([status, site.requests])).not.toContain('s3cret');
  });
});

describeEngine('bot challenges', 'any', (engine) => {
  const html = { 'content-type': 'text/html' };
  const CHALLENGES = {
    '/aws': reply(202, { ...html, 'x-amzn-waf-action': 'challenge' }, markup('', '/solve')),
    '/cloudflare': reply(403, { 'cf-mitigated': 'challenge' }),
    '/anubis': text(`${markup('Wait', '/solve')}<script id="anubis_challenge" type="application/json">{}</script>`),
  };
  const paths = Object.keys(CHALLENGES);

  test('are blocked after one request, and an article about them is not', async () => {
    const article = text('<title>article</title>&lt;script id="anubis_challenge"&gt;');
    const site = await serveSite({ '/': page('', ...paths, '/article'), '/article': article, ...CHALLENGES });
    const crawl = await engine.crawl(site.seed);
    expect(await crawl.status()).toMatchObject({ counts: { done: 2, blocked: 3 }, errors: { challenge: 3 } });
    expect(site.paths()).toEqual(['/', ...paths, '/article']);
    expect((await crawl.why(`${site.origin}/aws`)).sentence).toMatch(/^AWS WAF answered with a bot challenge/);
  });

  test('leave the good page in place on a recrawl', async () => {
    const routes = Object.entries(CHALLENGES).map(([path, challenge]) => [path, inTurn(page('good'), challenge)]);
    const site = await serveSite(Object.fromEntries(routes));
    const crawl = await engine.crawl(paths.map((path) => site.origin + path));
    await recrawl(engine, crawl.crawl.id);
    await crawl.finish();
    for (const path of paths) {
      const row = { state: 'done', title: 'good', change: 'unreachable' };
      expect(await crawl.why(site.origin + path)).toMatchObject({ code: 'challenge', row });
    }
  });

  test('are not taken for an empty robots.txt', async () => {
    const site = await serveSite({ '/robots.txt': CHALLENGES['/aws'], '/': page('') });
    expect(await (await engine.crawl(site.seed)).outcomes(site.origin)).toEqual({ '/': 'challenge' });
    expect(site.paths()).toEqual([]);
  });
});
