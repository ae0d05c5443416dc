// `depth_fixes` names pages to look at again, for what commits that run side by side cannot see of each other:
// a page whose depth has dropped, a redirect that may have closed a loop, and a URL that was blocked as a trap's
// before an ordinary page was found to link to it. It also names URLs whose kind may have to change.
import { linkKindOf, type Depths, type LinkHint, type UrlKind } from '@crawlfleet/model';
import { shareCrawl } from '../crawl-lock.ts';
import { crawlById } from '../crawls.ts';
import type { Database } from '../database/database.ts';
import { admit } from './admit.ts';
import { reopen, withCrawlTransaction } from './crawl-transaction.ts';
import { endRedirectLoops, findRedirectLoops } from './redirect-loops.ts';
import { requeue } from './requeue.ts';
import { changeKinds, findKindChanges } from './kind-changes.ts';
import { depthsOfUrl, ROW_KIND } from '../kinds.ts';

const CHUNK = 500;
const LOOKED_AT = 20_000;

// The shallowest go first, so that a page is seldom fixed twice. A redirect's first link is its target, and any others are
// those of a page that refreshes. `way` is the kind that a URL is found as, or null for a link. The target of a redirect
// that is embedded is embedded too. A target with several depths is left for `admit` to compare.
const READ = `
  WITH taken AS MATERIALIZED (
    SELECT fix.url_id, fix.version, u.*
    FROM (SELECT url_id, xmin::text AS version FROM depth_fixes WHERE crawl_id = $1 ORDER BY url_id LIMIT ${LOOKED_AT}) fix
    LEFT JOIN LATERAL (
      SELECT kind, depth, depths, nesting, via_trap FROM urls WHERE crawl_id = $1 AND id = fix.url_id LIMIT 1) u ON true
    ORDER BY depth LIMIT ${CHUNK}
  ), page AS MATERIALIZED (
    SELECT u.url_id, p.kind, p.link_step, p.links, p.embeds, p.location IS NOT NULL AS redirects,
      coalesce((u.depths ->> coalesce(p.kind, 'page'))::integer, u.depth) AS depth,
      (u.depths ->> 'asset')::integer AS embed_depth, u.nesting, ${ROW_KIND} <> u.kind AS has_other_kind,
      p.code = 'trap' AND u.via_trap IS NULL AS is_freed,
      CASE WHEN p.state = 'redirected' THEN u.via_trap ELSE p.trap_pattern END AS via_trap
    FROM taken u CROSS JOIN LATERAL (SELECT * FROM pages WHERE crawl_id = $1 AND url_id = u.url_id LIMIT 1) p
  ), path AS (
    SELECT link, way, via_trap, url_id, NULL::smallint AS nesting,
      depth + CASE WHEN way IS NOT NULL THEN 0 WHEN redirects AND position > 1 THEN 1 ELSE link_step END AS depth
    FROM page CROSS JOIN LATERAL unnest(links) WITH ORDINALITY AS each (link, position)
    CROSS JOIN LATERAL (SELECT CASE WHEN position > cardinality(links) - embeds THEN 'asset' ELSE kind END AS way) found
    UNION ALL
    SELECT links[1], 'asset', via_trap, url_id, nesting, embed_depth FROM page WHERE redirects AND embed_depth IS NOT NULL
  ), shortest AS (
    SELECT DISTINCT ON (link, way, via_trap) * FROM path ORDER BY link, way, via_trap, depth
  ), shorter AS (
    SELECT u.url, json_build_object('kind', u.kind, 'depth', u.depth, 'depths', u.depths) AS stored, u.hint, way,
      coalesce(shortest.nesting, u.nesting, 0) AS nesting, shortest.depth, shortest.url_id AS "referrerId",
      shortest.via_trap AS "viaTrap"
    FROM shortest CROSS JOIN LATERAL (SELECT * FROM urls WHERE crawl_id = $1 AND id = shortest.link LIMIT 1) u
    WHERE shortest.depth < u.depth OR (shortest.via_trap IS NULL AND u.via_trap IS NOT NULL)
      OR u.depths IS NOT NULL OR way <> u.kind
  )
  SELECT (SELECT coalesce(json_agg(json_build_object('id', url_id, 'version', version)), '[]') FROM taken) AS fixes,
    (SELECT coalesce(json_agg(shorter), '[]') FROM shorter) AS shorter,
    to_json(ARRAY(SELECT url_id FROM page WHERE is_freed)) AS freed,
    to_json(ARRAY(
      SELECT url_id FROM taken WHERE depths IS NOT NULL UNION SELECT url_id FROM page WHERE has_other_kind)) AS "inQuestion"`;

const STILL_TRAPPED = `SELECT url_id AS id FROM pages WHERE crawl_id = $1 AND url_id = ANY($2::bigint[]) AND code = 'trap'`;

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
    stored: { kind: UrlKind; depth: number; depths: Depths | null };
    way: UrlKind | null;
    nesting: number;
    hint: LinkHint | null;
    depth: number;
    referrerId: number;
    viaTrap: string | null;
  }[];
  freed: number[];
  inQuestion: number[];
}

/**
 * Admits again the stored links of some of the pages, ends their redirect loops, corrects their kinds, and queues those that
 * no trap holds any more. True if more are waiting.
 */
export async function fixDepths(database: Database, crawlId: number): Promise<boolean> {
  const needLock = await database.session(async (sql) => {
    const [crawl, [work]] = await Promise.all([crawlById(sql, crawlId), sql.query<Work>(READ, [crawlId])]);
    if (!crawl || !work) return [];
    // Stored links have no hints, so each URL keeps its own.
    const discoveries = work.shorter.map(({ url, hint, stored, way, ...path }) => ({
      ...path,
      kind: way ?? linkKindOf(depthsOfUrl(stored)) ?? 'page',
      urls: [url],
      hints: new Map([[url, hint]]),
      hops: 0,
      cash: 0,
    }));
    const { promotions } = await admit({ sql, crawl, guards: shareCrawl(crawl) }, discoveries);
    const ids = work.fixes.map(({ id }) => id);
    const loops = await findRedirectLoops(sql, crawlId, ids);
    const kinds = await findKindChanges(sql, crawl, work.inQuestion);
    const left = new Set([...loops.map(({ start }) => start), ...work.freed, ...kinds.map(({ url }) => url.id)]);
    const done = work.fixes.filter(({ id }) => !left.has(id));
    await sql.batch([...promotions, [REMOVE, [crawlId, JSON.stringify(done)]]]);
    return work.fixes.filter(({ id }) => left.has(id));
  });
  if (needLock.length > 0) {
    const ids = needLock.map(({ id }) => id);
    // Both may queue a URL, and a transaction does not see what it has queued.
    await withCrawlTransaction(database, crawlId, (transaction) => changeKinds(transaction, ids));
    await withCrawlTransaction(database, crawlId, async (transaction) => {
      await endRedirectLoops(transaction, ids);
      const freed = await transaction.sql.query<{ id: number }>(STILL_TRAPPED, [crawlId, ids]);
      await requeue(
        transaction,
        freed.map(({ id }) => id),
        'forgotten',
      );
      if (freed.length > 0) await reopen(transaction);
      await transaction.sql.query(REMOVE, [crawlId, JSON.stringify(needLock)]);
    });
  }
  const waiting = `SELECT FROM depth_fixes WHERE crawl_id = $1 AND (SELECT state FROM crawls WHERE id = $1) <> 'deleting' LIMIT 1`;
  return (await database.query(waiting, [crawlId])).length > 0;
}
