import { gzipSync } from 'node:zlib';
import { unbanHost } from '@crawlfleet/client';
import { expect, test } from 'vitest';
import { describeEngine } from './support/engine.ts';
import { markup, page, serveSite, text } from './support/site.ts';

const numberIn = (path: string | undefined) => Number(/\d+/.exec(path!)?.[0] ?? 0);

describeEngine('finding pages', 'any', (engine) => {
  test('reads sitemaps in every form, and feeds, within the scope and only when asked', async () => {
    const other = await serveSite({ '*': page('other') });
    const site = await serveSite({ '*': page('found') });
    const list = (root: string, item: string, ...urls: string[]) =>
      `<${root}>${urls.map((url) => `<${item}><loc>${new URL(url, site.seed).href}</loc></${item}>`).join('')}</${root}>`;
    Object.assign(site.routes, {
      '/robots.txt': text(`Sitemap: ${site.origin}/index.xml`),
      '/': text('<title>home</title><link rel=alternate type=application/rss+xml href=/feed>'),
      '/index.xml': text(list('sitemapindex', 'sitemap', '/a.xml.gz', '/b.txt', '/index.xml'), 'text/xml'),
      '/a.xml.gz': text(gzipSync(list('urlset', 'url', '/from-gzip', other.seed)), 'application/octet-stream'),
      '/b.txt': text(`${site.origin}/from-text\n`, 'text/plain'),
      '/sitemap.xml': text(list('urlset', 'url', '/from-usual'), 'application/xml'),
      '/feed': text(
        `<rss><channel><item><link>${site.origin}/from-feed</link></item></channel></rss>`,
        'application/rss+xml',
      ),
    });
    expect(await (await engine.crawl(site.seed)).outcomes(site.origin)).toEqual({ '/': 'home' });
    const outcomes = await (await engine.crawl(site.seed, { sitemaps: true })).outcomes(site.origin);
    expect(
      Object.keys(outcomes)
        .filter((path) => outcomes[path] === 'found')
        .sort(),
    ).toEqual(['/from-feed', '/from-gzip', '/from-text', '/from-usual']);
    expect(other.requests).toEqual([]);
  });

  test('spends a budget on the page that many link to', async () => {
    const site = await serveSite({
      '/': page('home', ...Array.from({ length: 100 }, (_, index) => `/leaf/${index}`)),
      '/hub': page('hub'),
      '*': (response, { url }) => response.end(markup(url!, '/hub')),
    });
    const hubUnder = async (order: 'breadth' | 'importance') =>
      (await (await engine.crawl(site.seed, { order, maxPages: 30 })).outcomes(site.origin))['/hub'];
    expect([await hubUnder('breadth'), await hubUnder('importance')]).toEqual(['queued', 'hub']);
  });

  test('stops an empty calendar until the trap is lifted, and never cuts an archive', async () => {
    const site = await serveSite({
      '/': page('home', '/calendar?day=1', '/post/1'),
      '*': (response, { url }) => {
        const number = numberIn(url);
        const links = [1, 2, 3, 4]
          .map((step) => number + step)
          .filter((next) => next <= 300)
          .map((next) => url!.replace(/\d+/, String(next)));
        response.end(
          url!.startsWith('/post')
            ? markup(`Post ${number}`, ...links)
            : `${markup('Events', ...links)}<p>Nothing is planned.`,
        );
      },
    });
    const crawl = await engine.crawl(site.seed);
    const count = (start: string) => site.paths().filter((path) => path.startsWith(start)).length;
    expect((await crawl.status()).traps).toMatchObject([{ pattern: expect.stringContaining('/calendar?day=*') }]);
    expect(count('/post')).toBe(300);
    expect(count('/calendar')).toBeLessThan(150);
    expect(await crawl.why((await crawl.rows()).find(({ state }) => state === 'blocked')!.url)).toMatchObject({
      code: 'trap',
    });
    await unbanHost(engine, site.host, crawl.crawl);
    expect(await (await crawl.finish()).status()).toMatchObject({ traps: [], counts: { done: 601, blocked: 0 } });
  });
});
