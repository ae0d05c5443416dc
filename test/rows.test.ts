import { ROW_COLUMNS } from '@crawlfleet/model';
import { expect, test } from 'vitest';
import { describeEngine } from './support/engine.ts';
import { page, redirect, serveSite } from './support/site.ts';

const snakeCase = (name: string) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

describeEngine('stored rows', 'both', (engine) => {
  const routes = { '/': page('home', '/moved', '/missing', 'http://elsewhere.test/'), '/moved': redirect('/') };

  test('the SQL view has every row field, in order and with the same values', async () => {
    const crawled = await engine.crawl((await serveSite(routes)).seed);
    const viewed = await engine.database.query<object>('SELECT * FROM page_rows WHERE crawl = $1', [
      crawled.crawl.name,
    ]);
    const [first, ...rest] = ROW_COLUMNS.map(snakeCase);
    expect(Object.keys(viewed[0]!)).toEqual(['crawl', first, 'host', ...rest]);
    const rows = await crawled.rows();
    expect(viewed).toHaveLength(rows.length);
    for (const row of rows) {
      const values = Object.fromEntries(ROW_COLUMNS.map((name) => [snakeCase(name), row[name]]));
      expect(JSON.parse(JSON.stringify(viewed))).toContainEqual(expect.objectContaining(values));
    }
  });

  test('a crawl runs after a later release has added a column with a default to every table', async () => {
    const tables = await engine.database.query<{ name: string }>(
      `SELECT tablename AS name FROM pg_tables WHERE schemaname = 'crawlfleet'`,
    );
    for (const { name } of tables)
      await engine.database.query(`ALTER TABLE ${name} ADD later integer NOT NULL DEFAULT 7`);
    const crawled = await engine.crawl((await serveSite(routes)).seed);
    expect((await crawled.rows()).map(({ state }) => state)).toEqual(['done', 'redirected', 'failed']);
    expect(await engine.database.query('SELECT DISTINCT later FROM pages')).toEqual([{ later: 7 }]);
  });
});
