import type { Sql } from '@crawlfleet/database';
import { firstOf, type ListPage, type Paging } from './scan.ts';

export interface Ban {
  host: string;
  /** Null for all crawls. */
  crawl: string | null;
  bannedAt: string;
}

export interface BanFilter {
  /** Those that hold for this crawl: its own, and those of all. */
  crawlId?: number;
  host?: string;
  contains?: string;
}

export interface BanCursor {
  crawlId: number;
  host: string;
}

const MATCHING = `
  bans b LEFT JOIN crawls c ON c.id = b.crawl_id AND c.state <> 'deleting'
  WHERE (crawl_id = 0 OR c.id = coalesce($1, c.id)) AND host = coalesce($2, host) AND strpos(host, $3) > 0`;

const BANS = `
  SELECT host, crawl_id AS "crawlId", c.name AS crawl, banned_at AS "bannedAt"
  FROM ${MATCHING} AND (host, crawl_id) > ($4, $5) ORDER BY host, crawl_id LIMIT $6`;

/** By host. */
export async function listBans(
  sql: Sql,
  filter: BanFilter,
  { after, limit, count }: Paging<BanCursor> & { count?: boolean },
): Promise<ListPage<Ban, BanCursor>> {
  type Selected = Omit<Ban, 'bannedAt'> & BanCursor & { bannedAt: Date };
  const conditions = [filter.crawlId ?? null, filter.host ?? null, filter.contains ?? ''];
  const selected = await sql.query<Selected>(BANS, [...conditions, after.host, after.crawlId, limit + 1]);
  const [counted] = count
    ? await sql.query<{ total: number }>(`SELECT count(*) AS total FROM ${MATCHING}`, conditions)
    : [];
  const { results, next } = firstOf(selected, limit, ({ host, crawlId }) => ({ host, crawlId }));
  return {
    results: results.map(({ host, crawl, bannedAt }) => ({ host, crawl, bannedAt: bannedAt.toISOString() })),
    next,
    ...(counted && { ...counted, isTotalExact: true }),
  };
}
