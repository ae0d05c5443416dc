import { domainOf } from '@crawlfleet/url';
import type { Sql } from '../database/database.ts';
import { SEED_ORIGINS } from '../seed-origins.ts';
import { decodeOrigin, type StoredOrigin } from '../stored-json.ts';
import type { Batch } from './claim.ts';
import { DOMAIN_COOKIES } from './domain-cookies.ts';

/** Whether a crawl may send a host requests, and with what. */
export type HostAccess = Pick<
  Batch,
  'banned' | 'closedUntil' | 'trusted' | 'seedOrigins' | 'cookies' | 'domainCookies' | 'origins'
>;

const ACCESS = `
  SELECT EXISTS (SELECT FROM bans WHERE host = l.host AND crawl_id IN (0, l.crawl_id)) AS banned,
    (SELECT (extract(epoch FROM closed_until) * 1000)::float8 FROM hosts
     WHERE host = l.host AND closed_until > now()) AS "closedUntil",
    coalesce(q.trusted, false) AS trusted, q.cookies, ${DOMAIN_COOKIES} AS "domainCookies",
    ${SEED_ORIGINS} AS "seedOrigins",
    (SELECT json_object_agg(origin, state) FROM origins WHERE host = l.host AND crawl_id = l.crawl_id) AS origins
  FROM (SELECT $1::integer AS crawl_id, $2::text AS host, $3::text AS domain) l
  LEFT JOIN queues q ON q.host = l.host AND q.crawl_id = l.crawl_id`;

/** For a host that a rendered page loads from. The crawl need not know it, and no lease is taken. */
export async function hostAccessOf(sql: Sql, crawlId: number, host: string): Promise<HostAccess> {
  type Stored = Omit<HostAccess, 'origins'> & { origins: Record<string, StoredOrigin> | null };
  const [access] = await sql.query<Stored>(ACCESS, [crawlId, host, domainOf(host)]);
  if (!access) throw new Error('The host gave no row.');
  const origins = Object.entries(access.origins ?? {}).map(([name, stored]) => [name, decodeOrigin(stored)] as const);
  return { ...access, origins: Object.fromEntries(origins) };
}
