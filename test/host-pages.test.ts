import { expect, test } from 'vitest';
import {
  allHosts,
  banHost,
  changeSettings,
  crawlPages,
  hostDetail,
  operations,
  removeCrawl,
  retryUrls,
  unbanHost,
} from '@crawlfleet/client';
import { foldDeltas } from '@crawlfleet/frontier';
import { describeEngine } from './support/engine.ts';
import { serveProxy } from './support/proxy.ts';
import { inTurn, newHost, page, reply, serveSite, text } from './support/site.ts';
import { servePages, Visitor } from './support/visitor.ts';

describeEngine('hosts on the dashboard', 'both', (engine) => {
  const visit = async () => new Visitor(await servePages(engine));
  const figure = (label: string) => `.figures dt:contains(${label}) + dd`;

  test('are ordered by errors and by a response time in which time-outs count', async () => {
    const missing = Array.from({ length: 12 }, (_, index) => `/${index}`);
    const broken = await serveSite({ '/': page('home', ...missing) });
    const slow = await serveSite({ '/': page('home', '/a', '/b', '/c'), '*': () => {} });
    const sound = await serveSite({ '/': page('home') });
    const { crawl } = await engine.crawl([sound.seed, broken.seed, slow.seed], { timeout: 1000, retries: 0 });

    const byErrors = await allHosts(engine, crawl, { order: 'errorCount', limit: 2 });
    expect(byErrors.results).toMatchObject([
      { host: broken.host, errorCount: 12, timeouts: 0 },
      { host: slow.host, errorCount: 3, timeouts: 3 },
    ]);
    const rest = await allHosts(engine, crawl, { order: 'errorCount', after: byErrors.next!, limit: 2 });
    expect(rest).toMatchObject({ results: [{ host: sound.host, errorCount: 0 }], next: null });
    expect(byErrors.results[1].responseMs).toBeGreaterThanOrEqual((3 * 990) / slow.requests.length);

    const visitor = await visit();
    const { $ } = await visitor.open(`/crawls/${crawl.name}/hosts?order=responseMs`);
    expect($('tbody tr').first().attr('id')).toBe(`host-${slow.host}`);
    expect($('[data-label="Response time"]').first().text()).toContain('3 timed out');
    const host = await visitor.open(`/crawls/${crawl.name}/hosts/${broken.host}`);
    expect([host.text(figure('Errors')), host.$('[aria-label=Pages] tbody tr').length]).toEqual(['12', 10]);
    for (const link of [$(`[id="host-${broken.host}"] [data-label=Errors] a`), host.$('a:contains(All 12)')])
      expect((await visitor.open(link.attr('href')!)).$('tbody tr')).toHaveLength(12);
  });

  test('show the errors of a recrawl, until a later one finds the pages well', async () => {
    const site = await serveSite({ '/': page('home', '/a'), '/a': inTurn(page('a'), reply(500), page('a')) });
    const handle = await engine.crawl(site.seed, { retries: 0 });
    const visitor = await visit();
    async function recrawl() {
      await operations.recrawl(engine, await handle.current());
      await handle.finish();
      return visitor.open(`/crawls/${handle.crawl.name}/hosts/${site.host}`);
    }
    const failing = await recrawl();
    expect(failing.text(figure('Errors'))).toBe('1');
    expect(failing.text('[aria-label=Pages]')).toContain('http_500');
    const listed = await visitor.open(failing.$(`${figure('Errors')} a`).attr('href')!);
    expect(listed.$('tbody tr')).toHaveLength(1);
    expect((await recrawl()).text()).toContain('No URL has failed');
  });

  test('keep their turn when only an error is counted', async () => {
    const site = await serveSite({ '/': page('home', '/a') });
    const { crawl } = await engine.crawl(site.seed, { maxPages: 1 });
    const { database } = engine;
    await database.query(`UPDATE queues SET due_at = now() + interval '1 h' WHERE crawl_id = $1`, [crawl.id]);
    const change = JSON.stringify([{ host: site.host, domain: site.host, errors: 1 }]);
    await database.query('INSERT INTO deltas (crawl_id, queues) VALUES ($1, $2::json)', [crawl.id, change]);
    await database.query(...foldDeltas(crawl.id));
    const queue = 'SELECT size, errors, due_at > now() AS waits FROM queues WHERE crawl_id = $1';
    await expect.poll(() => database.query(queue, [crawl.id])).toEqual([{ size: 1, errors: 1, waits: true }]);
  });

  test("show the crawl's own delay, by its settings of today and robots.txt", async () => {
    const site = await serveSite({
      '/robots.txt': text('User-agent: *\nCrawl-delay: 0.02', 'text/plain'),
      '/': page('a'),
    });
    const own = await engine.crawl(site.seed);
    const delay = async () => (await hostDetail(engine, own.crawl, site.host)).delayMs;
    await removeCrawl(engine, (await engine.crawl(site.seed, { delay: 70 })).crawl);
    expect(await delay()).toBe(20);
    await changeSettings(engine, await own.current(), { delay: 40 });
    expect(await delay()).toBe(40);
  });

  test('offer to open a host that a long Retry-After has closed', async () => {
    const site = await serveSite({
      '/': page('home', '/a', '/b'),
      '/a': inTurn(reply(429, { 'retry-after': '7200' }), page('a')),
      '/b': page('b'),
    });
    const handle = await engine.crawl(site.seed);
    const path = `/crawls/${handle.crawl.name}`;
    const visitor = await visit();
    expect((await visitor.open(`${path}/hosts?state=closed`)).text('tbody')).toContain(site.host);
    const forms = [];
    for (const where of [path, `${path}/hosts/${site.host}`])
      forms.push((await visitor.open(where)).$('form:contains(Open and retry)'));
    expect(forms[0].serialize()).toBe(forms[1].serialize());
    await visitor.open(forms[0].attr('action')!, Object.fromEntries(new URLSearchParams(forms[0].serialize())));
    expect((await (await handle.finish()).status()).counts).toMatchObject({ done: 3, failed: 0 });
    expect((await visitor.open(path)).text()).not.toContain('Open and retry');
  });

  test('say that an unban queues nothing in a cancelled crawl', async () => {
    const [banned, stuck] = [await serveSite({ '/': page('home') }), await serveSite({ '/': () => {} })];
    await banHost(engine, banned.host, null);
    const { crawl, status } = await engine.start([banned.seed, stuck.seed]);
    await expect.poll(async () => (await status()).counts.blocked).toBe(1);
    await operations.cancel(engine, crawl);
    const sentence = `Nothing went back in the queue of ${crawl.name}, which was cancelled`;
    const lifted = await (await visit()).open('/bans/lift', { host: banned.host, back: '/bans' });
    expect(lifted.text('[role=status]')).toContain(sentence);
    expect((await unbanHost(engine, banned.host, crawl)).warnings).toEqual([expect.stringContaining(sentence)]);
  });

  test('refuse a port in a ban or a filter', async () => {
    const site = await serveSite({ '/': page('home') });
    const { name } = (await engine.crawl(site.seed)).crawl;
    const visitor = await visit();
    const host = `${site.host}:${site.port}`;
    const answers = [
      await visitor.open('/bans', { host }),
      await visitor.open(`/crawls/${name}/retry`, { host }),
      await visitor.open(`/crawls/${name}/pages?host=${host}`),
      await visitor.open(`/crawls/${name}/hosts?contains=${host}`),
      await visitor.open(`/bans?contains=${site.seed}`),
      await visitor.open(`/search?q=home&host=${host}`),
      await visitor.open(`/api/crawls/${name}/export?host=${host}`),
    ];
    for (const { status, bytes } of answers)
      expect([status, bytes.toString()]).toEqual([400, expect.stringContaining(`Port ${site.port} cannot be chosen`)]);
    expect((await visitor.open(`/bans?contains=${site.host}`)).text()).toContain('No ban matches.');
  });

  test('keep www. and subdomains apart, unless a part of the name is asked for', async () => {
    const bare = newHost();
    const hosts = [`blog.${bare}`, bare, `www.${bare}`];
    const sites = await Promise.all(hosts.map((host) => serveSite({ '/': page(host, '/gone') }, { host })));
    const handle = await engine.crawl(
      sites.map(({ seed }) => seed),
      { keepAliases: true },
    );
    const { crawl } = handle;
    const named = async (contains: string) =>
      (await allHosts(engine, crawl, { contains, limit: 9 })).results.map(({ host }) => host);
    expect([await named(bare.toUpperCase()), await named('www.')]).toEqual([hosts, [`www.${bare}`]]);
    for (const host of hosts) {
      const { results } = await crawlPages(engine, crawl, { host, state: 'done', limit: 9 });
      expect(results.map(({ title }) => title)).toEqual([host]);
      expect(await hostDetail(engine, crawl, host)).toMatchObject({ pages: 1, errorCount: 1 });
    }
    await banHost(engine, bare, crawl);
    expect(await retryUrls(engine, crawl, { host: `www.${bare}` })).toBe(1);
    await handle.finish();
    expect(sites.map((site) => site.paths().length)).toEqual([2, 2, 3]);
  });

  test('list each proxy with its state, and without its password', async () => {
    const [dead, living, site] = [await serveProxy(), await serveProxy(), await serveSite({ '*': page('in') })];
    await dead.set('refuses');
    const seeds = Array.from({ length: 24 }, (_, index) => `http://via${index}.localhost:${site.port}/`);
    const { crawl } = await engine.crawl(seeds, { proxy: [living.url, dead.url] });
    const { text: textOf, bytes } = await (await visit()).open(`/crawls/${crawl.name}`);
    expect([textOf('#proxy-0 td:first'), textOf('#proxy-0 .badge')]).toEqual([living.name, 'no fault seen']);
    expect(textOf('#proxy-1')).toMatch(/dead.*UTC.*proxy/);
    expect(bytes.toString()).not.toContain('s3cret');
  });
});
