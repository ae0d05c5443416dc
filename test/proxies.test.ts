import { expect, test } from 'vitest';
import { changeSettings, resumeCrawl } from '@crawlfleet/client';
import { describeEngine } from './support/engine.ts';
import { serveProxy } from './support/proxy.ts';
import { page, serveSite } from './support/site.ts';

describeEngine('proxy pools', 'both', (engine) => {
  test('a dead proxy costs no attempt, and status names it without its password', async () => {
    const [dead, living, site] = [await serveProxy(), await serveProxy(), await serveSite({ '*': page('in') })];
    await dead.set('refuses');
    const seeds = Array.from({ length: 24 }, (_, index) => `http://pooled${index}.localhost:${site.port}/`);
    const crawl = await engine.crawl(seeds, { proxy: [dead.url, living.url], retries: 0 });
    const status = await crawl.status();
    const deadProxies = [{ proxy: dead.name, code: 'proxy_unreachable' }];
    expect(status).toMatchObject({ state: 'finished', counts: { done: 24 }, setAside: [], deadProxies });
    expect(JSON.stringify(status)).not.toContain('s3cret');
    expect(living.hosts.size).toBe(24);
    expect(new Set((await crawl.rows()).map(({ attempts }) => attempts))).toEqual(new Set([1]));
  });

  test('with every proxy dead a crawl waits, then pauses, and goes on through a new one', async () => {
    const [first, second, fresh] = [await serveProxy(), await serveProxy(), await serveProxy()];
    const site = await serveSite({ '/': page('in', '/a'), '/a': page('a') });
    await Promise.all([first.set('hangs up'), second.set('wants a password')]);
    const crawl = await engine.crawl(site.seed, { proxy: [first.url, second.url], retries: 0, outageWait: 500 });
    expect(await crawl.status()).toMatchObject({
      state: 'paused',
      reason: 'proxiesDead',
      counts: { queued: 1, failed: 0, blocked: 0 },
      setAside: [],
      deadProxies: [{ code: 'proxy_unreachable' }, { code: 'proxy_auth' }],
    });
    expect(site.requests).toEqual([]);
    await changeSettings(engine, crawl.crawl, { proxy: [fresh.url] });
    await resumeCrawl(engine, crawl.crawl);
    expect(await (await crawl.finish()).status()).toMatchObject({ reason: null, counts: { done: 2 }, deadProxies: [] });
  });
});

describeEngine('a single proxy', 'any', (engine) => {
  test('is waited for when it dies in the middle of a crawl', async () => {
    const proxy = await serveProxy();
    const site = await serveSite({
      '/': page('in', '/a', '/b'),
      '/a': (response, request, visit) => (visit === 1 ? proxy.set('refuses') : page('a')(response, request, visit)),
      '/b': page('b'),
    });
    const crawl = await engine.start(site.seed, { proxy: [proxy.url], retries: 0 });
    await expect.poll(async () => (await crawl.status()).deadProxies).toHaveLength(1);
    await proxy.set(null);
    const status = await (await crawl.finish()).status();
    expect(status).toMatchObject({ state: 'finished', counts: { done: 3 }, setAside: [], deadProxies: [] });
  });
});
