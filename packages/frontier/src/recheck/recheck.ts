// Commits that run side by side cannot see all of each other. So one that changes what a page's row was derived from
// notes its URL in `rechecks`, and a scheduler applies the rules to it again, from what is stored by then.
import { crawlById, linesOf, shareCrawl, toLines, type Database, type Sql, type Statement } from '@crawlfleet/database';
import {
  depthsOfUrl,
  linkKindOf,
  pathsThrough,
  type Discovery,
  type KnownUrl,
  type Page,
  type StoredLinks,
} from '@crawlfleet/rules';
import { admit } from '../admit/admit.ts';
import { STORED_URL, type StoredUrl } from '../admit/url-changes.ts';
import { reopen, withCrawlTransaction } from '../crawl-transaction.ts';
import { pageOfUrl } from '../pages.ts';
import { changeKinds, findKindChanges } from './kind-changes.ts';
import { endRedirectLoops, findRedirectLoops } from './redirect-loops.ts';
import { requeue } from './requeue.ts';

const CHUNK = { urls: 500, links: 200_000 };
const LOOKED_AT = 20_000;

interface Noted extends Pick<KnownUrl, 'id' | 'kind' | 'depth' | 'depths' | 'nesting' | 'viaTrap'> {
  /** Of its row in `rechecks`. */
  version: string;
  page: (StoredLinks & Pick<Page, 'code'>) | null;
}

// The shallowest go first, so that a page is seldom checked twice.
const READ = `
  WITH taken AS MATERIALIZED (
    SELECT noted.*, u.* FROM (
      SELECT crawl_id, url_id AS id, xmin::text AS version FROM rechecks WHERE crawl_id = $1 ORDER BY url_id LIMIT ${LOOKED_AT}) noted
    LEFT JOIN LATERAL (
      SELECT kind, depth, depths, nesting, via_trap FROM urls WHERE crawl_id = $1 AND id = noted.id LIMIT 1) u ON true
    ORDER BY depth LIMIT ${CHUNK.urls}
  )
  SELECT id, version, kind, depth, depths, nesting, via_trap AS "viaTrap",
    ${pageOfUrl(['kind', 'state', 'code', 'location', 'trapPattern', 'linkStep', 'links', 'embeds'])} AS page
  FROM (
    SELECT *, sum((SELECT cardinality(links) FROM pages WHERE crawl_id = $1 AND url_id = id))
      OVER (ORDER BY depth, id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS links_before FROM taken) u
  WHERE coalesce(links_before, 0) < ${CHUNK.links} ORDER BY depth, id`;

// `admit` decides what a path changes. The condition only spares it the many that plainly change nothing.
const READ_TARGETS = `
  SELECT ${STORED_URL}, u.url, path.index FROM (
    SELECT ${linesOf('$2')}::bigint AS id, ${linesOf('$3')}::integer AS depth, ${linesOf('$4')} AS kind,
      ${linesOf('$5')}::boolean AS is_ordinary, ${linesOf('$6')}::integer AS index) path
  CROSS JOIN LATERAL (SELECT * FROM urls WHERE crawl_id = $1 AND id = path.id LIMIT 1) u
  WHERE path.depth < u.depth OR path.kind NOT IN ('link', u.kind) OR u.depths IS NOT NULL
    OR (is_ordinary AND u.via_trap IS NOT NULL)`;

const STILL_BLOCKED = `
  SELECT url_id AS id FROM pages
  WHERE crawl_id = $1 AND url_id = ANY($2::bigint[]) AND state = 'blocked' AND code IN ('trap', 'sign_out_link')`;

// A row that has been noted again since it was read stays.
const REMOVE = `
  DELETE FROM rechecks WHERE ctid = ANY(ARRAY(
    SELECT found.ctid FROM json_to_recordset($2::json) AS noted (id bigint, version text)
    CROSS JOIN LATERAL (
      SELECT ctid FROM rechecks WHERE crawl_id = $1 AND url_id = noted.id AND xmin::text = noted.version
      FOR UPDATE SKIP LOCKED) found))`;

/** It was blocked as a trap's and an ordinary page links to it now, or as a sign-out and is a seed now. */
function isFreed({ page, viaTrap, depth }: Noted): boolean {
  if (page?.state !== 'blocked') return false;
  return page.code === 'trap' ? viaTrap === null : page.code === 'sign_out_link' && depth === 0;
}

