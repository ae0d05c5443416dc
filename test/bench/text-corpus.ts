// A full-text index of generated pages. To save time, most are copies of the first ones.
import { crawlById, type Database } from '@crawlfleet/database';
import { textEntryOf } from '@crawlfleet/search';
import { indexPages, saveTexts, unindexedPages } from '@crawlfleet/search-index';
import { dice } from '../support/generated-web.mjs';

const VOCABULARY = 200_000;
const HOSTS = 100;
const BATCH = 200;

/** Gives a rank below `limit` by Zipf's law. Of the whole vocabulary, rank n comes up about once in 12n times. */
export const zipf = (roll: (sides: number) => number, limit = VOCABULARY) => Math.floor(limit ** (roll(1e6) / 1e6)) - 1;

/** The commonest first. As in a language, those are the shortest. */
export const WORDS = (() => {
  const [words, roll] = [new Set<string>(), dice(1)];
  const letter = (at: number) => (at % 2 ? 'aeiou'[roll(5)] : 'bcdfghklmnprstvz'[roll(16)]);
  while (words.size < VOCABULARY) {
    const length = 3 + Math.floor(Math.log10(words.size + 1)) + roll(3);
    words.add(Array.from({ length }, (_, at) => letter(at)).join(''));
  }
  return [...words];
})();

export const hostOf = (rank: number) => `site${rank}.test`;

/** Only the last page has this phrase of the nine commonest words. */
export const LAST_PHRASE = WORDS.slice(0, 9).toReversed().join(' ');

/** Has 50 to 450 words. */
export function pageOf(urlId: number) {
  const roll = dice(urlId + 1);
  const some = (count: number) => Array.from({ length: count }, () => WORDS[zipf(roll)]).join(' ');
  const [text, title, heading, host] = [some(50 + roll(401)), some(5), some(8), hostOf(zipf(roll, HOSTS))];
  const read = { title, lang: null, charset: null, charsetSource: null };
  return { urlId, url: `http://${host}/${urlId}`, host, digest: String(urlId), ...read, text, headings: [heading] };
}

export const pagesAfter = (after: number, count: number) =>
  Array.from({ length: count }, (_, at) => pageOf(after + at + 1));

const addUrls = (rows: string) => `
  WITH page AS (${rows}), url AS (
    INSERT INTO urls (id, crawl_id, depth, key, hops, kind, host, url)
    SELECT id, 1, 1, lpad(to_hex(id), 32, '0')::uuid, 0, 'page', host, 'http://' || host || '/' || id FROM page)
  INSERT INTO pages (url_id, crawl_id, attempts, truncated, noindex, nofollow, needs_javascript, set_cookie, link_step, state, links, title)
  SELECT id, 1, 1, false, false, false, false, false, 1, 'done', '{}', title FROM page`;

/** Indexes the pages as a parser would. */
export async function addPages(database: Database, pages: ReturnType<typeof pageOf>[]) {
  for (let first = 0; first < pages.length; first += BATCH) {
    const items = pages.slice(first, first + BATCH);
    await database.query(addUrls('SELECT * FROM unnest($1::bigint[], $2::text[], $3::text[]) AS p (id, host, title)'), [
      items.map(({ urlId }) => urlId),
      items.map(({ host }) => host),
      items.map(({ title }) => title),
    ]);
    await database.transaction((sql) => sql.batch({ indexed: indexPages(1, items) }));
    const { settings, settingsVersion } = (await crawlById(database, 1))!;
    const entry = { id: 0, crawlId: 1, settingsVersion, segment: null, items };
    const texts = (await unindexedPages(database, entry, settings)).map((page) => ({
      page,
      ...textEntryOf(page, items[page.urlId - items[0].urlId]),
    }));
    await saveTexts(database, entry, texts, true);
  }
}

/** Copies pages 1 to `count` to the ids that follow `after`. Each copy has a digest of its own, so search shows it. */
export async function copyPages(database: Database, count: number, after: number) {
  const copies = (table: string, columns: string) => `
    INSERT INTO ${table} (crawl_id, url_id, digest, ${columns})
    SELECT 1, url_id + ${after}, url_id + ${after}, ${columns} FROM ${table} WHERE crawl_id = 1 AND url_id <= ${count} ORDER BY url_id`;
  await database.query(
    addUrls(`SELECT id + ${after} AS id, host, title FROM urls JOIN pages ON pages.crawl_id = 1 AND url_id = id
      WHERE urls.crawl_id = 1 AND id <= ${count} AND url_id <= ${count}`),
  );
  await database.query(copies('search_entries', 'language, terms'));
  await database.query(copies('text_entries', 'source, terms, sequence, body'));
}

export const LAST_PAGES = 400;

/** These stay in GIN's list of pending entries, which every search must read, as a crawl's latest pages do. */
export async function addLastPages(database: Database, after: number) {
  const pages = pagesAfter(after, LAST_PAGES);
  pages[LAST_PAGES - 1].text += ` ${LAST_PHRASE}`;
  await addPages(database, pages);
}
