import { changeSettings, openReport, startRecrawl } from '@crawlfleet/client';
import { expect, test } from 'vitest';
import { describeEngine } from './support/engine.ts';
import { markup, page, redirect, reply, serveSite, text } from './support/site.ts';

const PATHS = Array.from({ length: 12 }, (_, number) => `/p${number}`);

/** One server under both names. The home page links to every page under each. */
async function serveTwins(differs: (path: string, isWww: boolean) => string | number | undefined = () => undefined) {
  const site = await serveSite({});
  const www = site.origin.replace('//', '//www.');
  const links = {
    '/': [...PATHS, '/way', ...PATHS.map((path) => www + path)],
    '/way': ['/deep', '/on'],
    '/on': [],
  };
  site.routes['*'] = (response, request, visit) => {
    const path = request.url!;
    const other = differs(path, request.headers.host!.startsWith('www.'));
    const body = markup(`Page ${path}`, ...(links[path] ?? ['/'])) + (other ?? '');
    return (typeof other === 'number' ? reply(other) : text(body))(response, request, visit);
  };
  const asked = () =>
    site.requests
      .filter(({ path, headers }) => path !== '/robots.txt' && headers.host!.startsWith('www.'))
      .map(({ path }) => path);
  return { ...site, www, links, asked };
}

describeEngine('aliases', 'both', (engine) => {
  async function report(crawl, kind) {
    const urls: string[] = [];
    for await (const rows of (await openReport({ ...engine, crawl: await crawl.current() }, kind)).rows)
      urls.push(...rows.map(({ url }) => url));
    return urls;
  }

  test('a site under two names is crawled once, beside three samples, until --keep-aliases', async () => {
    const site = await serveTwins();
    const crawl = await engine.crawl(site.seed);
    expect(site.asked().sort()).toEqual(['/p0', '/p11', '/p6']);
    expect((await crawl.status()).leftOut).toEqual({ alias: 10 });
    expect([await report(crawl, 'broken'), await report(crawl, 'orphans')]).toEqual([[], []]);

    await changeSettings(engine, await crawl.current(), { exclude: ['nothing'] });
    await crawl.finish();
    expect(site.asked()).toHaveLength(3);
    await changeSettings(engine, await crawl.current(), { keepAliases: true });
    await crawl.finish();
    expect(site.asked()).toEqual(expect.arrayContaining([...PATHS, '/', '/deep']));
    expect((await crawl.status()).leftOut).toEqual({});
  });

  test('a site that redirects to its other name loses nothing', async () => {
    const site = await serveSite({});
    const www = site.origin.replace('//', '//www.');
    const pages = { '/': page('Home', `${site.origin}/a`, '/a', '/b'), '/b': page('B', '/c'), '/c': page('C', '/d') };
    site.routes['*'] = (response, request, visit) =>
      (request.headers.host!.startsWith('www.') ? (pages[request.url!] ?? page('Leaf')) : redirect(www + request.url))(
        response,
        request,
        visit,
      );
    const crawl = await engine.crawl(site.seed);
    expect(await crawl.status()).toMatchObject({ counts: { done: 5, redirected: 2 }, leftOut: {} });
  });

  test('links to reply and to share lead to the article', async () => {
    const site = await serveSite({ '*': page('', '/a?replytocom=7', '/a?share=email', '/a?share=k3j9') });
    await engine.crawl(site.seed);
    expect(site.paths().sort()).toEqual(['/', '/a', '/a?share=k3j9']);
  });

  test('two sites lose nothing', async () => {
    const site = await serveTwins((_, isWww) => (isWww ? 'Another site' : undefined));
    const crawl = await engine.crawl(site.seed);
    expect(site.asked().sort()).toEqual([...PATHS, '/', '/way', '/deep', '/on'].sort());
    expect((await crawl.status()).leftOut).toEqual({});
  });

  test('a URL whose twin fails is fetched itself, and so is a seed', async () => {
    const site = await serveTwins((path, isWww) => (path === '/p4' && !isWww ? 404 : undefined));
    const crawl = await engine.crawl([site.seed, `${site.www}/p2`]);
    expect(site.asked()).toEqual(expect.arrayContaining(['/p2', '/p4']));
    expect((await crawl.status()).leftOut.alias).toBeGreaterThan(0);
  });

  test('a link to an alias gives its twin its depth', async () => {
    const site = await serveTwins();
    Object.assign(site.links, { '/deep': ['/deeper'], '/deeper': ['/deepest'], '/way': ['/deep'] });
    const crawl = await engine.crawl(site.seed, { maxDepth: 3 });
    expect(site.paths()).not.toContain('/deepest');
    site.links['/'].push(`${site.www}/deep`);
    await startRecrawl(engine, await crawl.current());
    await crawl.finish();
    expect(site.paths()).toContain('/deepest');
    expect(site.asked()).not.toContain('/deep');
  });

  test('a recrawl sees the two part', async () => {
    let hasParted = false;
    const site = await serveTwins((_, isWww) => (hasParted && isWww ? 'Another site' : undefined));
    const crawl = await engine.crawl(site.seed);
    hasParted = true;
    await startRecrawl(engine, await crawl.current());
    await crawl.finish();
    expect(site.asked()).toEqual(expect.arrayContaining(PATHS));
  });
});
