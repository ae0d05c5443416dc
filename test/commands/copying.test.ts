import { describe, expect, onTestFinished, test } from 'vitest';
import { addSeeds, changeSettings, copyCrawl, parseSeeds, removeCrawl, type CopyOptions } from '@crawlfleet/client';
import { COPIED_TABLES, findCrawl, requireCrawl, TABLES_NOT_COPIED } from '@crawlfleet/database';
import { rowByUrl, streamRows } from '@crawlfleet/queries';
import { searchPages } from '@crawlfleet/search-index';
import { commandLine } from '../support/cli.ts';
import { expectCountersRight } from '../support/counters.ts';
import { createDatabase } from '../support/databases.ts';
import { describeEngine, startEngine, type Engine } from '../support/engine.ts';
import { scratchFolder } from '../support/scratch.ts';
import { hasServers } from '../support/servers.ts';
import { page, serveSite, text } from '../support/site.ts';
import { serveWeb, titlesAndDepths } from '../support/web.ts';

/** A database that is in use, so that the ids of crawls and segments differ from the source's. */
async function startTarget() {
  const to = await createDatabase();
  const target = await startEngine(to);
  onTestFinished(() => target.stop());
  await target.database.query(`ALTER TABLE crawls ALTER id RESTART 500; ALTER TABLE segments ALTER id RESTART 500`);
  return { to, target };
}

async function rowsOf({ database }: Engine, name: string) {
  const rows = [];
  for await (const chunk of streamRows(database, (await requireCrawl(database, name)).id, {})) {
    rows.push(...chunk.map(({ row }) => row));
  }
  return rows;
}

function stoppingAt(stop: string): Partial<CopyOptions> {
  const controller = new AbortController();
  return {
    signal: controller.signal,
    onProgress: ({ part }) => part === stop && controller.abort(new Error('stopped')),
  };
}

