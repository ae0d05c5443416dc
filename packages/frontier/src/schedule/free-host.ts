/** A host is offered this long before it is ready, so that the job's trip to a fetcher overlaps the host's delay. */
export const SOON = `now() + interval '250 ms'`;

// Scalar subqueries in place of NOT EXISTS: they stay one index look-up a row, and cannot become a join over the table.
export const isHostFree = (host: string): string => `
  (SELECT true FROM leases WHERE host = ${host}) IS NULL
  AND (SELECT ready_at > ${SOON} FROM hosts WHERE host = ${host}) IS NOT TRUE`;
