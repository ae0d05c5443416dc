import { onlyRow, type Sql } from '@crawlfleet/database';
import { domainOf } from '@crawlfleet/url';

/** What a crawl has spent at a host and overall, and what it is kept from there. */
export interface HostStanding {
  hostPages: number;
  hostQueued: number;
  domainPages: number;
  domainQueued: number;
  runningMs: number;
  isBannedEverywhere: boolean;
  traps: string[];
}

const STANDING = `
  SELECT coalesce(sum(pages) FILTER (WHERE host = $2), 0)::bigint AS "hostPages",
    coalesce(sum(size) FILTER (WHERE host = $2), 0)::bigint AS "hostQueued",
    coalesce(sum(pages), 0)::bigint AS "domainPages", coalesce(sum(size), 0)::bigint AS "domainQueued",
    coalesce((SELECT running_ms FROM clocks WHERE crawl_id = $1), 0) AS "runningMs",
    EXISTS (SELECT FROM bans WHERE host = $2 AND crawl_id = 0) AS "isBannedEverywhere",
    to_json(ARRAY(SELECT pattern FROM traps WHERE host = $2 AND crawl_id = $1 AND NOT lifted)) AS traps
  FROM queues WHERE domain = $3 AND crawl_id = $1`;

/** The crawl need not know the host. */
export async function hostStanding(sql: Sql, crawlId: number, host: string): Promise<HostStanding> {
  return onlyRow(await sql.query<HostStanding>(STANDING, [crawlId, host, domainOf(host)]));
}
