import { createCrawl } from '@crawlfleet/frontier';
import { openBenchDatabase, progress, type Scenario } from './harness.ts';
import { addLastPages, addPages, copyPages, LAST_PAGES, pagesAfter } from './text-corpus.ts';
import { timeLastPhrase, timeQueries } from './text-queries.ts';

const ORIGINALS = 10_000;

/** Searches the text of a million generated pages. */
export const textSearch: Scenario = async (bench) => {
  const query = await bench.servers({ shared_buffers: '2GB', maintenance_work_mem: '1GB', max_wal_size: '4GB' });
  const database = await openBenchDatabase(bench);
  await createCrawl(database, 'c', { fullText: true });
  const pages = bench.sized(1_000_000, 1000);
  const originals = Math.min(pages, ORIGINALS);
  // GIN takes in entries fastest when it has many at a time.
  await query(`ALTER INDEX text_entries_by_term SET (gin_pending_list_limit = 400000)`);
  await addPages(database, pagesAfter(0, originals));
  await query('ANALYZE');
  for (let done = originals; done < pages; done += originals) {
    await copyPages(database, Math.min(originals, pages - done), done);
    if (done % 100_000 === 0) progress(`${done} pages`);
  }
  await query('ALTER INDEX text_entries_by_term RESET (gin_pending_list_limit)');
  await query('VACUUM ANALYZE');
  await addLastPages(database, pages);
  const [{ size }] = await query(`SELECT pg_total_relation_size('text_entries') AS size`);
  return {
    pages: pages + LAST_PAGES,
    'bytes a page': size / (pages + LAST_PAGES),
    ...(await timeQueries(database, bench.sized(40))),
    ...(await timeLastPhrase(database)),
  };
};
