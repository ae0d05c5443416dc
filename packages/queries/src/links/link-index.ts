// Which pages link to a URL. A GIN index on pages.links would slow every crawl's commits, so a crawl gets this one
// when it is first asked. Pages are indexed in blocks of ids. A commit only notes that a block is stale, and a stale
// block is scanned until it is indexed again, so an answer never depends on how recent the index is.
import { deletedError, lockCrawl, type Crawl, type Database, type Sql } from '@crawlfleet/database';
import { linkListsById, type LinkList } from './link-lists.ts';

/** These two are part of the stored format. A link is stored as `target * BLOCK + source % BLOCK`. */
const BLOCK = 8192;
const BUCKETS = 2048;

/** Scanning so many is quick, and spares a small crawl the index. */
const MAX_SCANNED_BLOCKS = 8;
const BLOCKS_IN_READ = 32;

export const blocksOf = (urlIds: number[]): number[] => [...new Set(urlIds.map((id) => Math.floor(id / BLOCK)))];

const lastBlockOf = ({ lastUrlId }: Crawl): number => Math.floor(lastUrlId / BLOCK);

const hasIndex = (crawlId: string): string => `EXISTS (SELECT FROM link_indexes WHERE crawl_id = ${crawlId})`;

/** SQL for a commit, under the crawl's shared lock. It does nothing for a crawl without an index. */
export const noteStaleBlocks = (crawlId: string, blocks: string): string => `
  INSERT INTO stale_link_blocks (crawl_id, block)
  SELECT ${crawlId}::integer, unnest(${blocks}::integer[]) WHERE ${hasIndex(`${crawlId}::integer`)}`;

const pagesIn = (block: string): string => `
  pages WHERE crawl_id = $1 AND url_id >= ${block}::bigint * ${BLOCK} AND url_id < (${block}::bigint + 1) * ${BLOCK}`;

const COUNT_STALE = `
  SELECT (SELECT count(DISTINCT block) FROM stale_link_blocks WHERE crawl_id = $1) AS blocks
  FROM link_indexes WHERE crawl_id = $1`;

const START = `
  WITH started AS (INSERT INTO link_indexes VALUES ($1) ON CONFLICT DO NOTHING RETURNING crawl_id)
  INSERT INTO stale_link_blocks (crawl_id, block) SELECT crawl_id, generate_series(0, $2::integer) FROM started`;

const FILL_BUCKETS = `
  INSERT INTO link_buckets (crawl_id, block, bucket, links)
  SELECT $1::integer, $2::integer, target % ${BUCKETS}, array_agg(target * ${BLOCK} + url_id % ${BLOCK})
  FROM (SELECT url_id, unnest(links) AS target FROM ${pagesIn('$2::integer')}) link GROUP BY 3`;

const FIND_SOURCES = `
  SELECT to_json(CASE
    WHEN ${hasIndex('$1')} AND (SELECT true FROM stale_link_blocks WHERE crawl_id = $1 AND block = b.id LIMIT 1) IS NULL
    THEN ARRAY(
      SELECT DISTINCT b.id::bigint * ${BLOCK} + link % ${BLOCK}
      FROM unnest((
        SELECT links FROM link_buckets WHERE crawl_id = $1 AND block = b.id AND bucket = $2::bigint % ${BUCKETS})) AS link
      WHERE link / ${BLOCK} = $2 ORDER BY 1)
    ELSE ARRAY(SELECT url_id FROM ${pagesIn('b.id')} AND $2 = ANY(links) ORDER BY url_id) END) AS ids
  FROM generate_series($3::integer, $4::integer) AS b (id) ORDER BY b.id`;

/** How many blocks `buildLinkIndex` would index, or 0 if a lookup is quick without. */
export async function linkIndexWork(sql: Sql, crawl: Crawl): Promise<number> {
  const [stale] = await sql.query<{ blocks: number }>(COUNT_STALE, [crawl.id]);
  const blocks = stale?.blocks ?? lastBlockOf(crawl) + 1;
  return blocks > MAX_SCANNED_BLOCKS ? blocks : 0;
}

/** Indexes each stale block once, and yields after each. Stopping keeps the work, and callers side by side share it. */
export async function* buildLinkIndex(database: Database, crawl: Crawl): AsyncIterable<void> {
  // The lock waits for the commits that have not seen the index.
  await database.transaction(async (sql) => {
    const current = await lockCrawl(sql, crawl.id);
    if (!current) throw deletedError(crawl);
    await sql.query(START, [crawl.id, lastBlockOf(current)]);
  });
  for (let block: number | null = -1; (block = await indexNextBlock(database, crawl.id, block)) !== null;) yield;
}

function indexNextBlock(database: Database, crawlId: number, after: number): Promise<number | null> {
  return database.transaction(async (sql) => {
    // Other builders wait for this row, and so does a delete, which removes it first.
    const locked = await sql.query('SELECT FROM link_indexes WHERE crawl_id = $1 FOR UPDATE', [crawlId]);
    const [next] = await sql.query<{ block: number }>(
      'SELECT block FROM stale_link_blocks WHERE crawl_id = $1 AND block > $2 ORDER BY block LIMIT 1',
      [crawlId, after],
    );
    if (locked.length === 0 || !next) return null;
    const key = [crawlId, next.block];
    // The notes go before the pages are read, so a commit in between leaves its own.
    await sql.batch({
      notes: ['DELETE FROM stale_link_blocks WHERE crawl_id = $1 AND block = $2', key],
      cleared: ['DELETE FROM link_buckets WHERE crawl_id = $1 AND block = $2', key],
      memory: [`SET LOCAL work_mem = '64MB'`, []],
      filled: [FILL_BUCKETS, key],
    });
    return next.block;
  });
}

/** The links of the pages that link to a URL. A page that has dropped that link since it was indexed may be among them. */
export async function* linkListsTo(sql: Sql, crawl: Crawl, urlId: number): AsyncIterable<LinkList[]> {
  const last = lastBlockOf(crawl);
  for (let first = 0; first <= last; first += BLOCKS_IN_READ) {
    const blocks = await sql.query<{ ids: number[] }>(FIND_SOURCES, [
      crawl.id,
      urlId,
      first,
      Math.min(first + BLOCKS_IN_READ - 1, last),
    ]);
    yield* linkListsById(
      sql,
      crawl.id,
      blocks.flatMap(({ ids }) => ids),
    );
  }
}
