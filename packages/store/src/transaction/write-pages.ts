import { KINDS } from '@crawlfleet/model';
import type { Statement } from '../database/database.ts';
import { toJson } from '../encode.ts';
import { blocksOf, noteStaleBlocks } from '../links/link-index.ts';
import { indexPages, unindexPages } from '../search/index-pages.ts';
import { isSamePage, PAGE_COLUMNS } from './page-record.ts';
import type { KnownUrl, Result, Step } from './page-steps.ts';
import { NOTE_FIX_AGAIN } from './promotions.ts';
import { LOCK_URLS } from './url-changes.ts';
import { queueTexts } from '../search/text-backlog.ts';

/** `$3` is true if a URL may be queued again, which is when its kind and its place in the frontier matter. */
const IN_FRONTIER = '($3 AND (SELECT count(*) > 0 FROM frontier WHERE crawl_id = $1 AND url_id = u.id))';
const NEXT_KIND = 'CASE WHEN $3 THEN (SELECT kind FROM urls WHERE crawl_id = $1 AND id = u.id) END';
const VERSION = `concat((SELECT xmin FROM pages WHERE crawl_id = $1 AND url_id = u.id), ${IN_FRONTIER}, ${NEXT_KIND})`;

// Each URL is looked up by its whole key. Given `id = ANY`, Postgres may read all of the crawl's URLs.
const READ_URLS = `
  SELECT u.id, u.kind, u.depth, u.depths, u.nesting, u.hops, u.host,
    u.via_trap AS "viaTrap", u.kind = 'sitemap' AND u.referrer_id IS NULL AS "isGuess",
    ${IN_FRONTIER} AS "inFrontier", ${VERSION} AS version,
    (SELECT to_json(p) FROM pages p WHERE crawl_id = $1 AND url_id = u.id) AS page
  FROM unnest($2::bigint[]) AS wanted (id)
  CROSS JOIN LATERAL (SELECT * FROM urls WHERE crawl_id = $1 AND id = wanted.id LIMIT 1) u`;

// A page whose depth has dropped since its links were admitted gets a depth fix, and so does every redirect,
// and a URL that was blocked as a trap's while an ordinary page was found to link to it.
// So does one whose kind is in question: it was fetched as another, or is embedded and also found otherwise.
const CHECK_URLS = `
  WITH u AS MATERIALIZED (
    SELECT * FROM json_to_recordset($2::json) AS known (
      id bigint, version text, kind text, depth integer, "isRedirect" boolean, "isTrapped" boolean)
  ), noted AS (
    INSERT INTO depth_fixes (crawl_id, url_id) SELECT $1, id FROM u
    WHERE "isRedirect" OR (
      SELECT depth < u.depth OR kind <> u.kind OR depths ? 'asset' OR ("isTrapped" AND via_trap IS NULL)
      FROM urls WHERE crawl_id = $1 AND id = u.id)
    ${NOTE_FIX_AGAIN}
  )
  SELECT require_fresh(bool_and(version = ${VERSION})) FROM u`;

const DELETE_PAGES = 'DELETE FROM pages WHERE crawl_id = $1 AND url_id = ANY($2::bigint[])';

const INSERT_PAGES = `
  WITH noted AS (${noteStaleBlocks('$2', '$3')})
  INSERT INTO pages (${PAGE_COLUMNS.join(', ')})
  SELECT ${PAGE_COLUMNS.join(', ')} FROM json_populate_recordset(NULL::pages, $1::json)`;

export interface KnownUrls {
  byId: Map<number, KnownUrl & { version: string }>;
  mayRequeue: boolean;
}

const mayRequeueOne = (results: Result[]): boolean =>
  results.some(({ parsed }) => parsed === 'missing' || parsed?.reloads);

/** `knownUrlsOf` reads its answer. */
export function selectUrls(crawlId: number, results: Result[]): Statement {
  return [READ_URLS, [crawlId, results.map(({ outcome }) => outcome.urlId), mayRequeueOne(results)]];
}

export function knownUrlsOf(rows: unknown[], results: Result[]): KnownUrls {
  const urls = rows as (KnownUrl & { version: string })[];
  return { byId: new Map(urls.map((url) => [url.id, url])), mayRequeue: mayRequeueOne(results) };
}

/** A redirect, or a page with one link that a redirect led to, as one that sets a cookie and refreshes is. */
const mayBeDetour = ({ url, page }: Step): boolean =>
  page.state === 'redirected' || (url.hops > 0 && page.links.length - page.embeds === 1);

/** Locks the URLs, and fails the batch if another commit has written one of their pages since they were read. */
export function checkUrls(crawlId: number, { byId, mayRequeue }: KnownUrls, steps: Step[]): Statement[] {
  if (byId.size === 0) return [];
  const redirects = new Set(steps.filter(mayBeDetour).map(({ url }) => url.id));
  const trapped = new Set(steps.filter(({ page }) => page.code === 'trap').map(({ url }) => url.id));
  const fetchedAs = new Map(steps.map(({ url, outcome }) => [url.id, outcome.kind]));
  const known = Array.from(byId.values(), ({ id, version, depth }) => ({
    id,
    version,
    kind: fetchedAs.get(id),
    depth,
    isRedirect: redirects.has(id),
    isTrapped: trapped.has(id),
  }));
  return [
    [LOCK_URLS, [crawlId, [...byId.keys()]]],
    [CHECK_URLS, [crawlId, JSON.stringify(known), mayRequeue]],
  ];
}

const isSearchable = ({ page, outcome }: Step): boolean =>
  page.state === 'done' && !page.noindex && KINDS[outcome.kind].isDocument;

const mayGainLinks = ({ url, page }: Step): boolean => page.links.some((id, at) => id !== url.page?.links[at]);

export function writePages(crawlId: number, steps: Step[]): Statement[] {
  // A page that is written loses its position, so `export --follow` gives it again. An unchanged one is left alone.
  const changed = steps.filter(({ url, page }) => !url.page || !isSamePage(url.page, page));
  const replaced = changed.filter(({ url }) => url.page).map(({ url }) => url.id);
  const statements: Statement[] = [];
  if (replaced.length > 0) statements.push([DELETE_PAGES, [crawlId, replaced]]);
  if (changed.length > 0) {
    const staleBlocks = blocksOf(changed.filter(mayGainLinks).map(({ url }) => url.id));
    statements.push([INSERT_PAGES, [toJson(changed.map(({ page }) => page)), crawlId, staleBlocks]]);
  }

  const entries = steps
    .filter((step) => step.found && isSearchable(step))
    .map(({ url, outcome, page }) => {
      const { title = null, lang = null, charset = null, charset_source: charsetSource = null } = page;
      // An app's pages all come as the same bytes, so they are copies only if a browser made the same of them.
      const digest = page.rendered ? `${page.digest} ${page.text_hash} ${title}` : (page.digest ?? null);
      return { urlId: url.id, url: outcome.url, host: url.host, title, digest, lang, charset, charsetSource };
    });
  const hidden = steps.filter((step) => step.url.page && !isSearchable(step)).map(({ url }) => url.id);
  return [...statements, ...indexPages(crawlId, entries), ...unindexPages(crawlId, hidden)];
}

/** For a crawl with `--full-text`. At most one statement, which gives the new backlog entries. */
export function queuePageTexts(crawlId: number, steps: Step[]): Statement[] {
  const read = steps.filter((step) => step.found && isSearchable(step));
  return queueTexts(
    crawlId,
    read.map(({ outcome: { urlId, url }, page }) => ({ urlId, url, segmentId: page.segment_id ?? null })),
  );
}
