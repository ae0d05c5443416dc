// What follows when a known URL is reached by a shorter path, or gains importance.
import type { Crawl, Statement } from '@crawlfleet/database';
import { BEYOND_ANY_DEPTH, LANE } from '@crawlfleet/rules';

export interface Promotion {
  id: number;
  depth?: number;
  cash?: number;
}

// A locked row is leaving its lane, or being moved by another commit. Not waiting for it rules out a deadlock.
const RERANK = `
  UPDATE frontier f
  SET rank = CASE WHEN change.cash > 0 THEN least(f.rank, 0) - change.cash ELSE least(f.rank, change.depth) END
  FROM json_to_recordset($2::json) AS change (id bigint, depth integer, cash float8)
  CROSS JOIN LATERAL (
    SELECT ctid FROM frontier WHERE crawl_id = $1 AND url_id = change.id AND lane = ${LANE.fresh}
      AND rank <= ${BEYOND_ANY_DEPTH}
    FOR UPDATE SKIP LOCKED) found
  WHERE f.ctid = found.ctid`;

/** Moves URLs forward, if they are still in the frontier and no plug-in has put them last. */
export function promote(crawl: Crawl, promotions: Promotion[]): Statement[] {
  const byId = new Map<number, Promotion>();
  for (const { id, depth, cash = 0 } of promotions) {
    const before = byId.get(id);
    byId.set(id, { id, depth: depth ?? before?.depth, cash: cash + (before?.cash ?? 0) });
  }
  return byId.size > 0 ? [[RERANK, [crawl.id, JSON.stringify([...byId.values()])]]] : [];
}

/** Writing a row that is there already gives it a new xmin, which tells a scheduler that is checking it to do so again. */
export const RECHECK_AGAIN = 'ON CONFLICT (crawl_id, url_id) DO UPDATE SET url_id = excluded.url_id';

// A URL without a page needs no recheck. The commit of its page locks the URL, and notes one if the depth has dropped.
const NOTE_PAGES = `
  INSERT INTO rechecks (crawl_id, url_id) SELECT $1, id FROM unnest($2::bigint[]) AS id
  WHERE (SELECT true FROM pages WHERE crawl_id = $1 AND url_id = id AND (links <> '{}' OR code IN ('trap', 'sign_out_link')))
  ${RECHECK_AGAIN}`;

/** Has the links of these URLs' pages admitted again. The URLs must be locked. */
export function recheckPages(crawl: Crawl, urlIds: number[]): Statement[] {
  return urlIds.length > 0 ? [[NOTE_PAGES, [crawl.id, urlIds]]] : [];
}

const NOTE_ALL = `
  INSERT INTO rechecks (crawl_id, url_id) SELECT $1, id FROM unnest($2::bigint[]) AS id ${RECHECK_AGAIN}`;

/** Has these URLs' kinds judged again. The URLs must be locked. */
export function recheckKinds(crawl: Crawl, urlIds: number[]): Statement[] {
  return urlIds.length > 0 ? [[NOTE_ALL, [crawl.id, urlIds]]] : [];
}
