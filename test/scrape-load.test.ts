// Scrapes beside each other and beside crawls. Each scraper stands for a server.
import { expect, onTestFinished, test } from 'vitest';
import { cancelCrawl } from '@crawlfleet/client';
import { createScraper, hostsOfFleet } from '@crawlfleet/fetcher';
import { leaseForScrapes } from '@crawlfleet/frontier';
import { DEFAULT_SETTINGS } from '@crawlfleet/model';
import { createMetrics } from '@crawlfleet/runtime';
import { startWebServer } from '@crawlfleet/web';
import { describeEngine } from './support/engine.ts';
import { GeneratedWeb } from './support/generated-web.mjs';
import { newHost, page, serveSite } from './support/site.ts';

describeEngine('scrapes in a fleet', 'both', (engine) => {
  async function server() {
    const scraper = createScraper({ hosts: await hostsOfFleet(engine) });
    onTestFinished(() => scraper.close());
    const scrape = async (url: string, settings = {}, signal?: AbortSignal) =>
      (await scraper.scrape(url, { ...DEFAULT_SETTINGS, ...settings }, { trusted: true, signal })).row;
    return { scraper, scrape };
  }

  async function oneHost(options = {}) {
    const host = newHost();
    const web = await new GeneratedWeb({ hosts: 1, pages: 5000, nameOf: () => host, ...options }).listen();
    onTestFinished(() => web.close());
    return { web, host };
  }

  const leasesOf = (host: string) => engine.database.query('SELECT FROM leases WHERE host = $1', [host]);

  test("two servers and a crawl keep the crawl's delay, and take turns", async () => {
    const { web } = await oneHost();
    const { crawl } = await engine.start(web.seeds, { delay: 100 });
    await expect.poll(() => web.requests).toBeGreaterThan(0);
    let isOver = false;
    const scraped = [0, 0];
    const clients = [await server(), await server()].flatMap(({ scrape }, index) =>
      [1, 2].map(async () => {
        for (; !isOver; scraped[index]++) expect((await scrape(web.url(0))).title).toBe(web.title(0));
      }),
    );
    await expect.poll(() => Math.min(...scraped)).toBeGreaterThan(0);
    const crawled = web.distinct;
    await expect.poll(() => web.distinct).toBeGreaterThan(crawled + 2);
    isOver = true;
    await Promise.all(clients);
    await cancelCrawl(engine, crawl);
    expect(web.mostOpen).toBe(1);
    expect(web.leastGap).toBeGreaterThan(95);
    expect(engine.errors).toEqual([]);
  });

  test.each(['hostsPerDomain', 'hostsPerAddress'])('two servers keep to %s', async (limit) => {
    const domain = newHost();
    const nameOf = (host: number) => (limit === 'hostsPerDomain' ? `h${host}.${domain}` : `h${host}-${domain}`);
    let [open, mostOpen] = [0, 0];
    const dress = (response) => {
      mostOpen = Math.max(mostOpen, ++open);
      setTimeout(() => {
        open--;
        response.writeHead(200, { 'content-type': 'text/html' }).end('<p>Hello');
      }, 200);
    };
    const { web } = await oneHost({ hosts: 6, pages: 1, nameOf, dress });
    const servers = [await server(), await server()];
    const rows = await Promise.all(web.seeds.map((url, index) => servers[index % 2].scrape(url, { [limit]: 2 })));
    expect(rows.map(({ state }) => state)).toEqual(Array(6).fill('done'));
    expect(mostOpen).toBeLessThanOrEqual(2);
  });

  test("a site's Retry-After binds another server, and so does a ban", async () => {
    const dress = (response) => response.writeHead(429, { 'retry-after': '86400' }).end();
    const { web } = await oneHost({ dress });
    await (await server()).scrape(web.url(0), { retries: 0 });
    expect((await (await server()).scrape(web.url(1))).error).toMatch(/^host_closed/);
    expect(web.requests).toBe(1);

    const banned = await oneHost();
    await engine.database.query('INSERT INTO bans (host, crawl_id) VALUES ($1, 0)', [banned.host]);
    expect((await (await server()).scrape(banned.web.url(0))).error).toMatch(/banned/);
    expect(banned.web.robots + banned.web.requests).toBe(0);
  });

  test("a killed server's lease runs out", async () => {
    const { web, host } = await oneHost();
    await leaseForScrapes(engine.database, host, { serverId: crypto.randomUUID(), leaseMs: 300, hostsPerDomain: 1 });
    expect((await (await server()).scrape(web.url(0))).state).toBe('done');
    expect(await leasesOf(host)).toEqual([]);
  });

  test('callers share robots.txt, but no cookie or header', async () => {
    const seen: unknown[] = [];
    const dress = (response, _page, { headers }) => {
      seen.push([headers.cookie, headers['x-key']]);
      response.writeHead(200, { 'content-type': 'text/html', 'set-cookie': 'id=1' }).end('<p>Hello');
    };
    const { web } = await oneHost({ dress });
    const { scrape } = await server();
    await Promise.all([scrape(web.url(0), { header: ['x-key: mine'] }), scrape(web.url(1)), scrape(web.url(2))]);
    expect(seen).toEqual([
      [undefined, 'mine'],
      [undefined, undefined],
      [undefined, undefined],
    ]);
    expect(web.robots).toBe(2);
  });

  test('past its limit a server answers 429, and clients that leave free their places and their host', async () => {
    const { web, host } = await oneHost({ dress: () => {} });
    const context = { ...engine, scraper: (await server()).scraper, metrics: await createMetrics() };
    const api = await startWebServer({ ...context, access: 'private', host: '127.0.0.1', token: undefined }, 0);
    onTestFinished(() => api.close());
    const post = (url: string, signal?: AbortSignal) =>
      fetch(`${api.url}/v2/scrape`, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify({ url }),
        signal,
      });

    const clients = Array.from({ length: 129 }, () => new AbortController());
    const refused = await Promise.any(clients.map(({ signal }) => post(web.url(0), signal)));
    expect([refused.status, refused.headers.get('retry-after')]).toEqual([429, '1']);
    expect(await refused.json()).toMatchObject({ success: false, error: expect.stringContaining('128') });

    await expect.poll(() => web.requests).toBe(1);
    for (const client of clients.toReversed()) client.abort();
    await expect.poll(() => leasesOf(host), { timeout: 20_000 }).toEqual([]);
    const site = await serveSite({ '/': page('Front') });
    expect((await post(site.origin)).status).toBe(200);
  });
});
