// Claims against releases, on the store alone: each test plays the scheduler and the fetchers.
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import type { Database } from '@crawlfleet/database';
import {
  claimLeases,
  createCrawl,
  insertSeeds,
  makeOffers,
  reapLeases,
  releaseLeases,
  renewLease,
  setCrawlState,
  withCrawlTransaction,
  type Batch,
} from '@crawlfleet/frontier';
import { NO_REQUESTS } from '@crawlfleet/model';
import { LANE, LEASE_MARGIN_MS, NEW_PACE, SLICE_MS } from '@crawlfleet/rules';
import { installDatabaseClock } from './support/clocks.ts';
import { describeSharedDatabases } from './support/databases.ts';
import { newHost } from './support/site.ts';

const TIMEOUT_MS = 30_000;
const LEASE_MS = TIMEOUT_MS + SLICE_MS + LEASE_MARGIN_MS;

const pathsOf = ({ urls }: Batch) => urls.map(({ url }) => new URL(url).pathname);

let crawls = 0;

async function crawlOf(database: Database, paths: string[], host = newHost()) {
  const crawl = (await createCrawl(database, `crawl-${++crawls}`, { delay: 10_000, timeout: TIMEOUT_MS }))!;
  const add = (more: string[]) =>
    withCrawlTransaction(database, crawl.id, (transaction) =>
      insertSeeds(
        transaction,
        more.map((path) => `http://${host}${path}`),
        true,
      ),
    );
  await add(paths);
  onTestFinished(async () => {
    await database.query('DELETE FROM leases');
  });

  /** Offers the host if it is due and free. */
  async function offer({ quota = 10, allowance = quota } = {} as { quota?: number; allowance?: number }) {
    const query = { crawlId: crawl.id, hosts: 1, onlyFree: false, byDomain: false, top: null };
    const { leaseIds } = await makeOffers(database, crawl.id, {
      crawlsToRender: () => [],
      planRenders: () => [],
      candidateQueries: () => [query],
      plan: (_, candidates) => ({ offers: candidates.map((each) => ({ ...each, quota, allowance })), passedOver: [] }),
    });
    return leaseIds;
  }

  /** Releases a batch with these of its paths done. */
  function release(batch: Batch, done: string[], changes = {}) {
    const outcomes = batch.urls
      .filter(({ url }) => done.includes(new URL(url).pathname))
      .map(({ id, url }) => ({ urlId: id, url, kind: 'page', state: 'done', attempts: 1, revisit: false }));
    const pacing = { pace: NEW_PACE, delayMs: 0, readyAt: 0, askedUntil: 0, closedUntil: null, batchSize: 4 };
    const rest = { requests: NO_REQUESTS, retries: [], cookies: null, domainCookies: {}, origins: {}, wasEmpty: false };
    return releaseLeases(
      database,
      [{ leaseId: batch.leaseId, host, crawlId: crawl.id, outcomes, ...pacing, ...rest, ...changes }],
      [{ crawlId: crawl.id, segment: null, outcomes }],
    );
  }

  /** How many URLs are in each place. */
  async function counts() {
    const [row] = await database.query(
      `SELECT (SELECT count(*) FROM frontier WHERE crawl_id = $1) AS frontier,
         (SELECT size FROM queues WHERE crawl_id = $1) AS queue,
         (SELECT coalesce(sum(size), 0) FROM backlog WHERE crawl_id = $1) AS backlog`,
      [crawl.id],
    );
    return row;
  }

  const claim = async (limits = {}) => (await claimLeases(database, 'fetcher', await offer(limits)))[0];
  return { crawl, host, add, offer, claim, release, counts };
}

