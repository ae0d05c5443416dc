// The way of a page through `renders`. The browser is a stand-in that shows what `/data/PATH` answers, and
// test/slow/rendering-fleet.test.ts has Chromium.
import {
  banHost,
  changeSettings,
  removeCrawl,
  retryUrls,
  startCrawl,
  startRecrawl,
  startReparse,
} from '@crawlfleet/client';
import { startFetcher } from '@crawlfleet/fetcher';
import type { RenderJob } from '@crawlfleet/render';
import { dropExpiredBytes } from '@crawlfleet/scheduler';
import { expect, onTestFinished, test, vi } from 'vitest';
import { describeEngine, type Engine } from './support/engine.ts';
import { markup, page, reply, serveSite, text, type Route } from './support/site.ts';

const browser = vi.hoisted(() => ({ starts: 0, jobs: [] as RenderJob[] }));

vi.mock('@crawlfleet/render', () => ({
  Renderer: class {
    async start() {
      browser.starts += 1;
    }
    async close() {}
    async render(job: RenderJob) {
      browser.jobs.push(job);
      const { origin, pathname } = new URL(job.url);
      const data = await job.fetch({
        url: `${origin}/data${pathname}`,
        method: 'GET',
        headers: [],
        type: 'data',
        signal: job.signal,
      });
      job.signal?.throwIfAborted();
      if ('refused' in data || data.status !== 200)
        return { problem: { code: 'render_timeout', message: 'It never came to rest.' } };
      const dom = Buffer.from(data.body).toString();
      if (dom.startsWith('/')) return { navigatedTo: origin + dom };
      return { dom, requested: [], notes: [], clicks: [], attachments: [], screenshotNotes: [] };
    }
  },
}));

const SHELL = '<title>Loading</title><div id="root"></div><script src="/app.js"></script>';
const shell: Route = (response, request, visit) =>
  (request.headers['if-none-match'] ? reply(304) : text(SHELL, 'text/html', { etag: '"1"' }))(response, request, visit);

/** A site whose pages are all the same shell. */
const serveApp = (data: Record<string, Route>, more: Record<string, Route> = {}) =>
  serveSite({
    '*': shell,
    ...Object.fromEntries(Object.entries(data).map(([path, route]) => [`/data${path}`, route])),
    ...more,
  });

const pagesAsked = (site: { paths(): string[] }) => site.paths().filter((path) => !path.startsWith('/data/'));

async function addBrowser(engine: Engine) {
  const fetcher = await startFetcher(engine, { browser: 'stand-in' });
  const stop = () => {
    fetcher.stop();
    return fetcher.ended;
  };
  onTestFinished(stop);
  return stop;
}

/** A crawl whose seed has been fetched, on an engine that has no browser. */
async function awaitingRender(engine: Engine, seed: string, settings = {}) {
  const handle = await engine.start(seed, { render: 'auto', ...settings });
  await expect.poll(async () => (await handle.status()).awaitingRender).toBe(1);
  return handle;
}

