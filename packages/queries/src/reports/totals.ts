import type { Sql } from '@crawlfleet/database';

export interface FleetTotals {
  /** By state. */
  crawls: Record<string, number>;
  urls: Record<string, number>;
  storedBytes: number;
}

export async function fleetTotals(sql: Sql): Promise<FleetTotals> {
  const [totals] = await sql.query<FleetTotals>(`
    SELECT
      (SELECT coalesce(json_object_agg(state, count), '{}') FROM (SELECT state, count(*) FROM crawls GROUP BY state) c) AS crawls,
      (SELECT coalesce(json_object_agg(value, sum), '{}')
       FROM (SELECT value, sum(count) FROM counter_parts WHERE facet IN ('state', 'asset', 'external') GROUP BY value) u) AS urls,
      (SELECT coalesce(sum(count), 0) FROM counter_parts WHERE facet = 'total' AND value = 'storedBytes')
        + (SELECT coalesce(sum(new_bytes), 0) FROM backlog) AS "storedBytes"`);
  return totals ?? { crawls: {}, urls: {}, storedBytes: 0 };
}
