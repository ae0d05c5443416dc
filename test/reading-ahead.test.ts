import { expect, test } from 'vitest';
import { describeEngine } from './support/engine.ts';
import { inTurn, markup, page, redirect, reply, serveSite, type Route } from './support/site.ts';

const range = (count: number) => Array.from({ length: count }, (_, index) => index);
const chain = (length: number, ...others: string[]): Record<string, Route> =>
  Object.fromEntries(range(length).map((n) => [`/${n}`, page(`Page ${n}`, `/${(n + 1) % length}`, ...others)]));

describeEngine('following links within a lease', 'both', (engine) => {
  const segmentsOf = async ({ id }: { id: number }) =>
    (await engine.database.query('SELECT id FROM segments WHERE crawl_id = $1', [id])).length;

  test('stores a chain in a few segments, with each depth and referrer', async () => {
    const site = await serveSite(chain(120, '/0', 'http://elsewhere.localhost/'));
    const crawl = await engine.crawl(`${site.origin}/0`);
    expect(site.paths()).toEqual(range(120).map((n) => `/${n}`));
    expect((await crawl.rows()).map(({ title, depth, referrer }) => [title, depth, referrer])).toEqual(
      range(120).map((n) => [`Page ${n}`, n, n === 0 ? null : `${site.origin}/${n - 1}`]),
    );
    expect(await segmentsOf(crawl.crawl)).toBeLessThan(60);
  });

  test.each([
    [{ maxPages: 17 }, 17],
    [{ maxPagesPerHost: 9 }, 9],
    [{ maxDepth: 11 }, 12],
    [{ exclude: ['/14$'] }, 14],
  ])('asks for nothing past %o', async (settings, pages) => {
    const site = await serveSite(chain(40));
    await engine.crawl(`${site.origin}/0`, settings);
    expect(site.paths()).toEqual(range(pages).map((n) => `/${n}`));
  });

  test('retries, redirects and obeys robots.txt on the way', async () => {
    const site = await serveSite({
      ...chain(3),
      '/robots.txt': reply(200, {}, 'User-agent: *\nDisallow: /private'),
      '/2': page('Fork', '/flaky', '/private', '/missing', '/moved'),
      '/flaky': inTurn(reply(500), page('Flaky', '/end')),
      '/moved': redirect('/target'),
      '/target': page('Target', '/1'),
      '/end': page('End'),
    });
    const crawl = await engine.crawl(`${site.origin}/0`);
    expect(await crawl.outcomes(site.origin)).toMatchObject({
      '/flaky': 'Flaky',
      '/private': 'robots_disallowed',
      '/missing': 'http_404',
      '/moved': 'redirected',
      '/target': 'Target',
      '/end': 'End',
    });
    expect(site.paths().join(' ')).toBe(`/0 /1 /2 /flaky /missing /moved /target /flaky /end`);
    expect((await crawl.rows()).find(({ title }) => title === 'Flaky')?.attempts).toBe(2);
  });

  test('fetches a page once if another host names it meanwhile', async () => {
    const [site, other] = [await serveSite(chain(8)), await serveSite({})];
    let reached = () => {};
    const hasReached = new Promise<void>((resolve) => (reached = resolve));
    other.routes['/'] = (response) => hasReached.then(() => response.end(markup('Other', `${site.origin}/5`)));
    site.routes['/6'] = async (response) => {
      reached();
      await expect.poll(async () => (await crawl.rows()).some(({ title }) => title === 'Other')).toBe(true);
      response.end(markup('Page 6', '/7'));
    };
    const crawl = await engine.start([`${site.origin}/0`, other.seed]);
    await crawl.finish();
    expect(site.paths()).toEqual(range(8).map((n) => `/${n}`));
    const rows = (await crawl.rows()).filter(({ url }) => url.startsWith(site.origin));
    expect(Object.fromEntries(rows.map(({ title, depth }) => [title, depth]))).toMatchObject({
      'Page 4': 4,
      'Page 5': 1,
      'Page 7': 3,
    });
  });

  test('loses no page when it is killed between two links', async () => {
    const site = await serveSite(chain(12));
    site.routes['/6'] = inTurn(() => engine.killAndRestart(), page('Page 6', '/7'));
    const crawl = await engine.start(`${site.origin}/0`);
    await expect.poll(async () => (await crawl.current()).state).toBe('finished');
    expect((await crawl.rows()).map(({ title }) => title)).toEqual(range(12).map((n) => `Page ${n}`));
    // The first batch after the kill reads nothing ahead, in case a page was to blame.
    expect(await segmentsOf(crawl.crawl)).toBeGreaterThan(1);
  });
});
