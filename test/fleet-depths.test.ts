import { expect, test } from 'vitest';
import { createCrawl } from '@crawlfleet/frontier';
import { describeDatabases } from './support/databases.ts';
import { fleetDepths } from '@crawlfleet/queries';

describeDatabases("the fleet's depths", (open) => {
  test('count each host of a running crawl that has pages to render, and those that are ready', async () => {
    const database = await open();
    for (const name of ['running', 'paused']) {
      const { id } = (await createCrawl(database, name, {}))!;
      await database.query('UPDATE crawls SET state = name WHERE id = $1', [id]);
      await database.query(
        `INSERT INTO renders (crawl_id, host, url_id, segment_id, outcome)
         SELECT $1, 'host' || n % 3, n, 1, '{}' FROM generate_series(1, 12) n`,
        [id],
      );
    }
    await database.query(
      `INSERT INTO hosts (host, delay_ms, slowdown_ms, is_private, ready_at) VALUES ('host1', 0, 0, false, now() + interval '1 hour')`,
    );
    expect(await fleetDepths(database)).toMatchObject({ hostsToRender: 3, hostsReadyToRender: 2 });
  });
});
