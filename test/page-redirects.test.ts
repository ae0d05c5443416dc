import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { describeEngine } from './support/engine.ts';
import { markup, page, redirect, serveSite, text } from './support/site.ts';

const refreshTo = (url: string, rest = '') => text(`<meta http-equiv=refresh content="0; url=${url}">${rest}`);
const scriptTo = (url: string) => text(`<script>location.replace('${url}')</script>`);
const sitemap = (url: string) => text(`<urlset><url><loc>${url}</loc></url></urlset>`, 'text/xml');

describeEngine('what a page leads to', 'any', (engine) => {
  test("a seed's refresh widens the scope to its target, and no other link or refresh does", async () => {
    const outside = await serveSite({ '*': page('outside') });
    const target = await serveSite({ '/': page('home', '/a'), '/a': refreshTo(outside.seed, markup('a')) });
    const old = await serveSite({
      '/': refreshTo(target.seed, markup('old', outside.seed, '/kept')),
      '*': page('kept'),
    });
    const crawl = await engine.crawl(old.seed);
    expect((await crawl.rows()).map(({ title, state, depth, location }) => [title, state, depth, location])).toEqual(
      expect.arrayContaining([
        ['old', 'redirected', 0, target.seed],
        ['home', 'done', 0, null],
        ['kept', 'done', 1, null],
        ['a', 'done', 1, null],
      ]),
    );
    expect(outside.requests).toEqual([]);
  });

  test('scripts redirect at the same depth, and their loops and endless chains fail', async () => {
    const site = await serveSite({
      '/': page('home', '/old', '/ping', '/0'),
      '/old': scriptTo('/new'),
      '/new': text(gzipSync(markup('new')), 'text/html', { 'transfer-encoding': 'gzip, chunked' }),
      '/ping': scriptTo('/pong'),
      '/pong': redirect('/ping'),
      '*': (response, request, visit) => scriptTo(`/${Number(request.url!.slice(1)) + 1}`)(response, request, visit),
    });
    const outcomes = await (await engine.crawl(site.seed, { maxDepth: 1 })).outcomes(site.origin);
    expect(outcomes).toMatchObject({
      '/old': 'redirected',
      '/new': 'new',
      '/ping': 'redirect_loop',
      '/20': 'too_many_redirects',
    });
    expect(site.paths()).not.toContain('/21');
  });

  test("finds sitemaps in the seed's folder and by rel=sitemap, and a wrong guess is no failure", async () => {
    const site = await serveSite({
      '/docs/': text('<title>home</title><link rel=sitemap href=/map><link rel=sitemap href=/lost>'),
      '/docs/sitemap.xml': sitemap('/docs/a'),
      '/map': sitemap('/docs/b'),
      '/docs/a': page('a'),
      '/docs/b': page('b'),
    });
    const crawl = await engine.crawl(`${site.origin}/docs/`, { sitemaps: true });
    expect(await crawl.outcomes(site.origin)).toMatchObject({ '/docs/a': 'a', '/docs/b': 'b', '/lost': 'http_404' });
    expect((await crawl.why(`${site.origin}/sitemap.xml`)).row).toMatchObject({
      state: 'skipped',
      status: 404,
      referrer: null,
      error: null,
    });
    expect(await crawl.status()).toMatchObject({ absentSitemaps: 1, counts: { failed: 1 } });
  });

  test('a link to an absent /sitemap.xml is broken', async () => {
    const site = await serveSite({ '/': page('home', '/sitemap.xml') });
    const crawl = await engine.crawl(site.seed, { sitemaps: true });
    expect((await crawl.why(`${site.origin}/sitemap.xml`)).row).toMatchObject({ state: 'failed', referrer: site.seed });
  });
});
