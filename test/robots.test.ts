import { changeSettings, parseSeeds, startCrawl, startRecrawl } from '@crawlfleet/client';
import { expect, test } from 'vitest';
import { describeEngine } from './support/engine.ts';
import { markup, page, reply, serveSite, text } from './support/site.ts';

const CLOSED = text('User-agent: *\nDisallow: /\nCrawl-delay: 7200', 'text/plain');

describeEngine('robots rules', 'any', (engine) => {
  test('a no-break space in a legacy charset keeps its rule, and the same byte in a path stays', async () => {
    const rules = 'User-agent:\xa0*\n\xa0Disallow\xa0:\xa0/a\xa0\nDisallow:\xc2\xa0/b\xa0# old\nDisallow: /\x82\xa0';
    const site = await serveSite({
      '/robots.txt': text(Buffer.from(rules, 'latin1'), 'text/plain'),
      '/': page('home', '/a', '/b', '/%82%A0', '/%82%A2'),
    });
    await engine.crawl(site.seed);
    expect(site.paths()).toEqual(['/', '/%82%A2']);
  });

  test('--ignore-robots opens one host of a blocked crawl, until it is taken back', async () => {
    const other = await serveSite({ '/robots.txt': CLOSED });
    const home = text(markup('home', '/a', other.seed), 'text/html', { 'x-robots-tag': 'none' });
    const site = await serveSite({ '/robots.txt': CLOSED, '/': home, '/a': page('a') });
    const crawl = await engine.crawl(site.seed, { scope: 'all' });
    await changeSettings(engine, crawl.crawl, { ignoreRobots: [site.host] });
    const outcomes = await (await crawl.finish()).outcomes(site.origin);
    expect(outcomes).toEqual({ '/': 'home', '/a': 'a', [other.seed]: 'robots_disallowed' });
    await startRecrawl(engine, crawl.crawl, { ignoreRobots: [] });
    await crawl.finish();
    expect(site.paths()).toEqual(['/', '/a']);
  });

  test('an ignored robots.txt that fails blocks nothing', async () => {
    const site = await serveSite({ '/robots.txt': reply(500), '/': page('home') });
    const crawl = await engine.crawl(site.seed, { ignoreRobots: [site.host] });
    expect(await crawl.outcomes(site.origin)).toEqual({ '/': 'home' });
  });

  test("it takes only a seed's host, and over the API only where that is allowed", async () => {
    const site = await serveSite({ '/': page('home') });
    const start = (context: object, host: string) =>
      startCrawl(
        { ...engine, ...context },
        { name: 'staging', seeds: parseSeeds('local', [site.seed]), settings: { ignoreRobots: [host] } },
      );
    await expect(start({}, 'other.localhost')).rejects.toMatchObject({ code: 'not_a_seed_host' });
    await expect(start({ access: 'private' }, site.host)).rejects.toMatchObject({ code: 'not_allowed' });
    const { settings } = await start({ access: 'private', allowIgnoreRobots: true }, site.host);
    expect(settings.ignoreRobots).toEqual([site.host]);
  });
});
