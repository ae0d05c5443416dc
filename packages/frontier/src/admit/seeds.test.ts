import { expect, test } from 'vitest';
import type { Settings } from '@crawlfleet/model';
import { readCounters } from '@crawlfleet/queries';
import { seedUrlOf } from '@crawlfleet/url';
import { describeSharedDatabases } from '../../../../test/support/databases.ts';
import { createCrawl } from '../control/lifecycle.ts';
import { withCrawlTransaction, type CrawlTransaction } from '../crawl-transaction.ts';
import { admit } from './admit.ts';
import { insertSeeds } from './seeds.ts';

const FIRST = ['http://www.b.test/docs/1.html', 'https://a.test/', 'http://[::1]:81/{a},b\\c', 'https://a.test/'];
const SECOND = ['http://c.test/never', 'https://a.test/', 'http://u:p@b.test:81/docs', 'http://www.b.test/docs/2.html'];

const TABLES = [
  `SELECT to_jsonb(u) - '{id,key,crawl_id}'::text[] AS url, to_jsonb(f) - '{url_id,crawl_id}'::text[] AS queued, schemeless
   FROM urls u LEFT JOIN frontier f ON f.crawl_id = $1 AND f.url_id = u.id
   LEFT JOIN seeds s ON s.crawl_id = $1 AND s.url_id = u.id WHERE u.crawl_id = $1 ORDER BY u.url`,
  `SELECT to_jsonb(q) - '{crawl_id,due_at}'::text[] AS queue, due_at <= now() AS due FROM queues q WHERE crawl_id = $1 ORDER BY host`,
  `SELECT DISTINCT domain, site, CASE WHEN settings ->> 'scope' = 'prefix' THEN prefix_key END AS folder
   FROM roots JOIN crawls c ON c.id = crawl_id WHERE crawl_id = $1 ORDER BY 1, 2, 3`,
];

describeSharedDatabases('seeds', (database) => {
  let crawls = 0;
  const admitAll = async (transaction: CrawlTransaction, urls: string[]) => {
    const { promotions } = await admit(transaction, [
      { urls, kind: 'page', depth: 0, referrerId: null, hops: 0, cash: 0 },
    ]);
    await transaction.sql.batch(promotions);
  };

  async function stored(settings: Partial<Settings>, add: (each: CrawlTransaction, urls: string[]) => Promise<number>) {
    const { id } = (await createCrawl(database, `c${++crawls}`, settings))!;
    const added = [];
    for (const urls of [FIRST, SECOND]) added.push(await withCrawlTransaction(database, id, (each) => add(each, urls)));
    const tables = await Promise.all(TABLES.map((statement) => database.query(statement, [id])));
    return { added, tables, counters: await readCounters(database, id) };
  }

  test.each<Partial<Settings>>([{}, { exclude: ['never'], scope: 'prefix' }, { order: 'importance' }])(
    'new ones are stored as admission stores them, with %j',
    async (settings) => {
      const direct = await stored(settings, (each, urls) => insertSeeds(each, urls, true));
      // Admitted first and without importance, they are no longer new.
      const admitted = await stored(settings, (each, urls) =>
        admitAll(each, urls.map(seedUrlOf)).then(() => insertSeeds(each, urls, true)),
      );
      expect(direct.added).toEqual([3, 3]);
      expect(direct).toEqual(admitted);
    },
  );

  test('a root may have an empty domain', async () => {
    const { id } = (await createCrawl(database, 'dot', {}))!;
    await withCrawlTransaction(database, id, (each) => admitAll(each, ['http://./']));
    expect(await database.query('SELECT domain FROM roots WHERE crawl_id = $1', [id])).toEqual([{ domain: '' }]);
  });
});