const mayChangeKind = ({ page, kind, depths }: Noted): boolean => depths !== null || (page?.kind ?? kind) !== kind;

const idsOf = (urls: { id: number }[]): number[] => urls.map(({ id }) => id);

const remove = (crawlId: number, urls: Noted[]): Statement => [
  REMOVE,
  [crawlId, JSON.stringify(urls.map(({ id, version }) => ({ id, version })))],
];

/** The stored links of these pages, as far as they may now be shorter paths. */
async function rediscover(sql: Sql, crawlId: number, urls: Noted[]): Promise<Discovery[]> {
  const paths = urls.flatMap((url) => (url.page ? pathsThrough(url, url.page) : []));
  paths.sort((one, other) => one.depth - other.depth);
  const reached = new Map<string, Set<number>>();
  const shortest = paths.flatMap(({ ids, kind, depth, viaTrap }, index) => {
    const seen = reached.get(`${kind} ${viaTrap}`) ?? new Set();
    reached.set(`${kind} ${viaTrap}`, seen);
    return ids.flatMap((id) =>
      !seen.has(id) && seen.add(id) ? [[id, depth, kind ?? 'link', viaTrap === null, index]] : [],
    );
  });
  if (shortest.length === 0) return [];
  const columns = [0, 1, 2, 3, 4].map((column) => toLines(shortest.map((row) => row[column] ?? '')));
  const targets = await sql.query<StoredUrl & { url: string; index: number }>(READ_TARGETS, [crawlId, ...columns]);
  return targets.flatMap((target) => {
    const path = paths[target.index];
    if (!path) return [];
    return {
      ...path,
      urls: [target.url],
      kind: path.kind ?? linkKindOf(depthsOfUrl(target)) ?? 'page',
      nesting: path.nesting ?? target.nesting ?? 0,
      // Stored links have no hints, so each URL keeps its own.
      hints: new Map([[target.url, target.hint]]),
      hops: 0,
      cash: 0,
    };
  });
}

/**
 * Takes some of the URLs that are noted. Admits their links again, ends their redirect loops, corrects their kinds, and
 * queues those that no trap holds any more. True if more are waiting.
 */
export async function recheckUrls(database: Database, crawlId: number): Promise<boolean> {
  const needLock = await database.session(async (sql) => {
    const [crawl, urls] = await Promise.all([crawlById(sql, crawlId), sql.query<Noted>(READ, [crawlId])]);
    if (!crawl) return [];
    const { promotions } = await admit({ sql, crawl, guards: shareCrawl(crawl) }, await rediscover(sql, crawlId, urls));
    const loops = await findRedirectLoops(sql, crawlId, idsOf(urls));
    const kinds = await findKindChanges(sql, crawl, idsOf(urls.filter(mayChangeKind)));
    const left = new Set([
      ...loops.map(({ start }) => start),
      ...idsOf(urls.filter(isFreed)),
      ...kinds.map(({ url }) => url.id),
    ]);
    await sql.batch({
      promotions,
      removed: remove(
        crawlId,
        urls.filter(({ id }) => !left.has(id)),
      ),
    });
    return urls.filter(({ id }) => left.has(id));
  });
  if (needLock.length > 0) {
    const ids = idsOf(needLock);
    // Both may queue a URL, and a transaction does not see what it has queued.
    await withCrawlTransaction(database, crawlId, (transaction) => changeKinds(transaction, ids));
    await withCrawlTransaction(database, crawlId, async (transaction) => {
      await endRedirectLoops(transaction, ids);
      const freed = await transaction.sql.query<{ id: number }>(STILL_BLOCKED, [
        crawlId,
        idsOf(needLock.filter(isFreed)),
      ]);
      await requeue(transaction, idsOf(freed), 'forgotten');
      if (freed.length > 0) await reopen(transaction);
      await transaction.sql.query(...remove(crawlId, needLock));
    });
  }
  const waiting = `SELECT FROM rechecks WHERE crawl_id = $1 AND (SELECT state FROM crawls WHERE id = $1) <> 'deleting' LIMIT 1`;
  return (await database.query(waiting, [crawlId])).length > 0;
}
