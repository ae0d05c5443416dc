import { createCrawl } from '@crawlfleet/frontier';
import { textEntryOf } from '@crawlfleet/search';
import { indexPages, saveTexts, searchPages, unindexedPages } from '@crawlfleet/search-index';
import { dice } from '../support/generated-web.mjs';
import { openBenchDatabase, percentile, timesOf, type Scenario } from './harness.ts';

const VOCABULARY = 200_000;
const BATCH = 200;

/** Searches a million generated pages of 100 to 900 words, which are indexed as a parser would. */
export const textSearch: Scenario = async (bench) => {
  const query = await bench.servers();
  const database = await openBenchDatabase(bench);
  const crawl = (await createCrawl(database, 'c', { fullText: true }))!;
  const [pages, roll] = [bench.sized(1_000_000, 1000), dice(1)];
  // By Zipf's law: the word of rank n comes up about once in 12n words.
  const words = Array.from({ length: VOCABULARY }, (_, rank) => `w${rank.toString(36)}x`);
  const word = (limit = VOCABULARY) => words[Math.floor(limit ** (roll(1e6) / 1e6)) - 1];
  const some = (count: number) => Array.from({ length: count }, () => word()).join(' ');
  await query(`
    INSERT INTO urls (id, crawl_id, depth, key, hops, kind, host, url)
    SELECT n, ${crawl.id}, 1, lpad(to_hex(n), 32, '0')::uuid, 0, 'page', 'a.test', 'http://a.test/' || n FROM generate_series(1, ${pages}) n;
    INSERT INTO pages (url_id, crawl_id, attempts, truncated, noindex, nofollow, needs_javascript, set_cookie, link_step, state, links)
    SELECT id, crawl_id, 1, false, false, false, false, false, 1, 'done', '{}' FROM urls`);
  const phrases: string[] = [];
  for (let first = 1; first <= pages; first += BATCH) {
    const batch = Array.from({ length: Math.min(BATCH, pages + 1 - first) }, (_, index) => {
      const urlId = first + index;
      const read = { title: some(5), lang: null, charset: null, charsetSource: null };
      return { urlId, url: `http://a.test/${urlId}`, host: 'a.test', digest: String(urlId), ...read };
    });
    await database.transaction((sql) => sql.batch({ indexed: indexPages(crawl.id, batch) }));
    const entry = { id: 0, crawlId: crawl.id, settingsVersion: crawl.settingsVersion, segment: null, items: batch };
    const texts = (await unindexedPages(database, entry, crawl.settings)).map((page) => {
      const [headings, text] = [[some(8)], some(100 + roll(800))];
      if (page.urlId === first) phrases.push(text.split(' ', 3).join(' '));
      return { page, ...textEntryOf({ ...page, title: batch[page.urlId - first].title }, { text, headings }) };
    });
    await saveTexts(database, entry, texts, true);
  }
  await query('VACUUM ANALYZE');
  const kinds = {
    word: () => word(),
    'common word': () => word(10),
    'two words': () => some(2),
    'three words': () => some(3),
    phrase: () => `"${phrases[roll(phrases.length)]}"`,
  };
  const [{ size }] = await query(`SELECT pg_total_relation_size('text_entries') AS size`);
  const figures = { pages, 'bytes a page': size / pages };
  for (const [kind, queryOf] of Object.entries(kinds)) {
    const times = await timesOf(bench.sized(1000, 5), () => searchPages(database, { query: queryOf(), limit: 20 }));
    figures[`${kind}, p95 ms`] = percentile(times, 0.95);
  }
  return figures;
};
