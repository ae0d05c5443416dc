/** A host is offered this long before it is ready, so that the job's trip to a fetcher overlaps the host's delay. */
export const SOON_MS = 250;
export const SOON = `now() + interval '${SOON_MS} ms'`;

// Scalar subqueries in place of NOT EXISTS: they stay one index look-up a row, and cannot become a join over the table.
export const isHostFree = (host: string): string => `
  (SELECT true FROM leases WHERE host = ${host}) IS NULL
  AND (SELECT ready_at > ${SOON} OR reserved_until > now() AND (crawls_turn_until > now()) IS NOT TRUE
       FROM hosts WHERE host = ${host}) IS NOT TRUE`;

// Each value is counted once, since thousands of hosts may share one.
const countsBy = (column: string): string => `(
  SELECT jsonb_object_agg(value, (SELECT count(*) FROM leases WHERE ${column} = value))
  FROM (SELECT DISTINCT ${column} AS value FROM candidate WHERE ${column} IS NOT NULL) wanted)`;

/** Adds the leases in each row's `domain` and at its `address`, and keeps the rows' order. It reads no other lease. */
export const withLeaseCounts = (candidates: string): string => `
  WITH candidate AS MATERIALIZED (${candidates})
  SELECT *, coalesce((${countsBy('domain')} ->> domain)::integer, 0) AS "domainLeases",
    coalesce((${countsBy('address')} ->> address)::integer, 0) AS "addressLeases"
  FROM candidate`;
