import { urlKey, type Sql } from '@crawlfleet/database';
import type { Problem, Rendering, UrlKind } from '@crawlfleet/model';
import { depthsOfUrl, type LeftOut, type UrlCandidate } from '@crawlfleet/rules';

/** A URL's row in the frontier. */
export interface FrontierEntry {
  lane: number;
  rank: number;
  attempts: number;
  lastError: string | null;
}

export interface UrlHistory extends Pick<UrlCandidate, 'depths' | 'nesting' | 'hint'> {
  kind: UrlKind;
  viaTrap: string | null;
  depth: number;
  leftOut: LeftOut | null;
  /** The referrers from a seed to it. Of a very long chain, the last 100. */
  chain: string[];
  waiting: FrontierEntry | null;
  /** Why the last recrawl could not fetch it. */
  revisitProblem: Problem | null;
  rendering: Rendering | null;
  awaitsRender: boolean;
  /** The crawl's first page in search with the same content, unless it is that page. */
  copyOf: string | null;
}

const FIND = `
  WITH RECURSIVE path AS (
    SELECT 0 AS step, url, referrer_id FROM urls WHERE key = $2
    UNION ALL
    SELECT step + 1, r.url, r.referrer_id FROM path
    CROSS JOIN LATERAL (SELECT url, referrer_id FROM urls WHERE crawl_id = $1 AND id = path.referrer_id LIMIT 1) r
    WHERE step < 100
  )
  SELECT kind, depth, depths, nesting, hint, via_trap AS "viaTrap", left_out AS "leftOut",
    ARRAY(SELECT url FROM path ORDER BY step DESC) AS chain,
    (SELECT json_build_object('lane', lane, 'rank', rank, 'attempts', attempts, 'lastError', last_error)
     FROM frontier WHERE crawl_id = $1 AND url_id = u.id) AS waiting,
    (SELECT json_build_object('code', code, 'message', message) FROM pages
     WHERE crawl_id = $1 AND url_id = u.id AND state = 'done' AND code IS NOT NULL) AS "revisitProblem",
    (SELECT rendering FROM pages WHERE crawl_id = $1 AND url_id = u.id) AS rendering,
    EXISTS (SELECT FROM renders WHERE crawl_id = $1 AND host = u.host AND url_id = u.id) AS "awaitsRender",
    (SELECT (SELECT url FROM urls WHERE crawl_id = $1 AND id = earliest.url_id) FROM search_entries own
     CROSS JOIN LATERAL (
       SELECT url_id FROM search_entries WHERE digest = own.digest AND position < own.position AND crawl_id + 0 = $1
       ORDER BY position LIMIT 1) earliest
     WHERE own.crawl_id = $1 AND own.url_id = u.id) AS "copyOf"
  FROM urls u WHERE key = $2`;

/** Undefined if the crawl has never seen the URL. */
export async function urlHistory(sql: Sql, crawlId: number, normalUrl: string): Promise<UrlHistory | undefined> {
  const [found] = await sql.query<UrlHistory>(FIND, [crawlId, urlKey(crawlId, normalUrl)]);
  return found && { ...found, depths: depthsOfUrl(found) };
}
