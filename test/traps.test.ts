import { addSeeds, parseSeeds } from '@crawlfleet/client';
import { expect, test } from 'vitest';
import { describeEngine } from './support/engine.ts';
import { markup, page, redirect, serveSite } from './support/site.ts';

const numberIn = (path: string | undefined) => Number(/\d+/.exec(path!)?.[0] ?? 0);
const ads = (first: number, count: number) => Array.from({ length: count }, (_, index) => `/ad/${first + index}`);

describeEngine('traps and wasted requests', 'any', (engine) => {
  test('blocks what only a trap links to, until an ordinary page does too', async () => {
    const site = await serveSite({
      '/': page('home', ...ads(1, 200)),
      '/more': page('more', '/ad/1050'),
      '*': (response, { url }) => {
        const number = numberIn(url);
        const related = number === 200 ? ['/ad/900'] : [];
        response.end(number <= 70 ? markup('Expired', `/ad/${number + 1000}`) : markup(`Ad ${number}`, ...related));
      },
    });
    const crawl = await engine.crawl(site.seed);
    const states = async (...paths: string[]) => {
      const rows = await crawl.rows();
      return paths.map((path) => rows.find(({ url }) => url === site.origin + path)?.state);
    };
    expect(new Set(await states(...ads(1, 200), '/ad/900'))).toEqual(new Set(['done']));
    expect(await states('/ad/1050', '/ad/1051', '/ad/1052')).toEqual(['blocked', 'blocked', 'blocked']);

    await addSeeds(engine, crawl.crawl, parseSeeds(engine.access, [`${site.origin}/ad/1052`]));
    await crawl.finish();
    expect(await states('/ad/1052')).toEqual(['done']);
    await addSeeds(engine, crawl.crawl, parseSeeds(engine.access, [`${site.origin}/more`]));
    await crawl.finish();
    expect(await states('/ad/1050', '/ad/1051')).toEqual(['done', 'blocked']);
  });

  test('ends a catch-all page with relative links', async () => {
    const site = await serveSite({ '*': page('Not found', 'news/', 'shop/', 'help/', 'about/team', '../jobs/all/') });
    const crawl = await engine.crawl(site.seed, { maxPages: 400 });
    expect((await crawl.status()).traps).toMatchObject([{ pattern: expect.stringContaining('/**') }]);
    expect(site.requests.length).toBeLessThan(150);
  });

  /** Five filters in the order of clicking make 326 URLs. */
  const filtered = (titleOf: (chosen: string[]) => string) =>
    serveSite({
      '*': (response, { url }) => {
        const chosen = url!.split('/').filter(Boolean);
        const others = ['red', 'oak', 'big', 'new', 'dry'].filter((tag) => !chosen.includes(tag));
        response.end(markup(titleOf(chosen), ...others.map((tag) => `/${[...chosen, tag].join('/')}`)));
      },
    });

  test('gets each set of filters, and not each order of them', async () => {
    const site = await filtered((chosen) => `List ${chosen.toSorted().join()}`);
    const crawl = await engine.crawl(site.seed);
    const done = (await crawl.rows()).filter(({ state }) => state === 'done');
    expect(new Set(done.map(({ title }) => title)).size).toBe(32);
    expect(done.length).toBeLessThan(200);
    expect((await crawl.status()).traps).toMatchObject([{ pattern: expect.stringContaining('another order') }]);
  });

  test('gets every order where each is a page of its own', async () => {
    const site = await filtered((chosen) => `Route ${chosen.join()}`);
    await engine.crawl(site.seed);
    expect(site.paths()).toHaveLength(326);
  });

  test('drops tracking parameters unless told to keep them, or a server insists', async () => {
    const site = await serveSite({
      '/': page('home', '/a?utm_source=x&part=2', '/a?part=2&fbclid=1', '/moved', '/strict'),
      '/moved': redirect('/a?part=2&gclid=1'),
      '/strict': redirect('/strict?utm_source=own'),
      '*': page('in'),
    });
    await engine.crawl(`${site.seed}?utm_medium=mail`);
    expect(site.paths().sort()).toEqual(['/', '/a?part=2', '/moved', '/strict', '/strict?utm_source=own']);
    await engine.crawl(site.seed, { keepTrackingParams: true });
    expect(site.paths().filter((path) => /^\/a.*(?:utm|clid)/.test(path))).toHaveLength(3);
  });

  test('leaves out a return address that is escaped again', async () => {
    const next = (form: string, target: string) => `/${form}?next=${encodeURIComponent(target)}`;
    const site = await serveSite({
      '*': (response, { url }) => response.end(markup('Sign in', next('in', url!), next('join', url!))),
    });
    const crawl = await engine.crawl(site.seed, { maxPages: 50 });
    expect(await crawl.rows()).toHaveLength(7);
    expect(await crawl.why(site.origin + next('in', next('in', next('in', '/'))))).toMatchObject({
      code: 'repeating_query',
    });
  });

  test('drops session IDs from links, unless told to keep them, and never from a redirect', async () => {
    let visits = 0;
    const site = await serveSite({
      '/strict': (response) => response.writeHead(302, { location: '/strict;jsessionid=A' }).end(),
      '*': (response) => response.end(markup('page', `/a?PHPSESSID=${++visits}`, `/strict;jsessionid=${visits}`)),
    });
    const crawl = await engine.crawl(site.seed, { maxPages: 20 });
    const outcomes = await crawl.outcomes(site.origin);
    expect(Object.keys(outcomes).sort()).toEqual(['/', '/a', '/strict', '/strict;jsessionid=A']);
    expect(await crawl.why(`${site.origin}/a?PHPSESSID=1`)).toMatchObject({ verdict: 'fetched' });
    const kept = await engine.crawl(site.seed, { maxPages: 2, keepSessionIds: true });
    expect((await kept.rows()).some(({ url }) => url.includes('PHPSESSID'))).toBe(true);
  });
});
