import { crawlHistory } from '@crawlfleet/client';
import { expect, test } from 'vitest';
import { describeEngine } from './support/engine.ts';
import { page, serveSite } from './support/site.ts';

describeEngine("a crawl's history", 'both', (engine) => {
  test('marks the times in which nothing ran, and not those whose samples were thinned', async () => {
    const { crawl } = await engine.crawl((await serveSite({ '/': page('home') })).seed);
    /** Of samples at these seconds after a full hour, with 120 pages between each two. */
    async function history(hoursAgo: number, seconds: number[]) {
      await engine.database.query('DELETE FROM samples WHERE crawl_id = $1', [crawl.id]);
      await engine.database.query(
        `INSERT INTO samples (crawl_id, at, settled, pending, backlog, totals)
         SELECT $1, date_bin('1 hour', now(), 'epoch') - $2 * interval '1 hour' + second * interval '1 s', 120 * place, 0, 0, '{}'
         FROM unnest($3::integer[]) WITH ORDINALITY AS sample (second, place)`,
        [crawl.id, hoursAgo, seconds],
      );
      const samples = (await crawlHistory(engine, crawl)).slice(1, -1);
      return samples.map(({ isAfterGap, rate }) => (isAfterGap ? `gap, ${rate}` : rate));
    }
    expect(await history(2, [2, 4, 8, 40, 42, 642])).toEqual([60, 30, 'gap, 60', 60, 'gap, 60']);
    expect(await history(2, [0, 60, 120, 720, 780])).toEqual([2, 2, 'gap, 2', 2]);
    expect(await history(48, [0, 3600, 7200, 36_000])).toEqual([0, 0, 'gap, 0']);
  });
});
