import { expect, test } from 'vitest';
import { describeDatabases } from '../../../../test/support/databases.ts';
import { HOST_FIGURES_SQL } from './038-host-figures.ts';

describeDatabases('queues that were stored without their figures', (open) => {
  test('gain a count of their errors, and a Crawl-delay of none where that is sure', async () => {
    const database = await open();
    await database.query(`
      DROP INDEX hosts_closed;
      ALTER TABLE queues DROP errors, DROP responses, DROP timeouts, DROP waited_ms, DROP crawl_delay_ms;
      INSERT INTO queues (host, crawl_id, domain, size, free_urls, pages, seeded, trusted)
      SELECT host, 1, host, 0, 0, 0, true, true FROM unnest('{a.test,b.test}'::text[]) host;
      INSERT INTO origins (host, crawl_id, origin, state)
      VALUES ('a.test', 1, 'http://a.test', '{"robots": ""}'), ('b.test', 1, 'http://b.test', '{"robots": "Crawl-delay: 5"}');
      INSERT INTO urls (id, crawl_id, depth, key, hops, kind, host, url)
      SELECT id, 1, 0, gen_random_uuid(), 0, 'page', 'a.test', 'http://a.test/' || id FROM generate_series(1, 3) id;
      INSERT INTO pages (url_id, crawl_id, attempts, truncated, noindex, nofollow, needs_javascript, set_cookie, link_step, state, links, code)
      SELECT id, 1, 1, false, false, false, false, false, 1, 'done', '{}', CASE WHEN id > 1 THEN 'http_500' END FROM urls`);
    await database.query(HOST_FIGURES_SQL);
    expect(await database.query('SELECT errors, crawl_delay_ms AS delay FROM queues ORDER BY host')).toEqual([
      { errors: 2, delay: 0 },
      { errors: 0, delay: null },
    ]);
  });
});
