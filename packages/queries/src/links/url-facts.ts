// What reports need to know of a crawl's URLs: sets of them by id, and a few facts on each.
import type { Sql } from '@crawlfleet/database';
import type { LinkHint, Problem, UrlKind, UrlState } from '@crawlfleet/model';
import { idRanges } from '../rows.ts';

const IDS_IN_SCAN = 20_000;
const TITLES_IN_SCAN = 1000;

const within = (table: string, id = 'url_id'): string =>
  `SELECT ${id} AS id FROM ${table} WHERE crawl_id = $1 AND ${id} > $2 AND ${id} <= $3`;
const URLS = within('urls', 'id');
const PAGES = within('pages');

const IS_PAGE = `(SELECT kind FROM urls WHERE crawl_id = $1 AND id = url_id) = 'page'`;

// A seed or a link may turn out to be a sitemap or feed. Apart from those, only HTML has links.
const IS_DOCUMENT = `state = 'done' AND kind IS NULL
  AND (cardinality(links) = 0 OR coalesce(content_type, '') !~* '[/+](xml|gzip|x-gzip|plain)' OR content_type ~* 'html')
  AND ${IS_PAGE}`;

const SELECTIONS = {
  seeds: within('seeds'),
  /** Those that were guessed or that robots.txt may name, and so need no link. */
  topSitemaps: `${URLS} AND kind = 'sitemap' AND hops = 0`,
  documents: `${PAGES} AND ${IS_DOCUMENT}`,
  noindex: `${PAGES} AND noindex AND ${IS_DOCUMENT}`,
  redirects: `${PAGES} AND location IS NOT NULL AND state IN ('redirected', 'failed')`,
  redirectedPages: `${PAGES} AND state = 'redirected' AND ${IS_PAGE}`,
  redirectsAndRefreshes: `${PAGES} AND (location IS NOT NULL AND state IN ('redirected', 'failed') OR refresh IS NOT NULL AND state = 'done')`,
  nofollow: `${PAGES} AND nofollow AND state = 'done' AND kind IS NULL`,
  /** Null is not known, so such a page must be read. */
  withFragmentLinks: `${PAGES} AND has_fragment_links IS NOT FALSE AND ${IS_DOCUMENT}`,
  /** Their last fetch gave no content. */
  troubled: `${PAGES} AND (code IS NOT NULL OR status >= 400)`,
  leftOut: `${URLS} AND left_out IS NOT NULL`,
  outOfScope: `${URLS} AND left_out = 'out_of_scope'`,
  /** Another URL was fetched in their place. */
  stripped: `${URLS} AND left_out IN ('strip_param', 'alias')`,
  queued: `(${URLS} AND left_out IS NULL EXCEPT ${PAGES}) UNION ${within('frontier')}`,
};

export type UrlSelection = keyof typeof SELECTIONS;

/** In no order. Batches are bounded, and may be empty. */
export async function* selectUrlIds(sql: Sql, crawlId: number, selection: UrlSelection): AsyncIterable<number[]> {
  // One array, since a row for each id takes many times the memory.
  const statement = `SELECT to_json(ARRAY(${SELECTIONS[selection]})) AS ids`;
  for await (const range of idRanges(sql, crawlId, IDS_IN_SCAN))
    for (const { ids } of await sql.query<{ ids: number[] }>(statement, [crawlId, ...range])) yield ids;
}

const TITLES = `
  SELECT url_id AS id, md5(title) AS digest FROM pages
  WHERE crawl_id = $1 AND url_id > $2 AND url_id <= $3 AND title <> '' AND ${IS_DOCUMENT}`;

/** Each titled document, with its title's MD5 in hex. */
export async function* titleDigests(sql: Sql, crawlId: number): AsyncIterable<{ id: number; digest: string }[]> {
  for await (const range of idRanges(sql, crawlId, TITLES_IN_SCAN)) yield await sql.query(TITLES, [crawlId, ...range]);
}

export interface UrlFacts {
  id: number;
  url: string;
  kind: UrlKind;
  state: UrlState;
  leftOut: string | null;
  hint: LinkHint | null;
  status: number | null;
  title: string | null;
  canonical: string | null;
  location: string | null;
  locationId: number | null;
  /** Where it sends a visitor at once, though it counts as a page. */
  refresh: string | null;
  problem: Problem | null;
  /** It leaves the scope, or is on a domain that has no seed. */
  isExternal: boolean;
}

// LIMIT keeps each join a lookup by key. A redirect's first link is its target.
const FACTS = `
  SELECT u.id, u.url, coalesce(p.kind, u.kind) AS kind, coalesce(p.state, 'queued') AS state, u.left_out AS "leftOut",
    u.hint, p.status, p.title, p.canonical, p.location, CASE WHEN p.location IS NOT NULL THEN p.links[1] END AS "locationId",
    CASE WHEN p.state = 'done' THEN p.refresh END AS refresh,
    CASE WHEN p.code IS NOT NULL THEN json_build_object('code', p.code, 'message', p.message) END AS problem,
    coalesce(p.kind, u.kind) = 'external' OR (
      SELECT true FROM roots WHERE crawl_id = $1 AND domain = (SELECT domain FROM queues WHERE host = u.host AND crawl_id = $1)
      LIMIT 1) IS NULL AS "isExternal"
  FROM unnest($2::bigint[]) WITH ORDINALITY AS wanted (id, position)
  CROSS JOIN LATERAL (SELECT * FROM urls WHERE crawl_id = $1 AND id = wanted.id LIMIT 1) u
  LEFT JOIN LATERAL (SELECT * FROM pages WHERE crawl_id = $1 AND url_id = u.id LIMIT 1) p ON true
  ORDER BY wanted.position`;

/** In the order of the ids. */
export async function urlFacts(sql: Sql, crawlId: number, ids: number[]): Promise<UrlFacts[]> {
  return ids.length === 0 ? [] : sql.query<UrlFacts>(FACTS, [crawlId, ids]);
}

/** The robots.txt that the crawl holds for the origin of the page that led to a URL. */
export async function referrersRobots(
  sql: Sql,
  crawlId: number,
  urlId: number,
): Promise<{ origin: string; robots: string | null } | undefined> {
  const [found] = await sql.query<{ origin: string; state: { robots: string | null } }>(
    `SELECT o.origin, o.state FROM urls r JOIN origins o ON o.host = r.host AND o.crawl_id = $1
     WHERE r.crawl_id = $1 AND r.id = (SELECT referrer_id FROM urls WHERE crawl_id = $1 AND id = $2)
       AND starts_with(r.url, o.origin || '/')`,
    [crawlId, urlId],
  );
  return found && { origin: found.origin, robots: found.state.robots };
}
