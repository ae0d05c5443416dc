import type { Statement } from '@crawlfleet/database';
import { KINDS, type Outcome } from '@crawlfleet/model';
import { blocksOf, noteStaleBlocks } from '@crawlfleet/queries';
import type { Fate, KnownUrl, Page, Result } from '@crawlfleet/rules';
import { indexPages, unindexPages } from '@crawlfleet/search-index';
import { RECHECK_AGAIN } from '../admit/promotions.ts';
import { LOCK_URLS } from '../admit/url-changes.ts';
import type { EntryAddress } from '../backlog/entries.ts';
import { queueTexts } from '../backlog/text-backlog.ts';
import { INSERT_PAGES, isSamePage, pageOfUrl, pagesAsJson } from '../pages.ts';

/** `$3` is true if a URL may be queued again, which is when its kind and its place in the frontier matter. */
const IN_FRONTIER = '($3 AND (SELECT count(*) > 0 FROM frontier WHERE crawl_id = $1 AND url_id = u.id))';
const NEXT_KIND = 'CASE WHEN $3 THEN (SELECT kind FROM urls WHERE crawl_id = $1 AND id = u.id) END';
const VERSION = `concat((SELECT xmin FROM pages WHERE crawl_id = $1 AND url_id = u.id), ${IN_FRONTIER}, ${NEXT_KIND})`;

// Each URL is looked up by its whole key. Given `id = ANY`, Postgres may read all of the crawl's URLs.
const READ_URLS = `
  SELECT u.id, u.host, u.kind, u.depth, u.depths, u.nesting, u.referrer_id AS "referrerId", u.hops,
    u.via_trap AS "viaTrap", ${IN_FRONTIER} AS "inFrontier", ${VERSION} AS version, ${pageOfUrl()} AS page
  FROM unnest($2::bigint[]) AS wanted (id)
  CROSS JOIN LATERAL (SELECT * FROM urls WHERE crawl_id = $1 AND id = wanted.id LIMIT 1) u`;

// What other commits have changed of a URL since it was read is seen here, under its lock, and left for a recheck.
// So is what they may yet change unseen: a redirect may close a loop, and an embedded page may take another kind.
const CHECK_URLS = `
  WITH u AS MATERIALIZED (
    SELECT * FROM json_to_recordset($2::json) AS known (
      id bigint, version text, kind text, depth integer, "mayBeDetour" boolean, "isTrapped" boolean)
  ), noted AS (
    INSERT INTO rechecks (crawl_id, url_id) SELECT $1, id FROM u
    WHERE "mayBeDetour" OR (
      SELECT depth < u.depth OR kind <> u.kind OR depths ? 'asset' OR ("isTrapped" AND via_trap IS NULL)
      FROM urls WHERE crawl_id = $1 AND id = u.id)
    ${RECHECK_AGAIN}
  )
  SELECT require_fresh(bool_and(version = ${VERSION})) FROM u`;

const DELETE_PAGES = 'DELETE FROM pages WHERE crawl_id = $1 AND url_id = ANY($2::bigint[])';

const WRITE_PAGES = `WITH noted AS (${noteStaleBlocks('$1', '$3')}) ${INSERT_PAGES}`;

/** A URL as a commit read it. `version` tells whether another has written its page since. */
export type ReadUrl = KnownUrl & { inFrontier: boolean; version: string };

/** A URL that has a row once the commit is done. */
export interface PageWrite extends Pick<Fate, 'found'> {
  url: KnownUrl;
  outcome: Outcome;
  page: Page;
}

const mayRequeue = (results: Result[]): boolean =>
  results.some(({ parsed, isUnblocked }) => isUnblocked || parsed === 'missing' || parsed?.reloads);

export function selectUrls(crawlId: number, results: Result[]): Statement<ReadUrl> {
  return [READ_URLS, [crawlId, results.map(({ outcome }) => outcome.urlId), mayRequeue(results)]];
}

/** A redirect, or a page with one link that a redirect led to, as one that sets a cookie and refreshes is. */
const mayBeDetour = ({ url, page }: PageWrite): boolean =>
  page.state === 'redirected' || (url.hops > 0 && page.links.length - page.embeds === 1);

/** Locks the URLs, and fails the batch if another commit has written one of their pages since they were read. */
export function checkUrls(
  crawlId: number,
  results: Result[],
  byId: Map<number, ReadUrl>,
  writes: PageWrite[],
): Statement[] {
  if (byId.size === 0) return [];
  const redirects = new Set(writes.filter(mayBeDetour).map(({ url }) => url.id));
  const trapped = new Set(writes.filter(({ page }) => page.code === 'trap').map(({ url }) => url.id));
  const fetchedAs = new Map(writes.map(({ url, outcome }) => [url.id, outcome.kind]));
  const known = Array.from(byId.values(), ({ id, version, depth }) => ({
    id,
    version,
    kind: fetchedAs.get(id),
    depth,
    mayBeDetour: redirects.has(id),
    isTrapped: trapped.has(id),
  }));
  return [
    [LOCK_URLS, [crawlId, [...byId.keys()]]],
    [CHECK_URLS, [crawlId, JSON.stringify(known), mayRequeue(results)]],
  ];
}

const isSearchable = ({ page, outcome }: PageWrite): boolean =>
  page.state === 'done' && !page.noindex && KINDS[outcome.kind].isDocument;

const mayGainLinks = ({ url, page }: PageWrite): boolean => page.links.some((id, at) => id !== url.page?.links[at]);

export function writePages(crawlId: number, writes: PageWrite[]): Statement[] {
  // A page that is written loses its position, so `export --follow` gives it again. An unchanged one is left alone.
  const changed = writes.filter(({ url, page }) => !url.page || !isSamePage(url.page, page));
  const replaced = changed.filter(({ url }) => url.page).map(({ url }) => url.id);
  const statements: Statement[] = [];
  if (replaced.length > 0) statements.push([DELETE_PAGES, [crawlId, replaced]]);
  if (changed.length > 0) {
    const staleBlocks = blocksOf(changed.filter(mayGainLinks).map(({ url }) => url.id));
    statements.push([WRITE_PAGES, [crawlId, pagesAsJson(changed.map(({ page }) => page)), staleBlocks]]);
  }

  const entries = writes
    .filter((write) => write.found && isSearchable(write))
    .map(({ url, outcome, page }) => {
      const { title = null, lang = null, charset = null, charsetSource = null } = page;
      // An app's pages all come as the same bytes, so they are copies only if a browser made the same of them.
      const digest = page.rendered ? `${page.digest} ${page.textHash} ${title}` : (page.digest ?? null);
      return { urlId: url.id, url: outcome.url, host: url.host, title, digest, lang, charset, charsetSource };
    });
  const hidden = writes.filter((write) => write.url.page && !isSearchable(write)).map(({ url }) => url.id);
  return [...statements, ...indexPages(crawlId, entries), ...unindexPages(crawlId, hidden)];
}

/** For a crawl with `--full-text`. */
export function queuePageTexts(crawlId: number, writes: PageWrite[]): Statement<EntryAddress>[] {
  const read = writes.filter((write) => write.found && isSearchable(write));
  return queueTexts(
    crawlId,
    read.map(({ page: { urlId, segmentId = null } }) => ({ urlId, segmentId })),
  );
}
