import { onlyRow, type Sql } from '@crawlfleet/database';
import type { OriginState } from '@crawlfleet/model';
import { domainOf } from '@crawlfleet/url';
import { SEED_ORIGINS } from '../admit/seed-origins.ts';
import { DOMAIN_COOKIES, type DomainCookies } from './domain-cookies.ts';

/** Whether a crawl may send a host requests, and with what. */
export interface HostAccess {
  banned: boolean;
  /** The end of a Retry-After that is too long to wait for, on the database's clock. */
  closedUntil: number | null;
  /** It may have a private address. */
  trusted: boolean;
  /** Of the crawl's seeds on this host, and those seeds' credentials. */
  seedOrigins: string[];
  cookies: string | null;
  domainCookies: DomainCookies;
  origins: Record<string, OriginState>;
}

/** The columns of a `HostAccess`, for the host and crawl of `l`, and their rows in `queues q` and `hosts h`. */
export const HOST_ACCESS = `
  (SELECT count(*) > 0 FROM bans WHERE host = l.host AND crawl_id IN (0, l.crawl_id)) AS banned,
  CASE WHEN h.closed_until > now() THEN (extract(epoch FROM h.closed_until) * 1000)::float8 END AS "closedUntil",
  q.trusted IS TRUE AS trusted, CASE WHEN q.seeded THEN ${SEED_ORIGINS} ELSE '[]' END AS "seedOrigins",
  q.cookies, ${DOMAIN_COOKIES} AS "domainCookies",
  (SELECT coalesce(json_object_agg(origin, state), '{}') FROM origins WHERE host = l.host AND crawl_id = l.crawl_id) AS origins`;

const READ = `
  SELECT ${HOST_ACCESS} FROM (SELECT $1::integer AS crawl_id, $2::text AS host, $3::text AS domain) l
  LEFT JOIN queues q ON q.host = l.host AND q.crawl_id = l.crawl_id LEFT JOIN hosts h ON h.host = l.host`;

/** For a host that a rendered page loads from. The crawl need not know it, and no lease is taken. */
export async function hostAccessOf(sql: Sql, crawlId: number, host: string): Promise<HostAccess> {
  return onlyRow(await sql.query<HostAccess>(READ, [crawlId, host, domainOf(host)]));
}
