// Schemas 1 and 2 set these two in every session, and later ones also say which schema they know.
const IS_OLDER_WORKER = `
  current_setting('search_path') = 'crawlfleet' AND current_setting('plan_cache_mode') = 'force_generic_plan'
  AND coalesce(nullif(current_setting('crawlfleet.schema', true), ''), '0')::integer < 5`;

export const DELTAS_SQL = `
-- What commits add to counters, queues and left_out_hosts. Appending takes no lock; a scheduler folds the rows in.
CREATE TABLE deltas (
  crawl_id integer NOT NULL,
  counters json NOT NULL DEFAULT '[]',
  queues json NOT NULL DEFAULT '[]',
  left_out_hosts json NOT NULL DEFAULT '[]'
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);
ALTER TABLE deltas ALTER queues SET STORAGE EXTERNAL, ALTER left_out_hosts SET STORAGE EXTERNAL;
CREATE INDEX deltas_by_crawl ON deltas (crawl_id);

-- A counter's value is the sum of its rows here.
CREATE VIEW counter_parts AS
SELECT crawl_id, facet, value, count FROM counters
UNION ALL
SELECT crawl_id, facet, value, count
FROM deltas, json_to_recordset(counters) AS delta (facet text COLLATE "C", value text COLLATE "C", count bigint);

-- Fails a transaction that was prepared from rows which have changed since, so that it is prepared again.
CREATE FUNCTION require_fresh(is_fresh boolean) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF is_fresh IS NOT TRUE THEN
    RAISE serialization_failure USING MESSAGE = 'the rows that this commit was prepared from have changed';
  END IF;
END $$;

-- An older worker learns of this schema only at its next heartbeat. Until then it would not see the deltas, and so
-- could spend a budget twice or end a crawl early.
CREATE FUNCTION refuse_older_worker() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE 'A newer crawlfleet has moved this database to a schema that this one does not know: upgrade crawlfleet.';
END $$;
CREATE TRIGGER refuse_older_worker BEFORE UPDATE ON crawls
  FOR EACH STATEMENT WHEN (${IS_OLDER_WORKER}) EXECUTE FUNCTION refuse_older_worker();
CREATE TRIGGER refuse_older_worker BEFORE INSERT ON leases
  FOR EACH STATEMENT WHEN (${IS_OLDER_WORKER}) EXECUTE FUNCTION refuse_older_worker();
CREATE TRIGGER refuse_older_worker BEFORE INSERT ON counters
  FOR EACH STATEMENT WHEN (${IS_OLDER_WORKER}) EXECUTE FUNCTION refuse_older_worker();
`;
