import { retryUrls } from '@crawlfleet/client';
import { expect, test } from 'vitest';
import { describeEngine } from './support/engine.ts';
import { ADDRESS, inTurn, page, redirect, reply, serveSite, text, type Route } from './support/site.ts';
import { serveWeb } from './support/web.ts';

const gapsOf = (requests: { at: number }[]) => requests.slice(1).map(({ at }, index) => at - requests[index].at);
const hangUp: Route = (_response, request) => request.socket.destroy();

describeEngine('a fetcher', 'any', (engine) => {
  test('obeys robots.txt behind a redirect, with its Crawl-delay, and names the line', async () => {
    const rules =
      'User-agent: *\nDisallow: /\n\nUser-agent: CrawlFleet\nCrawl-delay: 0.2\nDisallow: /private\nAllow: /private/open';
    const site = await serveSite({
      '/robots.txt': redirect('/rules'),
      '/rules': text(rules),
      '/': page('', '/private/x', '/private/open', '/a'),
      '*': page('in'),
    });
    const crawl = await engine.crawl(site.seed, { connectionsPerHost: 8 });
    expect(site.paths()).toEqual(['/rules', '/', '/private/open', '/a']);
    expect(Math.min(...gapsOf(site.requests.slice(1)))).toBeGreaterThanOrEqual(200);
    expect(await crawl.why(`${site.origin}/private/x`)).toMatchObject({
      verdict: 'blocked',
      sentence: expect.stringMatching(/Line 6 .*Disallow: \/private$/),
    });
  });

  test('asks for nothing while robots.txt is unreachable', async () => {
    const broken = await serveSite({ '/robots.txt': reply(500), '*': page('in') });
    const mended = await serveSite({ '/robots.txt': inTurn(reply(500), reply(404)), '*': page('in') });
    const crawl = await engine.crawl([broken.seed, mended.seed], { retries: 1 });
    expect(await crawl.outcomes('none')).toEqual({ [broken.seed]: 'robots_unreachable', [mended.seed]: 'in' });
    expect([broken.requests.length, broken.paths()]).toEqual([2, []]);
  });

  test('uses no more connections than it may', async () => {
    const web = await serveWeb({ hosts: 2, pages: 60, latency: 30, links: 20 });
    await engine.crawl(web.seeds, { connectionsPerHost: 3 });
    expect(web.mostOpen).toBe(3);
  });

  test('slows the whole host after a 429 or 503, and gives up on one that asks for too long', async () => {
    const [told, untold, closed] = await Promise.all(
      [reply(429, { 'retry-after': '2' }), reply(503), reply(503, { 'retry-after': '86400' })].map((refusal) =>
        serveSite({ '/': page('', '/a', '/b'), '/a': inTurn(refusal, page('a')), '/b': page('b') }),
      ),
    );
    const crawl = await engine.crawl([told.seed, untold.seed, closed.seed]);
    expect(gapsOf(told.requests)[2]).toBeGreaterThanOrEqual(2000);
    expect(gapsOf(untold.requests)[2]).toBeGreaterThanOrEqual(1000);
    expect(await crawl.outcomes(told.origin)).toMatchObject({ '/a': 'a', '/b': 'b' });
    expect(await crawl.outcomes(closed.origin)).toMatchObject({ '/a': 'http_503', '/b': 'host_closed' });
    expect(closed.paths()).toEqual(['/', '/a']);

    await retryUrls(engine, crawl.crawl);
    await crawl.finish();
    expect(closed.paths()).toEqual(['/', '/a']);
    await retryUrls(engine, crawl.crawl, { host: new URL(closed.seed).hostname });
    expect(await (await crawl.finish()).outcomes(closed.origin)).toMatchObject({ '/a': 'a', '/b': 'b' });
  });

  test('reads a mended robots.txt again for a retry', async () => {
    const site = await serveSite({
      '/robots.txt': inTurn(text('User-agent: *\nDisallow: /'), reply(404)),
      '/': page('in'),
    });
    const crawl = await engine.crawl(site.seed);
    await retryUrls(engine, crawl.crawl, { code: 'robots_disallowed' });
    expect(await (await crawl.finish()).outcomes(site.origin)).toEqual({ '/': 'in' });
  });

  test('repeats a request whose idle connection was closed, without spending an attempt', async () => {
    const site = await serveSite({ '/': inTurn(hangUp, page('home')) });
    const crawl = await engine.crawl(site.seed, { retries: 0, delay: 100 });
    expect(await crawl.rows()).toMatchObject([{ title: 'home', attempts: 1 }]);
    expect(Math.min(...gapsOf(site.requests))).toBeGreaterThanOrEqual(100);
  });

  test('reaches a private address only as a typed seed or in an allowed range', async () => {
    const [hidden, allowed] = [await serveSite({ '*': page('hidden') }), await serveSite({ '*': page('allowed') })];
    const asNumber = ADDRESS.split('.').reduce((sum, part) => 256 * sum + Number(part), 0);
    const spellings = [`${asNumber}`, `[::ffff:${ADDRESS}]`].map(
      (host, index) => `http://${host}:${hidden.port}/${index}`,
    );
    const viaRobots = await serveSite({ '/robots.txt': redirect(hidden.seed), '*': page('in') });
    const site = await serveSite({
      '/': page('seed', ...spellings, '/away'),
      '/away': redirect(`${hidden.origin}/2`),
      '/other': page('seed', allowed.seed),
    });
    const guarded = { scope: 'all', allowPrivate: false } as const;
    const outside = await engine.crawl([site.seed, viaRobots.seed], { ...guarded, allowAddress: ['127.0.0.2/32'] });
    expect(await outside.status()).toMatchObject({ counts: { done: 1 }, errors: { private_address: 4 } });
    const inside = await engine.crawl(`${site.origin}/other`, { ...guarded, allowAddress: [`${ADDRESS}/32`] });
    expect(await inside.outcomes(site.origin)).toEqual({ '/other': 'seed', [allowed.seed]: 'allowed' });
    const untyped = await engine.crawl(hidden.seed, { allowPrivate: false }, false);
    expect(await untyped.outcomes(hidden.origin)).toEqual({ '/': 'private_address' });
    expect(hidden.requests).toEqual([]);
  });

  test("sends --header and --cookie to the seeds' hosts alone, and shows them nowhere", async () => {
    const other = await serveSite({ '*': page('other') });
    const site = await serveSite({ '/': page('', other.seed, '/away'), '/away': redirect(`${other.origin}/landing`) });
    const crawl = await engine.crawl(site.seed, {
      scope: 'all',
      header: ['X-Key: s3cret'],
      cookie: ['id=s3cret'],
      contact: 'https://example.org/bot',
    });
    expect(site.requests.at(-1)!.headers).toMatchObject({
      'x-key': 's3cret',
      cookie: 'id=s3cret',
      'user-agent': expect.stringMatching(/^crawlfleet\/.*example.org\/bot/),
    });
    expect(other.paths()).toHaveLength(2);
    expect(JSON.stringify([other.requests, await crawl.status(), await crawl.rows()])).not.toContain('s3cret');
  });

  test("keeps --header and --cookie from other ports of a seed's host, unless a seed is there too", async () => {
    const other = await serveSite({ '*': page('other') });
    const seeded = await serveSite({ '*': page('seeded') }, { host: other.host });
    const routes = { '/robots.txt': redirect(`${other.origin}/rules`), '/': page('', other.seed) };
    const site = await serveSite(routes, { host: other.host });
    await engine.crawl([site.seed, seeded.seed], { header: ['X-Key: s3cret'], cookie: ['id=s3cret'] });
    expect(other.paths()).toEqual(['/rules', '/']);
    expect(JSON.stringify(other.requests)).not.toContain('s3cret');
    for (const { headers } of [...site.requests, ...seeded.requests]) expect(headers['x-key']).toBe('s3cret');
  });

  test('skips types that are not accepted, and cuts a body at --max-size', async () => {
    const site = await serveSite({
      '/': page('', '/a.pdf', '/big'),
      '/a.pdf': text('%PDF', 'application/pdf'),
      '/big': text(`<title>big</title>${'x'.repeat(5000)}`),
    });
    const [, pdf, big] = await (await engine.crawl(site.seed, { maxSize: 1000 })).rows();
    expect([pdf, big]).toMatchObject([
      { state: 'skipped', contentType: 'application/pdf' },
      { title: 'big', truncated: true, bytes: 1000 },
    ]);
    expect((await (await engine.crawl(site.seed, { accept: ['*/*'] })).rows())[1]).toMatchObject({
      state: 'done',
      bytes: 4,
    });
  });
});

