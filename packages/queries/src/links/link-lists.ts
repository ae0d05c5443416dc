// The graph, by id. A link exists exactly when its target is in `pages.links`.
import type { Sql } from '@crawlfleet/database';
import { idRanges, MAX_ROWS_IN_READ, splitBySize, type SizedId } from '../rows.ts';

/** A URL that has links. */
export interface LinkList {
  urlId: number;
  /** A URL that is named in two ways, as a link and as an asset, may come twice. */
  links: number[];
}

/** About what an id takes on its way: as text, and as a number. */
const BYTES_A_LINK = 32;

/** Lists up to this long come with their sizes, since a whole read of them is still small. */
const SHORT_LIST = 256;

// As text, since pg's parser of arrays is far slower than JSON.parse.
const SHORT_LISTS = `
  SELECT url_id AS "urlId", cardinality(links) * ${BYTES_A_LINK} AS size,
    CASE WHEN cardinality(links) <= ${SHORT_LIST} THEN links::text END AS links
  FROM pages WHERE crawl_id = $1`;

const LISTS = 'SELECT url_id AS "urlId", links::text FROM pages WHERE crawl_id = $1 AND url_id = ANY($2::bigint[])';

type SizedList = SizedId & { links: string | null };

/** All of a crawl's links, in batches of bounded size. It pages by key, so no long snapshot holds back vacuum. */
export async function* streamLinkLists(sql: Sql, crawlId: number): AsyncIterable<LinkList[]> {
  for await (const range of idRanges(sql, crawlId, MAX_ROWS_IN_READ)) {
    const pages = await sql.query<SizedList>(`${SHORT_LISTS} AND url_id > $2 AND url_id <= $3 ORDER BY url_id`, [
      crawlId,
      ...range,
    ]);
    yield* readLists(sql, crawlId, pages);
  }
}

/** The links of these URLs, whose ids ascend. */
export async function* linkListsById(sql: Sql, crawlId: number, urlIds: number[]): AsyncIterable<LinkList[]> {
  for (let start = 0; start < urlIds.length; start += MAX_ROWS_IN_READ) {
    const pages = await sql.query<SizedList>(`${SHORT_LISTS} AND url_id = ANY($2::bigint[]) ORDER BY url_id`, [
      crawlId,
      urlIds.slice(start, start + MAX_ROWS_IN_READ),
    ]);
    yield* readLists(sql, crawlId, pages);
  }
}

async function* readLists(sql: Sql, crawlId: number, pages: SizedList[]): AsyncIterable<LinkList[]> {
  for (const batch of splitBySize(pages.filter(({ size }) => size > 0))) {
    const longIds = batch.filter(({ links }) => links === null).map(({ urlId }) => urlId);
    const found =
      longIds.length > 0 ? await sql.query<{ urlId: number; links: string }>(LISTS, [crawlId, longIds]) : [];
    const long = new Map(found.map(({ urlId, links }) => [urlId, links]));
    yield batch.map(({ urlId, links }) => {
      const text = links ?? long.get(urlId) ?? '{}';
      return { urlId, links: JSON.parse(`[${text.slice(1, -1)}]`) as number[] };
    });
  }
}
