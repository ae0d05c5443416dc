// The graph, by id. A link exists exactly when its target is in `pages.links`.
import type { Sql } from '@crawlfleet/database';
import type { UrlKind, UrlState } from '@crawlfleet/model';
import { idRanges, MAX_ROWS_IN_READ, splitBySize, type SizedId } from '../rows.ts';

/** A URL that has links. */
export interface LinkList {
  urlId: number;
  kind: UrlKind;
  state: UrlState;
  /** A URL that is named in two ways, as a link and as an asset, may come twice. */
  links: number[];
}

/** About what an id takes on its way: as text, and as a number. */
const BYTES_A_LINK = 32;

const SIZES = `SELECT url_id AS "urlId", cardinality(links) * ${BYTES_A_LINK} AS size FROM pages WHERE crawl_id = $1`;

// As text, since pg's parser of arrays is far slower than JSON.parse.
const LISTS = `
  SELECT url_id AS "urlId", state, links::text, (SELECT kind FROM urls WHERE crawl_id = $1 AND id = url_id) AS kind
  FROM pages WHERE crawl_id = $1 AND url_id = ANY($2::bigint[]) ORDER BY url_id`;

/** All of a crawl's links, in batches of bounded size. It pages by key, so no long snapshot holds back vacuum. */
export async function* streamLinkLists(sql: Sql, crawlId: number): AsyncIterable<LinkList[]> {
  for await (const range of idRanges(sql, crawlId, MAX_ROWS_IN_READ)) {
    const pages = await sql.query<SizedId>(`${SIZES} AND url_id > $2 AND url_id <= $3 ORDER BY url_id`, [
      crawlId,
      ...range,
    ]);
    yield* readLists(sql, crawlId, pages);
  }
}

/** The links of these URLs, whose ids ascend. */
export async function* linkListsById(sql: Sql, crawlId: number, urlIds: number[]): AsyncIterable<LinkList[]> {
  for (let start = 0; start < urlIds.length; start += MAX_ROWS_IN_READ) {
    const pages = await sql.query<SizedId>(`${SIZES} AND url_id = ANY($2::bigint[]) ORDER BY url_id`, [
      crawlId,
      urlIds.slice(start, start + MAX_ROWS_IN_READ),
    ]);
    yield* readLists(sql, crawlId, pages);
  }
}

async function* readLists(sql: Sql, crawlId: number, pages: SizedId[]): AsyncIterable<LinkList[]> {
  for (const batch of splitBySize(pages.filter(({ size }) => size > 0))) {
    const lists = await sql.query<Omit<LinkList, 'links'> & { links: string }>(LISTS, [
      crawlId,
      batch.map(({ urlId }) => urlId),
    ]);
    yield lists.map((list) => ({ ...list, links: JSON.parse(`[${list.links.slice(1, -1)}]`) as number[] }));
  }
}
