import type { Sql } from '@crawlfleet/database';
import { isHostFree, withLeaseCounts } from './free-host.ts';

/** A host that is free, and has pages waiting for a browser. */
export interface RenderCandidate {
  crawlId: number;
  host: string;
  domain: string;
  /** Leases of all crawls, in the domain and at the host's last known IP address. */
  domainLeases: number;
  address: string | null;
  addressLeases: number;
}

/** How many of a crawl's hosts a round looks at. */
const MAX_SCAN = 1024;

// Steps through the index from host to host, so a round costs the same however many pages wait at each.
const CANDIDATES = withLeaseCounts(`
  WITH RECURSIVE waiting AS (
    SELECT crawl_id, '' COLLATE "C" AS host, NULL::bigint AS id, 0 AS step FROM unnest($1::integer[]) AS crawl_id
    UNION ALL
    SELECT w.crawl_id, next.host, next.id, step + 1 FROM waiting w CROSS JOIN LATERAL (
      SELECT host, id FROM renders WHERE crawl_id = w.crawl_id AND host > w.host ORDER BY host, id LIMIT 1) next
    WHERE step < ${MAX_SCAN}
  )
  SELECT w.crawl_id AS "crawlId", w.host, q.domain, (SELECT address FROM hosts WHERE host = w.host) AS address
  FROM waiting w
  CROSS JOIN LATERAL (SELECT domain FROM queues WHERE host = w.host AND crawl_id = w.crawl_id LIMIT 1) q
  WHERE ${isHostFree('w.host')}
  ORDER BY w.id`);

/** The host whose page has waited longest comes first. */
export function findRenderCandidates(sql: Sql, crawlIds: number[]): Promise<RenderCandidate[]> {
  return sql.query<RenderCandidate>(CANDIDATES, [crawlIds]);
}
