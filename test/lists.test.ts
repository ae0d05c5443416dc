import { expect, test } from 'vitest';
import { allBans, allHosts, banHost, crawlPages, hostDetail, liftBan, liftTrap } from '@crawlfleet/client';
import { listPages } from '@crawlfleet/queries';
import { describeEngine } from './support/engine.ts';
import { markup, page, reply, serveSite, text } from './support/site.ts';

async function all<Item, Cursor>(read: (after?: Cursor) => Promise<{ results: Item[]; next: Cursor | null }>) {
  const items: Item[] = [];
  for (let after: Cursor | null | undefined; after !== null;) {
    const { results, next } = await read(after);
    items.push(...results);
    after = next;
  }
  return items;
}

describeEngine('lists', 'both', (engine) => {
  test('filters and pages the rows, and describes their host', async () => {
    const robots = 'User-agent: *\nDisallow: /secret';
    const site = await serveSite({
      '/robots.txt': text(robots, 'text/plain'),
      '/': page('home', '/gone', '/secret', '/图书', '/late'),
      '/gone': reply(404),
      '*': page('other'),
    });
    const { crawl } = await engine.crawl(site.seed, { maxPages: 2 });
    const paths = async (filter: object) =>
      (await all((after?: number) => crawlPages(engine, crawl, { ...filter, after, limit: 1 }))).map(({ url }) =>
        decodeURI(url.replace(site.origin, '')),
      );
    expect(await paths({ state: '', host: '' })).toEqual(['/', '/gone', '/secret', '/图书', '/late']);
    expect(await paths({ state: 'done' })).toEqual(['/', '/图书']);
    expect(await paths({ state: 'done', contains: '图' })).toEqual(['/图书']);
    expect(await paths({ state: 'queued,failed' })).toEqual(['/gone', '/late']);
    expect(await paths({ state: 'blocked', host: `http://${site.host}/` })).toEqual(['/secret']);
    expect(await paths({ code: 'http_404' })).toEqual(['/gone']);
    expect(await paths({ code: 'http_404', host: 'other.localhost' })).toEqual([]);
    await expect(paths({ state: 'broken' })).rejects.toMatchObject({ field: 'state' });
    expect(await hostDetail(engine, crawl, site.host)).toMatchObject({
      state: 'stopped',
      waitMs: null,
      origins: [{ robots }],
      queue: [{ url: `${site.origin}/late` }],
      errors: { results: [{ state: 'failed' }, { state: 'blocked' }], next: null },
    });
  });

  test('goes on from where a search ran out of time, and lists every host once in each order', async () => {
    const site = await serveSite({ '/': page('home') });
    const { crawl } = await engine.crawl(site.seed);
    await engine.database.query('UPDATE crawls SET last_url_id = 2500 WHERE id = $1', [crawl.id]);
    const search = (after: number) =>
      listPages(engine.database, crawl.id, { contains: 'none' }, { after, limit: 5, searchMs: 0 });
    expect([await search(0), await search(2000)]).toEqual([
      { results: [], next: 1000 },
      { results: [], next: null },
    ]);

    await engine.database.query(
      `INSERT INTO queues (host, crawl_id, domain, size, free_urls, pages, seeded, trusted)
       SELECT 'h' || n || '.localhost', $1, 'localhost', n % 3, 0, n % 7, false, false FROM generate_series(1, 1200) n`,
      [crawl.id],
    );
    await banHost(engine, 'h999.localhost', crawl);
    const counting = { contains: 'h99', limit: 1, count: true };
    expect(await allHosts(engine, crawl, counting)).toMatchObject({ total: 11, isTotalExact: true });
    expect(await allHosts(engine, crawl, { ...counting, state: 'banned' })).toMatchObject({ total: 1 });
    expect(await allBans(engine, crawl, counting)).toMatchObject({ total: 1, isTotalExact: true });
    for (const order of ['name', 'queued', 'pages'] as const) {
      const hosts = await all((after?: string) => allHosts(engine, crawl, { order, after, limit: 500 }));
      expect([hosts.length, new Set(hosts.map(({ host }) => host)).size]).toEqual([1201, 1201]);
      const counts = hosts.map((host) => (order === 'name' ? 0 : host[order]));
      expect(counts).toEqual([...counts].sort((one, other) => other - one));
      const banned = await allHosts(engine, crawl, { order, state: 'banned', limit: 5 });
      expect(banned).toMatchObject({ results: [{ host: 'h999.localhost' }], next: null });
    }
  });

  test('lifts one trap, or one ban, and nothing else', async () => {
    const ads = Array.from({ length: 70 }, (_, index) => `/ad/${index + 1}`);
    const site = await serveSite({
      '/': page('home', ...ads),
      '*': (response, { url }) => response.end(markup('Expired', `/ad/${(Number(url!.slice(4)) % 1000) + 1000}`)),
    });
    const handle = await engine.crawl(site.seed);
    const { crawl } = handle;
    const { traps, errors } = await handle.status();
    await engine.database.query(
      `INSERT INTO traps (host, crawl_id, pattern_key, pattern, pages) VALUES ($1, $2, gen_random_uuid(), $3, 9)`,
      [site.host, crawl.id, 'other/*'],
    );
    await banHost(engine, site.host, crawl);
    await banHost(engine, site.host, null);
    expect(await liftTrap(engine, crawl, site.host, 'other/*')).toMatchObject({
      lifted: true,
      queued: 0,
      stillBanned: true,
    });
    const bans = await all((after?: string) => allBans(engine, crawl, { contains: site.host, after, limit: 1 }));
    expect(bans).toMatchObject([{ crawl: null }, { crawl: crawl.name }]);
    expect(await liftBan(engine, site.host, null)).toMatchObject({ lifted: true, queued: 0, stillBanned: true });
    expect(await liftBan(engine, site.host, crawl)).toMatchObject({ lifted: true, queued: 0, stillBanned: false });
    expect((await handle.status()).traps).toEqual(traps);
    expect(await liftTrap(engine, crawl, site.host, traps[0].pattern)).toMatchObject({ queued: errors['trap'] });
    expect((await (await handle.finish()).status()).counts.blocked).toBe(0);
  });
});
