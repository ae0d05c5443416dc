import { expect, test, vi } from 'vitest';
import {
  addSeeds,
  banHost,
  cancelCrawl,
  changeSettings,
  parseSeeds,
  pauseCrawl,
  removeCrawl,
  resumeCrawl,
  retryUrls,
  startRecrawl,
  startReparse,
  unbanHost,
} from '@crawlfleet/client';
import { isParsing } from '@crawlfleet/frontier';
import { rowByUrl } from '@crawlfleet/queries';
import { orphanCutoff, sweepOrphans } from '@crawlfleet/scheduler';
import { searchPages } from '@crawlfleet/search-index';
import { describeEngine } from './support/engine.ts';
import { inTurn, markup, page, reply, serveSite, text, type Route } from './support/site.ts';
import { serveWeb, titlesAndDepths } from './support/web.ts';

describeEngine('control', 'any', (engine) => {
  const storedKeys = async (crawlId: number) => {
    const keys = [];
    for await (const { key } of (await engine.archives.writer()).list())
      if (key.startsWith(`${crawlId}-`)) keys.push(key);
    return keys;
  };

  test('pauses, resumes and cancels', async () => {
    const web = await serveWeb({ hosts: 1, pages: 5000 });
    const running = await engine.start(web.seeds, { delay: 10 });
    const atRest = () =>
      expect.poll(async () => (await running.status()).fleet).toMatchObject({ hostsLeased: 0, backlog: 0 });
    await expect.poll(() => web.distinct).toBeGreaterThan(3);
    await pauseCrawl(engine, running.crawl);
    await atRest();
    const before = web.requests;
    await engine.crawl((await serveSite({ '/': page('meanwhile') })).seed);
    expect(web.requests).toBe(before);
    expect((await running.why((await running.rows()).at(-1)!.url)).sentence).toMatch(/paused/);
    await resumeCrawl(engine, running.crawl);
    await expect.poll(() => web.requests).toBeGreaterThan(before);
    await cancelCrawl(engine, running.crawl);
    await atRest();
    expect(await (await running.finish()).status()).toMatchObject({
      state: 'cancelled',
      counts: { done: web.distinct },
    });
    await expect(resumeCrawl(engine, running.crawl)).rejects.toMatchObject({ code: 'wrong_state' });
  });

  test('applies new rules to queued URLs and to those left out, and takes new seeds when finished', async () => {
    const site = await serveSite({
      '/': page('home', '/a', '/b', '/c?sid=1', '/old'),
      '/a': page('a', '/deep'),
      '*': page('in'),
    });
    const first = await engine.crawl(site.seed, { maxPages: 1, maxDepth: 1, exclude: ['old'] });
    await changeSettings(engine, first.crawl, { maxPages: null, exclude: ['/b$'], stripParam: ['sid'] });
    expect(await (await first.finish()).outcomes(site.origin)).toEqual({
      '/': 'home',
      '/a': 'a',
      '/c': 'in',
      '/old': 'in',
    });
    await changeSettings(engine, first.crawl, { maxDepth: null });
    expect(await addSeeds(engine, first.crawl, parseSeeds('local', [site.seed, `${site.origin}/new`]))).toBe(1);
    await first.finish();
    expect(site.paths().sort()).toEqual(['/', '/a', '/c', '/deep', '/new', '/old']);
  });

  test('goes on to the whole web once a budget is lifted', async () => {
    const web = await serveWeb({ hosts: 2, pages: 20 });
    const crawl = await engine.crawl(web.seeds, { maxPagesPerHost: 3 });
    await changeSettings(engine, crawl.crawl, { maxPagesPerHost: null });
    expect(titlesAndDepths(await (await crawl.finish()).rows())).toEqual(web.expected([0, 20]));
  });

  test('retries by host and code, and leaves what robots.txt forbids', async () => {
    const site = await serveSite({
      '/robots.txt': text('User-agent: *\nDisallow: /no'),
      '/': page('', '/500', '/404', '/no'),
      '/500': inTurn(reply(500), page('mended')),
    });
    const down = await serveSite({ '/robots.txt': inTurn(reply(500), reply(404)), '/': page('up') });
    const crawl = await engine.crawl([site.seed, down.seed], { retries: 0 });
    expect(await retryUrls(engine, crawl.crawl, { host: site.host, code: 'http_500' })).toBe(1);
    await crawl.finish();
    expect(await retryUrls(engine, crawl.crawl, {})).toBe(2);
    expect(await (await crawl.finish()).outcomes(site.origin)).toMatchObject({
      '/500': 'mended',
      '/404': 'http_404',
      '/no': 'robots_disallowed',
      [down.seed]: 'up',
    });
  });

  test('bans a host for all crawls, and fetches its URLs after an unban', async () => {
    const site = await serveSite({ '/': page('home') });
    await banHost(engine, site.host, null);
    const crawl = await engine.crawl(site.seed);
    expect([await crawl.outcomes(site.origin), site.requests]).toEqual([{ '/': 'banned' }, []]);
    expect(await unbanHost(engine, site.host, crawl.crawl)).toMatchObject({ stillBanned: true });
    await unbanHost(engine, site.host, null);
    expect(await (await crawl.finish()).outcomes(site.origin)).toEqual({ '/': 'home' });
  });

  test('recrawls with conditional requests, and never trades a good row for a failure', async () => {
    const conditional: Route = (response, { headers }) =>
      headers['if-none-match'] === '"1"' && headers['if-modified-since']
        ? response.writeHead(304).end()
        : response
            .writeHead(200, { etag: '"1"', 'last-modified': 'Mon, 01 Jan 2024 00:00:00 GMT' })
            .end(markup('same', '/restyled', '/edited', '/gone', '/broken'));
    const site = await serveSite({
      '/': conditional,
      '/new': page('new'),
      '/restyled': inTurn(text('<title>r</title><p>words'), text('<title>r</title>\n<div class=x>words</div>')),
      '/edited': inTurn(page('before'), page('after', '/new')),
      '/gone': inTurn(page('ephemeral'), reply(410)),
      '/broken': inTurn(page('good'), reply(500)),
    });
    const crawl = await engine.crawl(site.seed, { retries: 0 });
    await startRecrawl(engine, crawl.crawl);
    const rows = await (await crawl.finish()).rows();
    expect(rows.map(({ title, status, change }) => [title, status, change])).toEqual([
      ['same', 200, 'unchanged'],
      ['r', 200, 'unchanged'],
      ['after', 200, 'changed'],
      [null, 410, 'gone'],
      ['good', 200, 'unreachable'],
      ['new', 200, 'new'],
    ]);
    const { record } = (await rowByUrl(engine.database, crawl.crawl.id, site.seed))!;
    expect(Buffer.from((await engine.archives.read(record!))!.body).toString()).toContain('same');
    expect((await searchPages(engine.database, { query: 'ephemeral', limit: 5 })).results).toEqual([]);
  });

  test('recrawls the pages of a spent budget, and by itself under --every', async () => {
    const web = await serveWeb({ hosts: 1, pages: 30 });
    const crawl = await engine.start(web.seeds, { maxPages: 5, every: 1000 });
    await expect.poll(async () => (await crawl.current()).round).toBeGreaterThan(0);
    await changeSettings(engine, crawl.crawl, { every: null });
    expect(await (await crawl.finish()).status()).toMatchObject({ counts: { done: 5 }, changes: { unchanged: 5 } });
    expect(web.distinct).toBe(5);
  });

  test('reparses stored bytes with no request', async () => {
    const site = await serveSite({
      '/': text(
        Buffer.from('<title>caf\xe9</title><h1>Menu</h1><a href=/a>a</a>', 'latin1'),
        'text/html; charset=latin1',
      ),
      '/a': page('plain'),
    });
    const crawl = await engine.crawl(site.seed);
    await changeSettings(engine, crawl.crawl, {
      encoding: [`${site.host}=windows-1251`],
      extract: ['heading=h1', 'to=a@href'],
    });
    await startReparse(engine, crawl.crawl);
    await expect.poll(() => isParsing(engine.database, crawl.crawl.id)).toBe(false);
    expect((await (await crawl.finish()).rows())[0]).toMatchObject({
      title: 'cafй',
      charsetSource: 'override',
      fields: { heading: ['Menu'] },
    });
    expect((await crawl.status()).reparse).toEqual({ pages: 2, titles: 1, records: 2, missing: 0 });
    expect(site.paths()).toEqual(['/', '/a']);
  });

  test('pauses at --max-storage, and drops bytes after --keep-bytes', async () => {
    const web = await serveWeb({ hosts: 1, pages: 100 });
    const crawl = await engine.crawl(web.seeds, { maxStorage: 3000 });
    expect(await crawl.status()).toMatchObject({ state: 'paused', reason: 'maxStorage' });
    await expect(resumeCrawl(engine, crawl.crawl)).rejects.toThrow(/--max-storage/);
    await changeSettings(engine, crawl.crawl, { maxStorage: null, keepBytes: 0 });
    await resumeCrawl(engine, crawl.crawl);
    await crawl.finish();
    await expect.poll(() => storedKeys(crawl.crawl.id)).toEqual([]);
    expect(await crawl.status()).toMatchObject({ storedBytes: 0, counts: { done: 100 } });
  });

  test('deletes rows and bytes, and sweeps only segments that nothing names', async () => {
    const site = await serveSite({ '/': page('doomed', '/a', 'http://elsewhere.test/') });
    const [{ crawl }, kept] = [await engine.crawl(site.seed), await engine.crawl(site.seed)];
    await removeCrawl(engine, crawl);
    const tables = await engine.database.query<{ name: string }>(
      `SELECT table_name AS name FROM information_schema.columns WHERE column_name = 'crawl_id'`,
    );
    for (const { name } of tables)
      expect(await engine.database.query(`SELECT '${name}' FROM ${name} WHERE crawl_id = ${crawl.id}`)).toEqual([]);
    expect(await storedKeys(crawl.id)).toEqual([]);

    const keptKeys = await storedKeys(kept.crawl.id);
    expect(keptKeys).not.toEqual([]);
    const archive = await engine.archives.writer();
    await archive.put(`${crawl.id}-x/orphan.warc.gz`, Buffer.from('x'));
    const fastClock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 2 * 3_600_000);
    const cutoff = await orphanCutoff(engine.database).finally(() => fastClock.mockRestore());
    expect(await sweepOrphans(engine.database, archive, cutoff)).toBe(0);
    expect(await sweepOrphans(engine.database, archive, new Date(Date.now() + 60_000))).toBe(1);
    expect(await storedKeys(kept.crawl.id)).toEqual(keptKeys);
  });
});
