import { urlKey, type Sql } from '@crawlfleet/database';
import type { UrlKind } from '@crawlfleet/model';
import { MAX_URL_BYTES } from '@crawlfleet/url';
import { RECORD_SQL, splitBySize, type RecordLocation } from '../rows.ts';
import type { LinkList } from './link-lists.ts';

export interface LinkTarget {
  id: number;
  url: string;
  kind: UrlKind;
}

export interface LinkingPage {
  id: number;
  url: string;
  kind: UrlKind;
  /** Where it redirects to. */
  location: string | null;
  record: RecordLocation | null;
  targets: LinkTarget[];
}

const PAGES = `
  SELECT url_id AS id, u.url, u.kind, location, ${RECORD_SQL} AS record
  FROM pages p CROSS JOIN LATERAL (SELECT url, kind FROM urls WHERE crawl_id = $1 AND id = url_id LIMIT 1) u
  WHERE crawl_id = $1 AND url_id = ANY($2::bigint[])`;

// LIMIT keeps the join a lookup by key, whatever the planner thinks of the table's size.
const TARGETS = `
  SELECT u.* FROM unnest($2::bigint[]) AS wanted (id)
  CROSS JOIN LATERAL (SELECT id, url, kind FROM urls WHERE crawl_id = $1 AND id = wanted.id LIMIT 1) u`;

/** Turns lists of ids into URLs, a bounded number of bytes at a time. */
export async function* linkingPages(sql: Sql, crawlId: number, lists: LinkList[]): AsyncIterable<LinkingPage[]> {
  for (const batch of splitBySize(lists.map((list) => ({ ...list, size: list.links.length * MAX_URL_BYTES })))) {
    const [pages, targets] = await Promise.all([
      sql.query<Omit<LinkingPage, 'targets'>>(PAGES, [crawlId, batch.map(({ urlId }) => urlId)]).then(byId),
      sql.query<LinkTarget>(TARGETS, [crawlId, [...new Set(batch.flatMap(({ links }) => links))]]).then(byId),
    ]);
    yield batch.flatMap(({ urlId, links }) => {
      const page = pages.get(urlId);
      return page ? { ...page, targets: [...new Set(links)].flatMap((id) => targets.get(id) ?? []) } : [];
    });
  }
}

function byId<Row extends { id: number }>(rows: Row[]): Map<number, Row> {
  return new Map(rows.map((row) => [row.id, row]));
}

/** Undefined if the crawl has never seen the URL. */
export async function urlIdOf(sql: Sql, crawlId: number, normalUrl: string): Promise<number | undefined> {
  const [found] = await sql.query<{ id: number }>('SELECT id FROM urls WHERE key = $1', [urlKey(crawlId, normalUrl)]);
  return found?.id;
}

/** By URL, for those that the crawl has seen. */
export async function urlIdsOf(sql: Sql, crawlId: number, normalUrls: string[]): Promise<Map<string, number>> {
  if (normalUrls.length === 0) return new Map();
  const found = await sql.query<{ id: number; url: string }>(
    `SELECT u.* FROM unnest($1::uuid[]) AS wanted (key)
     CROSS JOIN LATERAL (SELECT id, url FROM urls WHERE key = wanted.key LIMIT 1) u`,
    [normalUrls.map((url) => urlKey(crawlId, url))],
  );
  return new Map(found.map(({ id, url }) => [url, id]));
}