describeEngine('rendering', 'both', (engine) => {
  test('requests each page once, follows the links of its DOM, and takes a navigation for a redirect', async () => {
    await addBrowser(engine);
    const site = await serveApp(
      {
        '/': page('Shop', '/item', '/old', '/plain'),
        '/item': page('Item'),
        '/old': text('/new'),
        '/new': page('New'),
      },
      { '/plain': page('Plain') },
    );
    const crawl = await engine.crawl(site.seed, { render: 'auto' });
    const rows = async () =>
      (await crawl.rows()).map(({ state, title, depth, rendered, bytes }) => [state, title, depth, rendered, bytes]);
    const expected = [
      ['done', 'Shop', 0, true, SHELL.length],
      ['done', 'Item', 1, true, SHELL.length],
      ['redirected', 'Loading', 1, false, SHELL.length],
      ['done', 'Plain', 1, false, markup('Plain').length],
      ['done', 'New', 1, true, SHELL.length],
    ];
    expect(await rows()).toEqual(expected);
    expect(pagesAsked(site).sort()).toEqual(['/', '/item', '/new', '/old', '/plain']);

    const requests = site.requests.length;
    await startReparse(engine, crawl.crawl);
    await expect.poll(async () => (await crawl.status()).reparse.pages).toBe(5);
    expect(await rows()).toEqual(expected);
    expect(site.requests).toHaveLength(requests);
  });

  test('keeps the page budget while pages wait for a browser', async () => {
    await addBrowser(engine);
    const paths = Array.from({ length: 12 }, (_, index) => `/p${index}`);
    const site = await serveApp(Object.fromEntries(['/', ...paths].map((path) => [path, page(path, ...paths)])));
    const crawl = await engine.crawl(site.seed, { render: 'auto', maxPages: 5, connectionsPerHost: 3 });
    expect(await crawl.status()).toMatchObject({ reason: 'maxPages', counts: { done: 5 }, rendered: 5 });
    expect(pagesAsked(site)).toHaveLength(5);
  });

  test('keeps the plain row when rendering fails, says why, and renders it again on a retry', async () => {
    await addBrowser(engine);
    const site = await serveApp({ '/': reply(404) });
    const crawl = await engine.crawl(site.seed, { render: 'auto' });
    expect(await crawl.why(site.seed)).toMatchObject({
      verdict: 'fetched',
      code: 'render_timeout',
      sentence: expect.stringMatching(/could not be rendered.*never came to rest/),
      row: { state: 'done', title: 'Loading', rendered: false, error: null },
    });
    site.routes['/data/'] = page('Shop');
    expect(await retryUrls(engine, crawl.crawl)).toBe(1);
    await crawl.finish();
    expect(await crawl.why(site.seed)).toMatchObject({ code: null, row: { title: 'Shop', rendered: true } });
    expect(pagesAsked(site)).toEqual(['/']);
  });

  test("renders a page again after one timeout, which may have been the machine's", async () => {
    await addBrowser(engine);
    const site = await serveApp({
      '/': (response, request, visit) => (visit === 1 ? reply(404) : page('Shop'))(response, request, visit),
    });
    const crawl = await engine.crawl(site.seed, { render: 'auto' });
    expect(await crawl.why(site.seed)).toMatchObject({ code: null, row: { title: 'Shop', rendered: true } });
  });

  test('renders the stored pages of a finished crawl that need it, and crawls on', async () => {
    await addBrowser(engine);
    const site = await serveApp({ '/app': page('App', '/more') }, { '/': page('Home', '/app'), '/more': page('More') });
    const crawl = await engine.crawl(site.seed);
    await startReparse(engine, crawl.crawl, { render: 'auto' });
    await crawl.finish();
    expect(await crawl.outcomes(site.origin)).toEqual({ '/': 'Home', '/app': 'App', '/more': 'More' });
    expect(site.paths()).toEqual(['/', '/app', '/data/app', '/more']);
    expect(await crawl.status()).toMatchObject({ needsJavaScript: 0, rendered: 1 });
  });

  test('compares DOMs in a recrawl, and keeps a good row if rendering fails', async () => {
    await addBrowser(engine);
    const site = await serveApp({ '/': page('Shop', '/a', '/b'), '/a': page('A'), '/b': page('B') });
    const crawl = await engine.crawl(site.seed, { render: 'auto' });
    Object.assign(site.routes, { '/data/a': page('A, sold out'), '/data/b': reply(404) });
    await startRecrawl(engine, crawl.crawl);
    await crawl.finish();
    expect((await crawl.rows()).map(({ title, change }) => [title, change])).toEqual([
      ['Shop', 'unchanged'],
      ['A, sold out', 'changed'],
      ['B', 'unreachable'],
    ]);
  });

  test('waits for a fetcher with a browser, and keeps the bytes until then', async () => {
    const site = await serveApp({ '/': page('Shop') });
    const crawl = await awaitingRender(engine, site.seed, { keepBytes: 0 });
    await dropExpiredBytes(engine, crawl.crawl.id);
    expect((await crawl.why(site.seed)).sentence).toMatch(/waits for a browser. No running fetcher has one/);
    await addBrowser(engine);
    expect(await (await crawl.finish()).outcomes(site.origin)).toEqual({ '/': 'Shop' });
    expect(pagesAsked(site)).toEqual(['/']);
  });

  test('records what waits as it was fetched, once --render is never', async () => {
    const site = await serveApp({});
    const crawl = await awaitingRender(engine, site.seed);
    await changeSettings(engine, crawl.crawl, { render: 'never' });
    expect(await (await crawl.finish()).outcomes(site.origin)).toEqual({ '/': 'Loading' });
  });
});

