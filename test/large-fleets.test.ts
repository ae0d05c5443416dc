import { createCrawl, insertSeeds, makeOffers, withCrawlTransaction } from '@crawlfleet/frontier';
import { expect, test } from 'vitest';
import { MANY_LEASES, planner, RESCAN_MS, resumingScans } from '@crawlfleet/scheduler';
import { describeSharedDatabases } from './support/databases.ts';

describeSharedDatabases('a round among many leases', (database) => {
  test('goes on where the last one was, and comes back for an offer that expired', async () => {
    const crawl = (await createCrawl(database, 'broad', {}))!;
    const urls = Array.from({ length: MANY_LEASES + 300 }, (_, number) => `http://h${number}.test/`);
    await withCrawlTransaction(database, crawl.id, (transaction) => insertSeeds(transaction, urls, true));
    await database.query(
      `UPDATE queues SET due_at = now() - interval '1 day' + substring(host FROM '[0-9]+')::integer * interval '1 s'
       WHERE crawl_id = $1`,
      [crawl.id],
    );
    let now = 0;
    const resuming = resumingScans(planner, () => now);
    async function offer(room: number) {
      const { leaseIds } = await makeOffers(database, crawl.id, {
        ...resuming,
        candidateQueries: (snapshot) => resuming.candidateQueries({ ...snapshot, offers: 0, fetchers: [room] }),
        plan: (snapshot, candidates) => resuming.plan({ ...snapshot, offers: 0, fetchers: [room] }, candidates),
      });
      const leases = await database.query<{ host: string }>('SELECT host FROM leases WHERE id = ANY($1::uuid[])', [
        leaseIds,
      ]);
      return leases.map(({ host }) => Number.parseInt(host.slice(1))).sort((one, other) => one - other);
    }
    expect(await offer(MANY_LEASES)).toHaveLength(MANY_LEASES);
    expect(await offer(2)).toEqual([MANY_LEASES, MANY_LEASES + 1]);
    await database.query(`DELETE FROM leases WHERE host = 'h7.test'`);
    expect(await offer(2)).toEqual([MANY_LEASES + 2, MANY_LEASES + 3]);
    now += RESCAN_MS;
    expect(await offer(2)).toEqual([7, MANY_LEASES + 4]);
  });
});
