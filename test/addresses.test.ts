import { expect, test } from 'vitest';
import { startFetcher } from '@crawlfleet/fetcher';
import { createCrawl, insertSeeds, makeOffers, withCrawlTransaction } from '@crawlfleet/frontier';
import { DEFAULT_SETTINGS } from '@crawlfleet/model';
import { hostLimitAt } from '@crawlfleet/rules';
import { planner } from '@crawlfleet/scheduler';
import { describeSharedDatabases } from './support/databases.ts';
import { describeEngine } from './support/engine.ts';
import { newHost, page, reply, serveSite, type Route } from './support/site.ts';

/** Many names on one server, which notes the most requests that it had open, robots.txt included. */
async function serveShops(count: number, mayAnswer = (_open: number) => true) {
  const load = { open: 0, most: 0 };
  const slowly =
    (route: Route): Route =>
    async (...args) => {
      load.most = Math.max(load.most, ++load.open);
      await new Promise((resolve) => setTimeout(resolve, 15));
      while (!mayAnswer(load.most)) await new Promise((resolve) => setTimeout(resolve, 15));
      load.open -= 1;
      route(...args);
    };
  const site = await serveSite({ '/robots.txt': slowly(reply(404)), '*': slowly(page('shop', '/a')) });
  return { load, site, seeds: Array.from({ length: count }, () => `http://${newHost()}:${site.port}/`) };
}

test('the default is 32 hosts on a public address, and any number on a private one', () => {
  const limits = (settings = {}) =>
    ['203.0.113.7', '2001:db8::1', '10.0.0.1', '::1'].map((at) =>
      hostLimitAt(at, { ...DEFAULT_SETTINGS, ...settings }),
    );
  expect([limits(), limits({ hostsPerAddress: 5 })]).toEqual([
    [32, 32, null, null],
    [5, 5, 5, 5],
  ]);
});

describeEngine('--hosts-per-address', 'both', (engine) => {
  test('holds across fetchers and crawls from the first request on, and costs no attempt', async () => {
    const second = await startFetcher(engine);
    const { load, site, seeds } = await serveShops(12, (most) => most >= 3);
    const settings = { hostsPerAddress: 3, retries: 0 };
    const crawls = await Promise.all([seeds.slice(0, 6), seeds.slice(6)].map((own) => engine.crawl(own, settings)));
    second.stop();
    await second.ended;
    for (const crawl of crawls) expect(await crawl.status()).toMatchObject({ counts: { done: 12 } });
    expect([load.most, site.requests.length]).toEqual([3, 36]);
  });

  test('holds for hosts that have moved to the address', async () => {
    const { load, seeds } = await serveShops(6);
    await engine.database.query(
      `INSERT INTO hosts (host, ready_at, delay_ms, address) SELECT host, now(), 0, host FROM unnest($1::text[]) host`,
      [seeds.map((seed) => new URL(seed).hostname)],
    );
    await engine.crawl(seeds, { hostsPerAddress: 1, maxDepth: 0 });
    expect(load.most).toBe(1);
  });

  test('leaves a private address alone unless it is given', async () => {
    const { load, seeds } = await serveShops(40, (most) => most === 40);
    await engine.crawl(seeds, { maxDepth: 0 });
    expect(load.most).toBe(40);
  });
});

describeSharedDatabases('offers at a full address', (database) => {
  test('reach the hosts that wait behind it in the same round', async () => {
    const crawl = (await createCrawl(database, 'shops', {}))!;
    const shops = Array.from({ length: 300 }, newHost);
    for (const hosts of [shops, ['other.localhost']]) {
      const urls = hosts.map((host) => `http://${host}/`);
      await withCrawlTransaction(database, crawl.id, (transaction) => insertSeeds(transaction, urls, true));
    }
    await database.query(
      `INSERT INTO hosts (host, ready_at, delay_ms, address) SELECT unnest($1::text[]), now(), 0, '203.0.113.7'`,
      [shops],
    );
    const fleet = { fetchers: [64] };
    await makeOffers(database, crawl.id, {
      ...planner,
      candidateQueries: (snapshot) => planner.candidateQueries({ ...snapshot, ...fleet }),
      plan: (snapshot, candidates) => planner.plan({ ...snapshot, ...fleet }, candidates),
    });
    expect(await database.query('SELECT address, count(*) FROM leases GROUP BY 1 ORDER BY 1')).toEqual([
      { address: '203.0.113.7', count: 32 },
      { address: null, count: 1 },
    ]);
  });
});