describeEngine('a render visit', 'any', (engine) => {
  test('starts no browser for plain pages, unless --render is always', async () => {
    await addBrowser(engine);
    const site = await serveApp(
      { '/': page('Drawn') },
      { '/': page('Plain', '/notes'), '/notes': text('Notes', 'text/plain') },
    );
    const { starts } = browser;
    await engine.crawl(site.seed, { render: 'auto' });
    expect(browser.starts).toBe(starts);
    const crawl = await engine.crawl([site.seed, `${site.origin}/notes`], {
      render: 'always',
      waitFor: 'h1',
      accept: ['*/*'],
    });
    expect((await crawl.rows()).map(({ rendered }) => rendered)).toEqual([true, false]);
    expect(browser.jobs.at(-1)).toMatchObject({ url: site.seed, waitFor: 'h1' });
  });

  test('keeps the delay between pages', async () => {
    await addBrowser(engine);
    const site = await serveApp({ '/': page('Shop', '/a', '/b'), '/a': page('A'), '/b': page('B') });
    await engine.crawl(site.seed, { render: 'auto', delay: 80 });
    const gaps = site.requests.slice(1).map(({ at }, index) => at - site.requests[index].at);
    expect(gaps).toHaveLength(6);
    expect(Math.min(...gaps)).toBeGreaterThanOrEqual(80);
  });

  test('gives up on a page that has outlived five fetchers, but counts no orderly stop', async () => {
    const site = await serveApp({ '/': () => {} });
    const crawl = await awaitingRender(engine, site.seed);
    const attempts = () => engine.database.query('SELECT attempts FROM renders WHERE crawl_id = $1', [crawl.crawl.id]);
    const stop = await addBrowser(engine);
    await expect.poll(site.paths).toContain('/data/');
    expect(await attempts()).toEqual([{ attempts: 1 }]);
    await stop();
    expect(await attempts()).toEqual([{ attempts: 0 }]);

    await engine.database.query('UPDATE renders SET attempts = 5 WHERE crawl_id = $1', [crawl.crawl.id]);
    await addBrowser(engine);
    await crawl.finish();
    expect(await crawl.why(site.seed)).toMatchObject({ code: 'render_abandoned', row: { title: 'Loading' } });
    expect(site.paths()).toEqual(['/', '/data/']);
  });

  test('sends nothing to a host that was banned meanwhile', async () => {
    const site = await serveApp({ '/': page('Shop') });
    const crawl = await awaitingRender(engine, site.seed);
    await banHost(engine, site.host, null);
    await addBrowser(engine);
    await crawl.finish();
    expect(await crawl.why(site.seed)).toMatchObject({ code: 'banned', row: { state: 'done', rendered: false } });
    expect(site.paths()).toEqual(['/']);
  });

  test('has a page fetched again if its bytes are lost', async () => {
    const site = await serveApp({ '/': page('Shop') });
    const crawl = await awaitingRender(engine, site.seed);
    await engine.database.query('UPDATE renders SET segment_id = 0 WHERE crawl_id = $1', [crawl.crawl.id]);
    await addBrowser(engine);
    expect(await (await crawl.finish()).outcomes(site.origin)).toEqual({ '/': 'Shop' });
    expect(site.paths()).toEqual(['/', '/', '/data/']);
  });

  test('leaves nothing of a deleted crawl', async () => {
    const { crawl } = await awaitingRender(engine, (await serveApp({})).seed);
    await removeCrawl(engine, crawl);
    expect(await engine.database.query('SELECT FROM renders WHERE crawl_id = $1', [crawl.id])).toEqual([]);
  });

  test('is refused by a server that has no browser and no fleet', async () => {
    const request = {
      name: 'refused',
      seeds: { name: 'refused', urls: [(await serveApp({})).seed] },
      settings: { render: 'auto' as const },
    };
    await expect(startCrawl({ ...engine, access: 'private' }, request)).rejects.toMatchObject({ code: 'no_browser' });
  });
});
