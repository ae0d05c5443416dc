// What commands do to a crawl that has ended, or whose last command was stopped.
import { expect, test, vi } from 'vitest';
import {
  addSeeds,
  banHost,
  changeSettings,
  heldBackWarnings,
  isReparsed,
  parseSeeds,
  retryUrls,
  startOrResumeCrawl,
  startRecrawl,
  startReparse,
  unbanHost,
  type Context,
} from '@crawlfleet/client';
import type { Database } from '@crawlfleet/database';
import {
  assignStagedSeeds,
  createCrawl,
  finishBulkTasks,
  makeOffers,
  runBulkTaskChunk,
  scopeFor,
  stageSeeds,
  withCrawlTransaction,
} from '@crawlfleet/frontier';
import { silentLog } from '@crawlfleet/model';
import { readCounters } from '@crawlfleet/queries';
import { localQueues } from '@crawlfleet/queue';
import { describeSharedDatabases } from './support/databases.ts';
import { describeEngine } from './support/engine.ts';
import { inTurn, page, reply, serveSite } from './support/site.ts';

const seedsOf = (...urls: string[]) => parseSeeds('local', urls);

describeEngine('steering', 'any', (engine) => {
  const serveChain = () =>
    serveSite({ '/0': page('0', '/1'), '/1': page('1', '/2'), '/2': page('2', '/3'), '/3': page('3') });

  test('an unban reaches a blocked URL that still waits for a parser', async () => {
    const site = await serveSite({ '/': page('home') });
    const host = new URL(site.seed).hostname;
    await banHost(engine, host, null);
    const send = engine.queues.send.bind(engine.queues);
    const spy = vi.spyOn(engine.queues, 'send').mockImplementation(async (queue, jobs) => {
      if (queue === 'parse') await unbanHost(engine, host, null);
      return send(queue, jobs);
    });
    const crawl = await engine.crawl(site.seed).finally(() => spy.mockRestore());
    expect(await crawl.outcomes(site.origin)).toEqual({ '/': 'home' });
  });

  test('a seed that shortens a path brings deeper pages into a finished crawl', async () => {
    const { origin } = await serveChain();
    const crawl = await engine.crawl(`${origin}/0`, { maxDepth: 1 });
    await addSeeds(engine, crawl.crawl, seedsOf(`${origin}/1`));
    expect(await (await crawl.finish()).outcomes(origin)).toEqual({ '/0': '0', '/1': '1', '/2': '2' });
  });

  test('so does a link that a reparse finds', async () => {
    const site = await serveChain();
    site.routes['/0'] = page('0', '/1', '/2?sid=1');
    const crawl = await engine.crawl(`${site.origin}/0`, { maxDepth: 2 });
    await startReparse(engine, crawl.crawl, { stripParam: ['sid'] });
    await expect.poll(() => isReparsed(engine, crawl.crawl)).toBe(true);
    expect(await (await crawl.finish()).outcomes(site.origin)).toMatchObject({ '/3': '3' });
  });

  test.for([
    ['maxPages', '--max-pages'],
    ['maxPagesPerHost', '--max-pages-per-host'],
    ['maxPagesPerDomain', '--max-pages-per-domain'],
  ])('retry and add at %s lose no row, and say what waits', async ([limit, flag]) => {
    const site = await serveSite({
      '/': page('home', '/bad', '/a'),
      '/bad': inTurn(reply(500), page('ok')),
      '*': page('in'),
    });
    const crawl = await engine.crawl(site.seed, { [limit]: 2, retries: 0, exclude: ['never'] });
    expect(await retryUrls(engine, crawl.crawl)).toBe(1);
    await addSeeds(engine, crawl.crawl, seedsOf(`${site.origin}/new`, `${site.origin}/never`));
    expect(await (await crawl.finish()).outcomes(site.origin)).toMatchObject({ '/bad': 'http_500', '/new': 'queued' });
    expect((await heldBackWarnings(engine, crawl.crawl, 'retries')).join()).toMatch(
      `1 failed URL will not be fetched until ${flag} is`,
    );
    expect(await heldBackWarnings(engine, crawl.crawl, 'seeds')).toEqual([
      expect.stringContaining('--exclude'),
      expect.stringContaining(`1 seed will not be fetched until ${flag} is`),
    ]);
    await changeSettings(engine, crawl.crawl, { [limit]: null });
    expect(await (await crawl.finish()).outcomes(site.origin)).toMatchObject({ '/bad': 'ok', '/new': 'in' });
  });

  test('unban asks again for the pages that a recrawl found banned', async () => {
    const site = await serveSite({ '/': inTurn(page('old'), page('new')) });
    const crawl = await engine.crawl(site.seed);
    await banHost(engine, site.host, crawl.crawl);
    await startRecrawl(engine, crawl.crawl);
    expect(await (await crawl.finish()).why(site.seed)).toMatchObject({ code: 'banned', row: { title: 'old' } });
    expect(await retryUrls(engine, crawl.crawl)).toBe(0);
    await unbanHost(engine, site.host, crawl.crawl);
    expect(await (await crawl.finish()).why(site.seed)).toMatchObject({
      code: null,
      row: { title: 'new', change: 'changed' },
    });
  });

  test('retry asks again for the pages that failed in a recrawl, whatever the page budget', async () => {
    const site = await serveSite({ '/': inTurn(reply(200, { etag: '"1"' }, '<title>old'), reply(500), reply(304)) });
    const crawl = await engine.crawl(site.seed, { retries: 0, maxPages: 1 });
    await startRecrawl(engine, crawl.crawl);
    expect((await (await crawl.finish()).why(site.seed)).sentence).toMatch(/recrawl could not fetch it.*500/);
    expect(await retryUrls(engine, crawl.crawl, { code: 'http_404' })).toBe(0);
    expect(await retryUrls(engine, crawl.crawl, { code: 'http_500' })).toBe(1);
    expect(await (await crawl.finish()).why(site.seed)).toMatchObject({
      code: null,
      row: { title: 'old', change: 'unchanged' },
    });
  });
});

