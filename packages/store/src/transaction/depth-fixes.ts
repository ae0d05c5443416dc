import type { UrlKind } from '@crawlfleet/model';
import type { Database } from '../database/database.ts';
import { admit } from './admit.ts';
import { withCrawlTransaction } from './crawl-transaction.ts';

const CHUNK = 500;
const LOOKED_AT = 20_000;

// The shallowest go first, so that a page is seldom fixed twice.
const TAKE = `
  WITH taken AS (
    SELECT fix.url_id, (SELECT depth FROM urls WHERE crawl_id = $1 AND id = fix.url_id) AS depth
    FROM (SELECT url_id FROM depth_fixes WHERE crawl_id = $1 ORDER BY url_id LIMIT ${LOOKED_AT}) fix
    ORDER BY depth LIMIT ${CHUNK}
  ), done AS (
    DELETE FROM depth_fixes WHERE crawl_id = $1 AND url_id = ANY(ARRAY(SELECT url_id FROM taken))
  ), shortest AS (
    SELECT DISTINCT ON (link) link, taken.depth + p.link_step AS depth, taken.url_id
    FROM taken
    CROSS JOIN LATERAL (SELECT links, link_step FROM pages WHERE crawl_id = $1 AND url_id = taken.url_id LIMIT 1) p
    CROSS JOIN LATERAL unnest(p.links) AS link
    ORDER BY link, 2
  )
  SELECT u.url, u.kind, shortest.depth, shortest.url_id AS "referrerId"
  FROM shortest
  CROSS JOIN LATERAL (SELECT url, kind, depth FROM urls WHERE crawl_id = $1 AND id = shortest.link LIMIT 1) u
  WHERE shortest.depth < u.depth`;

/** Passes a lowered depth on to the stored links of a chunk of pages. True if more are waiting. */
export async function fixDepths(database: Database, crawlId: number): Promise<boolean> {
  const more = await withCrawlTransaction(database, crawlId, async (transaction) => {
    type Shorter = { url: string; kind: UrlKind; depth: number; referrerId: number };
    const shorter = await transaction.sql.query<Shorter>(TAKE, [crawlId]);
    await admit(
      transaction,
      shorter.map(({ url, ...path }) => ({ ...path, urls: [url], hops: 0, cash: 0 })),
    );
    return transaction.sql.query('SELECT FROM depth_fixes WHERE crawl_id = $1 LIMIT 1', [crawlId]);
  });
  return more?.length === 1;
}
