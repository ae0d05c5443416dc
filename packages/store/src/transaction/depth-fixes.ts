// `depth_fixes` names pages to look at again, for what commits that run side by side cannot see of each other:
// a page whose depth has dropped, a redirect that may have closed a loop, and a URL that was blocked as a trap's
// before an ordinary page was found to link to it.
import type { LinkHint, UrlKind } from '@crawlfleet/model';
import { shareCrawl } from '../crawl-lock.ts';
import { crawlById } from '../crawls.ts';
import type { Database } from '../database/database.ts';
import { admit } from './admit.ts';
import { withCrawlTransaction } from './crawl-transaction.ts';
import { endRedirectLoops, findRedirectLoops } from './redirect-loops.ts';
import { requeue } from './requeue.ts';

const CHUNK = 500;
const LOOKED_AT = 20_000;

// The shallowest go first, so that a page is seldom fixed twice. A redirect's first link is its target, and any others are
// those of a page that refreshes.
const READ = `
  WITH taken AS MATERIALIZED (
    SELECT fix.url_id, fix.version, u.depth, u.via_trap
    FROM (SELECT url_id, xmin::text AS version FROM depth_fixes WHERE crawl_id = $1 ORDER BY url_id LIMIT ${LOOKED_AT}) fix
    LEFT JOIN LATERAL (SELECT depth, via_trap FROM urls WHERE crawl_id = $1 AND id = fix.url_id LIMIT 1) u ON true
    ORDER BY depth LIMIT ${CHUNK}
  ), page AS MATERIALIZED (
    SELECT taken.url_id, taken.depth, p.link_step, p.links, p.location IS NOT NULL AS redirects,
      p.code = 'trap' AND taken.via_trap IS NULL AS is_freed,
      CASE WHEN p.state = 'redirected' THEN taken.via_trap ELSE p.trap_pattern END AS via_trap
    FROM taken CROSS JOIN LATERAL (SELECT * FROM pages WHERE crawl_id = $1 AND url_id = taken.url_id LIMIT 1) p
  ), shortest AS (
    SELECT DISTINCT ON (link, via_trap) link, via_trap,
      depth + CASE WHEN redirects AND position > 1 THEN 1 ELSE link_step END AS depth, url_id
    FROM page CROSS JOIN LATERAL unnest(links) WITH ORDINALITY AS each (link, position)
    ORDER BY link, via_trap, 3
  ), shorter AS (
    SELECT u.url, u.kind, u.hint, shortest.depth, shortest.url_id AS "referrerId", shortest.via_trap AS "viaTrap"
    FROM shortest
    CROSS JOIN LATERAL (SELECT url, kind, hint, depth, via_trap FROM urls WHERE crawl_id = $1 AND id = shortest.link LIMIT 1) u
    WHERE shortest.depth < u.depth OR (shortest.via_trap IS NULL AND u.via_trap IS NOT NULL)
  )
  SELECT (SELECT coalesce(json_agg(json_build_object('id', url_id, 'version', version)), '[]') FROM taken) AS fixes,
    (SELECT coalesce(json_agg(shorter), '[]') FROM shorter) AS shorter,
    to_json(ARRAY(SELECT url_id FROM page WHERE is_freed)) AS freed`;

const STILL_TRAPPED = `SELECT url_id AS id FROM pages WHERE crawl_id = $1 AND url_id = ANY($2::bigint[]) AND code = 'trap'`;

const REOPEN = `UPDATE crawls SET state = 'running', reason = NULL, ended_at = NULL WHERE id = $1 AND state = 'finished'`;

// A row that has been noted again since it was read stays.
const REMOVE = `
  DELETE FROM depth_fixes WHERE ctid = ANY(ARRAY(
    SELECT found.ctid FROM json_to_recordset($2::json) AS fix (id bigint, version text)
    CROSS JOIN LATERAL (
      SELECT ctid FROM depth_fixes WHERE crawl_id = $1 AND url_id = fix.id AND xmin::text = fix.version
      FOR UPDATE SKIP LOCKED) found))`;

interface Work {
  fixes: { id: number; version: string }[];
  shorter: {
    url: string;
    kind: UrlKind;
    hint: LinkHint | null;
    depth: number;
    referrerId: number;
    viaTrap: string | null;
  }[];
  freed: number[];
}

/**
 * Admits again the stored links of some of the pages, ends their redirect loops, and queues those that
 * no trap holds any more. True if more are waiting.
 */
export async function fixDepths(database: Database, crawlId: number): Promise<boolean> {
  const needLock = await database.session(async (sql) => {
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
    const loops = await findRedirectLoops(sql, crawlId, ids);
    const left = new Set([...loops.map(({ start }) => start), ...work.freed]);
    const done = work.fixes.filter(({ id }) => !left.has(id));
    await sql.batch([...promotions, [REMOVE, [crawlId, JSON.stringify(done)]]]);
    return work.fixes.filter(({ id }) => left.has(id));
  });
  if (needLock.length > 0) {
    await withCrawlTransaction(database, crawlId, async (transaction) => {
      const ids = needLock.map(({ id }) => id);
      await endRedirectLoops(transaction, ids);
      const freed = await transaction.sql.query<{ id: number }>(STILL_TRAPPED, [crawlId, ids]);
      await requeue(
        transaction,
        freed.map(({ id }) => id),
        'forgotten',
      );
      if (freed.length > 0) await transaction.sql.query(REOPEN, [crawlId]);
      await transaction.sql.query(REMOVE, [crawlId, JSON.stringify(needLock)]);
    });
  }
  const waiting = `SELECT FROM depth_fixes WHERE crawl_id = $1 AND (SELECT state FROM crawls WHERE id = $1) <> 'deleting' LIMIT 1`;
  return (await database.query(waiting, [crawlId])).length > 0;
}