describe.skipIf(!hasServers)('copy', () => {
  describeEngine('from', 'both', (engine) => {
    test('every table with rows of a crawl is copied, or is listed as not to be', async () => {
      const tables = await engine.database.query<{ name: string }>(
        `SELECT relname AS name FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
         WHERE attname = 'crawl_id' AND relkind IN ('r', 'p') AND relnamespace = 'crawlfleet'::regnamespace`,
      );
      const listed = ['segments', ...Object.keys(COPIED_TABLES), ...Object.keys(TABLES_NOT_COPIED)];
      expect(tables.map(({ name }) => name).sort()).toEqual(listed.sort());
    });

    test('survives interruptions and a changing source, and the crawl goes on with no page fetched twice', async () => {
      const { to, target } = await startTarget();
      const web = await serveWeb({ hosts: 2, pages: 30 });
      const source = await engine.crawl(web.seeds, { maxPages: 20 });
      const { name } = source.crawl;
      for (const part of ['segments', 'urls', 'pages', 'counters']) {
        await expect(copyCrawl(engine, source.crawl, { to, ...stoppingAt(part) })).rejects.toThrow('stopped');
        expect(await findCrawl(target.database, name)).toBeUndefined();
      }
      await changeSettings(engine, source.crawl, { maxPages: 30 });
      await source.finish();
      expect(await copyCrawl(engine, source.crawl, { to })).toMatchObject({ state: 'finished', missingSegments: 0 });
      expect(await rowsOf(target, name)).toEqual(await source.rows());
      await expect(copyCrawl(engine, source.crawl, { to })).rejects.toMatchObject({ code: 'name_taken' });

      const copy = await requireCrawl(target.database, name);
      await changeSettings(target, copy, { maxPages: null });
      await expect.poll(async () => (await requireCrawl(target.database, name)).state).toBe('finished');
      expect(titlesAndDepths(await rowsOf(target, name))).toEqual(web.expected([0, 30]));
      expect(web.requests).toBe(web.distinct);
      await expectCountersRight(target.database, copy.id);
    });

    test('the copy goes on to compare the aliases that waited', async () => {
      const { to, target } = await startTarget();
      const site = await serveSite({});
      const paths = ['/', '/a', '/b', '/c', '/d', '/e'];
      site.routes['*'] = page('Same', ...paths, ...paths.map((path) => site.origin.replace('//', '//www.') + path));
      const { crawl } = await engine.crawl(site.seed, { maxPages: 4 });
      await copyCrawl(engine, crawl, { to });
      const copy = await requireCrawl(target.database, crawl.name);
      await changeSettings(target, copy, { maxPages: null });
      await expect.poll(async () => (await requireCrawl(target.database, crawl.name)).state).toBe('finished');
      expect((await rowsOf(target, crawl.name)).map(({ state }) => state)).toEqual(
        Array(paths.length + 3).fill('done'),
      );
      await expectCountersRight(target.database, copy.id);
    });

    test('the copy has the indexed text', async () => {
      const { to, target } = await startTarget();
      const site = await serveSite({ '/': text('<title>Home</title><p>A stone quay at 港口.</p>') });
      const { crawl } = await engine.crawl(site.seed, { fullText: true });
      await copyCrawl(engine, crawl, { to, toArchiveUrl: `file:${scratchFolder()}` });
      const { id } = await requireCrawl(target.database, crawl.name);
      const { results } = await searchPages(target.database, { query: '"stone quay" 港口', limit: 5, crawlId: id });
      expect(results).toMatchObject([{ snippet: 'A stone quay at 港口.' }]);
    });

    test('the copy has its own bytes and search entries', async () => {
      const { to, target } = await startTarget();
      const site = await serveSite({ '/': page('quay "side" \\ {NULL} 港口') });
      const { crawl } = await engine.crawl(site.seed);
      await copyCrawl(engine, crawl, { to, toArchiveUrl: `file:${scratchFolder()}` });
      await removeCrawl(engine, crawl);
      const copy = await requireCrawl(target.database, crawl.name);
      const { record } = (await rowByUrl(target.database, copy.id, site.seed))!;
      expect(Buffer.from((await target.archives.read(record!))!.body).toString()).toContain('quay');
      const search = (crawlId: number) => searchPages(target.database, { query: 'quay 港口', limit: 5, crawlId });
      expect((await search(copy.id)).results).toMatchObject([{ title: 'quay "side" \\ {NULL} 港口' }]);
      expect((await search(crawl.id)).results).toEqual([]);
      expect(await addSeeds(target, copy, parseSeeds('local', [site.seed]))).toBe(0);
      expect(await removeCrawl(target, copy)).toBe(0);
    });

    test('a running crawl is paused here and finishes there', async () => {
      const { to, target } = await startTarget();
      const web = await serveWeb({ hosts: 1, pages: 300 });
      const source = await engine.start(web.seeds, { delay: 1 });
      await expect.poll(() => web.distinct, { interval: 5 }).toBeGreaterThan(3);
      await copyCrawl(engine, await source.current(), { to });
      expect((await source.current()).state).toBe('paused');
      await expect.poll(async () => (await requireCrawl(target.database, source.crawl.name)).state).toBe('finished');
      expect(titlesAndDepths(await rowsOf(target, source.crawl.name))).toEqual(web.expected([0]));
      expect(web.requests).toBe(web.distinct);
    });
  });

  test('the command copies a crawl, and says how to go on', async () => {
    const site = await serveSite({ '/': page('home') });
    const { run, rows } = commandLine({ CRAWLFLEET_DATABASE_URL: await createDatabase() });
    const to = await createDatabase({ migrated: false });
    await run('crawl', site.seed, '--name', 'a', '--detach');
    expect(await run('copy', 'a', '--to', to)).toMatch(
      /running there, and paused here[^]*crawl --name a --database-url URL/,
    );
    await run('crawl', '--name', 'a', '--database-url', to);
    expect(await rows('a', '--database-url', to)).toMatchObject([{ title: 'home' }]);
  });
});