describeSharedDatabases('after a command was stopped', (database) => {
  const contextOf = (on: Database) => ({ database: on, queues: localQueues(silentLog), access: 'local' }) as Context;

  test('a crawl has none of a long list of seeds, or gets them all', async () => {
    const crawl = (await createCrawl(database, 'a', {}))!;
    const urls = Array.from({ length: 10_001 }, (_, index) => `http://site.localhost/${index}`);
    const seeds = async () => (await readCounters(database, crawl.id)).total['seeds'];
    const resume = () => startOrResumeCrawl(contextOf(database), { name: 'a', seeds: seedsOf(), settings: {} });

    function* stoppedEarly() {
      yield* urls;
      throw new Error('stopped');
    }
    await expect(addSeeds(contextOf(database), crawl, { name: 'a', urls: stoppedEarly() })).rejects.toThrow('stopped');
    await expect(resume()).rejects.toMatchObject({ code: 'no_seeds' });

    // Beside a worker, each transaction stores one chunk.
    await database.query(
      `INSERT INTO workers (id, role, machine, process_space, pid, version, capacity, load)
       VALUES ('w', 'fetcher', 'm', 'p', 1, '0', 1, '{}')`,
    );
    let transactions = 0;
    const stoppedLate: Database = Object.assign(Object.create(database), {
      transaction: (work: never) =>
        ++transactions > 2 ? Promise.reject(new Error('stopped')) : database.transaction(work),
      query: database.query.bind(database),
    });
    await expect(addSeeds(contextOf(stoppedLate), crawl, { name: 'a', urls })).rejects.toThrow('stopped');
    expect(await seeds()).toBe(10_000);
    await database.query('DELETE FROM workers');
    await resume();
    expect(await seeds()).toBe(10_001);
  });

  test('chunks of seeds are stored together and in order, up to a task of another sort', async () => {
    const { id } = (await createCrawl(database, 'chunks', {}))!;
    const chunks = [['c', 'a'], ['b', 'c'], ['e'], ['d']].map((hosts) => hosts.map((host) => `http://${host}.test/`));
    const staged: number[] = [];
    for (const [at, urls] of chunks.entries()) staged.push(await stageSeeds(database, { urls, trusted: at !== 2 }));
    await withCrawlTransaction(database, id, (transaction) => assignStagedSeeds(transaction, staged));
    const stored = async () => {
      const statement =
        'SELECT host, trusted FROM urls JOIN queues USING (crawl_id, host) WHERE crawl_id = $1 ORDER BY id';
      return (await database.query<{ host: string; trusted: boolean }>(statement, [id])).map(
        ({ host, trusted }) => host[0] + (trusted ? '' : '?'),
      );
    };
    await runBulkTaskChunk(database, id);
    expect(await stored()).toEqual(['c', 'a', 'b']);
    await finishBulkTasks(database, id);
    expect(await stored()).toEqual(['c', 'a', 'b', 'e?', 'd']);
  });

  test("a change to the scope prefix takes in every seed's folder", async () => {
    const crawl = (await createCrawl(database, 'folders', {}))!;
    const urls = ['one/', 'two/', 'three/'].map((folder) => `http://site.localhost/${folder}`);
    await addSeeds(contextOf(database), crawl, { name: 'a', urls });
    await changeSettings(contextOf(database), crawl, { scope: 'prefix' });
    const links = [...urls.map((url) => `${url}page`), 'http://site.localhost/four/page'];
    const inScope = await scopeFor(database, { ...crawl, settings: { ...crawl.settings, scope: 'prefix' } }, links);
    expect(links.map(inScope)).toEqual([true, true, true, false]);
    expect((await readCounters(database, crawl.id)).total['pending']).toBe(3);
  });

  test("its backlog holds back a fleet, but not another crawl's own scheduler", async () => {
    const [left, own] = [(await createCrawl(database, 'left', {}))!, (await createCrawl(database, 'own', {}))!];
    await database.query(
      `INSERT INTO backlog (crawl_id, new_bytes, size, pages, resend_at, items) VALUES ($1, 0, 9000, 0, now(), '[]')`,
      [left.id],
    );
    const idle = {
      crawlsToRender: () => [],
      planRenders: () => [],
      candidateQueries: () => [],
      plan: () => ({ offers: [], passedOver: [] }),
    };
    const backlogSeenBy = async (crawlId: number | null) =>
      (await makeOffers(database, crawlId, idle)).snapshot.backlog;
    expect([await backlogSeenBy(null), await backlogSeenBy(own.id)]).toEqual([9000, 0]);
    await startReparse(contextOf(database), own);
    expect(await runBulkTaskChunk(database, own.id)).toBeNull();
    expect(await runBulkTaskChunk(database, own.id, { alone: true })).toBe(0);
  });
});