describeEngine('a fetcher whose servers have all shut down', 'any', (engine) => {
  test('fails a dead seed and goes on with the next crawl', async () => {
    const sites = await Promise.all([1, 2, 3].map(() => serveSite({ '*': page('in') })));
    await engine.crawl(sites.map(({ seed }) => seed));
    for (const site of sites) site.close();
    const dead = await engine.crawl(`http://dead.localhost:${sites[0].port}/`, { retries: 0 });
    expect(await dead.rows()).toMatchObject([{ error: expect.stringContaining('connection_refused') }]);
    const live = await serveSite({ '*': page('in') });
    expect(await (await engine.crawl(live.seed)).outcomes(live.origin)).toEqual({ '/': 'in' });
  });
});

describeEngine("a redirect's Retry-After", 'both', (engine) => {
  test('holds its target back, on whichever host, and no other URL', async () => {
    const wait = { 'retry-after': '1' };
    const other = await serveSite({ '*': page('in') });
    const site = await serveSite({
      '/': page('in', '/near', '/far', '/next'),
      '/near': redirect('/target', wait),
      '/far': redirect(`${other.origin}/target`, wait),
      '/next': page('in', '/last'),
      '*': page('in'),
    });
    await engine.crawl([site.seed, other.seed]);
    const at = ({ requests }, path) => requests.find((request) => request.path === path).at;
    // The database's clock and this one may round differently.
    expect(at(site, '/target') - at(site, '/near')).toBeGreaterThan(990);
    expect(at(other, '/target') - at(site, '/far')).toBeGreaterThan(990);
    expect(site.paths().at(-1)).toBe('/target');
  });
});