describeSharedDatabases('a lease', (database) => {
  let clock: Awaited<ReturnType<typeof installDatabaseClock>>;
  beforeAll(async () => {
    clock = await installDatabaseClock(database);
  });

  test('goes to one of the fetchers that claim it at once', async () => {
    const leaseIds = await (await crawlOf(database, ['/a', '/b'])).offer();
    const claims = await Promise.all(['1', '2', '3'].map((worker) => claimLeases(database, worker, leaseIds)));
    expect(claims.flat().map(pathsOf)).toEqual([['/a', '/b']]);
  });

  test('holds no more URLs than its quota, and no more new pages than its allowance', async () => {
    const claimWith = async (limits: object) => (await crawlOf(database, ['/a', '/b', '/c'])).claim(limits);
    expect(pathsOf(await claimWith({ quota: 2, allowance: 3 }))).toEqual(['/a', '/b']);
    expect(pathsOf(await claimWith({ quota: 3, allowance: 1 }))).toEqual(['/a']);
  });

  test('keeps its host from other crawls until it is released and the delay has passed', async () => {
    const first = await crawlOf(database, ['/a']);
    const second = await crawlOf(database, ['/b'], first.host);
    const batch = await first.claim();
    expect(await second.offer()).toEqual([]);
    await first.release(batch, ['/a'], { readyAt: performance.now() + 60_000 });
    expect(await second.offer()).toEqual([]);
    await clock.advance(60_000);
    expect(pathsOf(await second.claim())).toEqual(['/b']);
  });

  test('moves its outcomes to the backlog once, however often it is released, and leaves the other URLs', async () => {
    const { claim, release, counts } = await crawlOf(database, ['/a', '/b', '/c']);
    const batch = await claim();
    const releases = await Promise.all([1, 2, 3].map(() => release(batch, ['/a', '/c'], { cookies: 'jar' })));
    expect(releases.flatMap(({ entries }) => entries)).toHaveLength(1);
    expect(await counts()).toEqual({ frontier: 1, queue: 1, backlog: 2 });
    expect(await claimLeases(database, 'late', [batch.leaseId])).toEqual([]);
    const next = await claim();
    expect([pathsOf(next), next.cookies, next.batchSize]).toEqual([['/b'], 'jar', 4]);
  });

  test('keeps a retry back until it is due, and a parked one for longer', async () => {
    const { offer, claim, release } = await crawlOf(database, ['/retry', '/parked']);
    const batch = await claim();
    const retry = { attempts: 1, dueAt: batch.now + 60_000, error: 'http_500: Broken.' };
    const retries = batch.urls.map(({ id }, index) => ({
      ...retry,
      urlId: id,
      lane: [LANE.retry, LANE.parked][index],
    }));
    await release(batch, [], { retries });
    expect(await offer()).toEqual([]);
    await clock.advance(60_000);
    expect((await claim()).urls).toEqual([{ ...batch.urls[0], attempts: 1 }]);
  });

  test('that ran out goes to another fetcher after a whole delay, and its late release changes nothing', async () => {
    const { offer, claim, release, counts } = await crawlOf(database, ['/a']);
    const lost = await claim();
    expect([lost.leaseMs, await reapLeases(database)]).toEqual([LEASE_MS, 0]);
    await clock.advance(LEASE_MS);
    expect(await renewLease(database, lost.leaseId, LEASE_MS)).toBe(false);
    expect([await reapLeases(database), await offer()]).toEqual([1, []]);
    await clock.advance(10_000);
    const batch = await claim();
    expect(await release(lost, ['/a'])).toEqual({ entries: [], hasMore: false });
    expect(await counts()).toEqual({ frontier: 1, queue: 1, backlog: 0 });
    await release(batch, ['/a']);
    expect(await counts()).toEqual({ frontier: 0, queue: 0, backlog: 1 });
  });

  test('lasts as long as it is renewed for', async () => {
    const { leaseId } = await (await crawlOf(database, ['/a'])).claim();
    expect(await renewLease(database, leaseId, 3 * LEASE_MS)).toBe(true);
    await clock.advance(2 * LEASE_MS);
    expect(await reapLeases(database)).toBe(0);
    await clock.advance(LEASE_MS);
    expect(await reapLeases(database)).toBe(1);
  });

  test('cannot be claimed once its offer has lapsed, or its crawl is paused', async () => {
    const { crawl, offer } = await crawlOf(database, ['/a']);
    const lapsed = await offer();
    await clock.advance(5000);
    expect([await reapLeases(database), await claimLeases(database, 'late', lapsed)]).toEqual([0, []]);
    const withdrawn = await offer();
    await withCrawlTransaction(database, crawl.id, (transaction) => setCrawlState(transaction, 'paused'));
    expect([withdrawn.length, await claimLeases(database, 'late', withdrawn)]).toEqual([1, []]);
  });

  test('strands no URL that is added while it is being released', async () => {
    const { add, claim, release, counts } = await crawlOf(database, ['/0']);
    for (let round = 0; round < 20; round++) {
      const batch = await claim();
      expect(pathsOf(batch)).toEqual([`/${round}`]);
      // The release starts a little later each round, to meet each of the statements that add the URL.
      const later = new Promise((resolve) => setTimeout(resolve, round));
      await Promise.all([add([`/${round + 1}`]), later.then(() => release(batch, [`/${round}`]))]);
    }
    expect(await counts()).toEqual({ frontier: 1, queue: 1, backlog: 20 });
  });
});
