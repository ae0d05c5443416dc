export const LOST_WORK_SQL = `
ALTER TABLE crawls ADD reparses integer NOT NULL DEFAULT 0;

ALTER TABLE hosts ADD asked_until timestamptz;
COMMENT ON COLUMN hosts.asked_until IS 'The part of the wait that the site asked for, which no setting shortens.';
-- No site can ask for more than an hour.
UPDATE hosts SET asked_until = ready_at WHERE ready_at > now() AND delay_ms <= 3600000;

WITH moved AS (
  UPDATE pages SET code = revisit_problem ->> 'code', message = revisit_problem ->> 'message'
  WHERE revisit_problem IS NOT NULL AND state = 'done' RETURNING crawl_id, code)
INSERT INTO deltas (crawl_id, counters)
SELECT crawl_id, json_agg(counter) FROM (SELECT crawl_id, 'code' AS facet, code AS value, count(*) FROM moved GROUP BY 1, 3) counter
GROUP BY 1;
ALTER TABLE pages DROP revisit_problem;
COMMENT ON COLUMN pages.code IS 'Why its last visit failed. A good row outlives that, and stays done.';
`;
