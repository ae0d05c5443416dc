// `depth_fixes` names pages to look at again, for what commits that run side by side cannot see of each other:
// a page whose depth has dropped, and a redirect that may have closed a loop.
import type { LinkHint, UrlKind } from '@crawlfleet/model';
import { shareCrawl } from '../crawl-lock.ts';
import { crawlById } from '../crawls.ts';
import type { Database } from '../database/database.ts';
import { admit } from './admit.ts';
import { withCrawlTransaction } from './crawl-transaction.ts';
import { endRedirectLoops, findRedirectLoops } from './redirect-loops.ts';

const CHUNK = 500;
const LOOKED_AT = 20_000;

// The shallowest go first, so that a page is seldom fixed twice. A redirect's first link is its target, and any others are
// those of a page that refreshes.
const READ = `
  WITH taken AS MATERIALIZED (
    SELECT fix.url_id, fix.version, (SELECT depth FROM urls WHERE crawl_id = $1 AND id = fix.url_id) AS depth
    FROM (SELECT url_id, xmin::text AS version FROM depth_fixes WHERE crawl_id = $1 ORDER BY url_id LIMIT ${LOOKED_AT}) fix
    ORDER BY depth LIMIT ${CHUNK}
  ), shortest AS (
    SELECT DISTINCT ON (link) link, taken.depth + CASE WHEN p.redirects AND position > 1 THEN 1 ELSE p.link_step END AS depth, taken.url_id
    FROM taken
    CROSS JOIN LATERAL (
      SELECT links, link_step, location IS NOT NULL AS redirects FROM pages WHERE crawl_id = $1 AND url_id = taken.url_id LIMIT 1) p
    CROSS JOIN LATERAL unnest(p.links) WITH ORDINALITY AS each (link, position)
    ORDER BY link, 2
  ), shorter AS (
    SELECT u.url, u.kind, u.hint, shortest.depth, shortest.url_id AS "referrerId"
    FROM shortest
    CROSS JOIN LATERAL (SELECT url, kind, hint, depth FROM urls WHERE crawl_id = $1 AND id = shortest.link LIMIT 1) u
    WHERE shortest.depth < u.depth
  )
  SELECT (SELECT coalesce(json_agg(json_build_object('id', url_id, 'version', version)), '[]') FROM taken) AS fixes,
    (SELECT coalesce(json_agg(shorter), '[]') FROM shorter) AS shorter`;

// A row that has been noted again since it was read stays.
const REMOVE = `
  DELETE FROM depth_fixes WHERE ctid = ANY(ARRAY(
    SELECT found.ctid FROM json_to_recordset($2::json) AS fix (id bigint, version text)
    CROSS JOIN LATERAL (
      SELECT ctid FROM depth_fixes WHERE crawl_id = $1 AND url_id = fix.id AND xmin::text = fix.version
      FOR UPDATE SKIP LOCKED) found))`;

interface Work {
  fixes: { id: number; version: string }[];
  shorter: { url: string; kind: UrlKind; hint: LinkHint | null; depth: number; referrerId: number }[];
}

/** Admits again the stored links of some of the pages, and ends their redirect loops. True if more are waiting. */
export async function fixDepths(database: Database, crawlId: number): Promise<boolean> {
  const inLoops = await database.session(async (sql) => {
    const [crawl, [work]] = await Promise.all([crawlById(sql, crawlId), sql.query<Work>(READ, [crawlId])]);
    if (!crawl || !work) return [];
    // Stored links have no hints, so each URL keeps its own.
    const discoveries = work.shorter.map(({ url, hint, ...path }) => ({
      ...path,
      urls: [url],
      hints: new Map([[url, hint]]),
      hops: 0,
      cash: 0,
    }));
    const { promotions } = await admit({ sql, crawl, guards: shareCrawl(crawl) }, discoveries);
    const ids = work.fixes.map(({ id }) => id);
    const loops = new Set((await findRedirectLoops(sql, crawlId, ids)).map(({ start }) => start));
    const done = work.fixes.filter(({ id }) => !loops.has(id));
    await sql.batch([...promotions, [REMOVE, [crawlId, JSON.stringify(done)]]]);
    return work.fixes.filter(({ id }) => loops.has(id));
  });
  if (inLoops.length > 0) {
    await withCrawlTransaction(database, crawlId, async (transaction) => {
      await endRedirectLoops(
        transaction,
        inLoops.map(({ id }) => id),
      );
      await transaction.sql.query(REMOVE, [crawlId, JSON.stringify(inLoops)]);
    });
  }
  const waiting = `SELECT FROM depth_fixes WHERE crawl_id = $1 AND (SELECT state FROM crawls WHERE id = $1) <> 'deleting' LIMIT 1`;
  return (await database.query(waiting, [crawlId])).length > 0;
}
