import { expect, test } from 'vitest';
import type { Database, Sql } from '@crawlfleet/database';
import { streamLinkLists } from '@crawlfleet/queries';
import { describeDatabases } from '../../../test/support/databases.ts';
import { purgeCrawl } from './control/delete.ts';
import { createCrawl } from './control/lifecycle.ts';

const PAGES = 30_000;

/** Each page links to the first. The table has no statistics, as just after a crawl. */
async function crawlWith(database: Database, name: string, ids: number[]): Promise<number> {
  const { id } = (await createCrawl(database, name, {}))!;
  await database.query('ALTER TABLE pages SET (autovacuum_enabled = false)');
  await database.query(
    `WITH ended AS (UPDATE crawls SET last_url_id = $3 WHERE id = $1)
     INSERT INTO pages (url_id, crawl_id, attempts, truncated, noindex, nofollow, needs_javascript, set_cookie, link_step,
       state, links)
     SELECT unnest($2::bigint[]), $1, 1, false, false, false, false, false, 1, 'done', '{1}'`,
    [id, ids, ids.at(-1)!],
  );
  return id;
}

/** How many rows of `pages`, and entries of its indexes, the work passes over. */
function pagesRead(database: Database, work: (sql: Sql) => Promise<unknown>): Promise<number> {
  const statement = `SELECT sum(pg_stat_get_xact_tuples_returned(oid)) AS count FROM pg_class
    WHERE oid = 'pages'::regclass OR oid IN (SELECT indexrelid FROM pg_index WHERE indrelid = 'pages'::regclass)`;
  return database.transaction(async (sql) => {
    const read = async () => (await sql.query<{ count: number }>(statement))[0]!.count;
    const before = await read();
    await work(sql);
    return (await read()) - before;
  });
}

describeDatabases('a large crawl whose ids have gaps', (open) => {
  const ids = Array.from({ length: PAGES }, (_, n) => (n < PAGES / 2 ? n + 1 : n + 12_000));

  test('has its links listed in order, with a few reads for each page', async () => {
    const database = await open();
    const crawlId = await crawlWith(database, 'large', ids);
    const listed: number[] = [];
    const reads = await pagesRead(database, async (sql) => {
      for await (const lists of streamLinkLists(sql, crawlId)) listed.push(...lists.map(({ urlId }) => urlId));
    });
    expect(listed).toEqual(ids);
    expect(reads).toBeGreaterThanOrEqual(PAGES);
    expect(reads).toBeLessThan(4 * PAGES);
  });

  test('is deleted with a few reads for each page, and leaves other crawls whole', async () => {
    const database = await open();
    const [crawlId, otherId] = [await crawlWith(database, 'large', ids), await crawlWith(database, 'other', [1, 2])];
    const reads = await pagesRead(database, (sql) => purgeCrawl(sql, crawlId, async () => {}));
    expect(await database.query('SELECT crawl_id AS id, count(*) FROM pages GROUP BY 1')).toEqual([
      { id: otherId, count: 2 },
    ]);
    expect(reads).toBeLessThan(4 * PAGES);
  });
});
