import { changeSettings, resumeCrawl, startRecrawl } from '@crawlfleet/client';
import { expect, test } from 'vitest';
import { describeEngine } from './support/engine.ts';
import { inTurn, markup, page, reply, serveSite, type Route } from './support/site.ts';

describeEngine('limits in a recrawl', 'any', (engine) => {
  test('--max-storage pauses it although --max-pages is spent', async () => {
    const site = await serveSite({ '/': page('home', '/a', '/b'), '*': page('in') });
    const crawl = await engine.crawl(site.seed, { maxPages: 2 });
    await startRecrawl(engine, crawl.crawl, { maxStorage: (await crawl.status()).storedBytes });
    expect(await (await crawl.finish()).status()).toMatchObject({ state: 'paused', reason: 'maxStorage' });
    expect(site.paths()).toEqual(['/', '/a']);
    await changeSettings(engine, crawl.crawl, { maxStorage: null });
    await resumeCrawl(engine, crawl.crawl);
    expect(await (await crawl.finish()).status()).toMatchObject({ reason: 'maxPages', changes: { unchanged: 2 } });
  });

  test('a revisit gets its last retry although --max-pages is spent', async () => {
    const site = await serveSite({ '/': inTurn(page('old', '/a'), reply(500), page('new')) });
    const crawl = await engine.crawl(site.seed, { maxPages: 1, retries: 1 });
    await startRecrawl(engine, crawl.crawl);
    expect(await (await crawl.finish()).outcomes(site.origin)).toEqual({ '/': 'new', '/a': 'queued' });
  });

  test('a page that was cut at --max-size is fetched whole under a larger one', async () => {
    const long: Route = (response, { headers }) =>
      headers['if-none-match']
        ? response.writeHead(304).end()
        : response.writeHead(200, { etag: '"1"' }).end(`${markup('long')}${' '.repeat(5000)}<a href=/end>end</a>`);
    const site = await serveSite({ '/': long, '/end': page('end') });
    const crawl = await engine.crawl(site.seed, { maxSize: 2000 });
    await startRecrawl(engine, crawl.crawl, { maxSize: 10_000 });
    expect(await (await crawl.finish()).rows()).toMatchObject([{ truncated: false }, { title: 'end' }]);
  });
});
