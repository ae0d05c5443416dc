import { portLexemes } from '@crawlfleet/search';
import { expect, test } from 'vitest';
import { describeDatabases } from '../../../../test/support/databases.ts';
import { SEARCH_PORTS_SQL } from './030-search-ports.ts';

describeDatabases('search entries that were stored without their ports', (open) => {
  test('gain what a new entry has, and keep their words', async () => {
    const database = await open();
    const urls = ['http://a.test:8080/', 'https://a.test/b:1/', 'http://[::1]/', 'http://[::1]:81/'];
    await database.query(
      `INSERT INTO urls (id, crawl_id, depth, key, hops, kind, host, url)
       SELECT id, 1, 0, md5(url)::uuid, 0, 'page', 'a.test', url FROM unnest($1::text[]) WITH ORDINALITY AS u (url, id)`,
      [urls],
    );
    await database.query(`
      INSERT INTO search_entries (crawl_id, url_id, terms, language) SELECT 1, id, 'quay:3', 'en' FROM urls;
      INSERT INTO text_entries (crawl_id, url_id, source, terms, sequence, body) SELECT 1, id, 0, 'quay:3', '', '' FROM urls`);
    await database.query(SEARCH_PORTS_SQL);
    for (const table of ['search_entries', 'text_entries']) {
      const entries = await database.query(`SELECT terms::text FROM ${table} ORDER BY url_id`);
      expect(entries.map(({ terms }) => terms)).toEqual(urls.map((url) => `${portLexemes(url)} 'quay':3`.trim()));
    }
  });
});
