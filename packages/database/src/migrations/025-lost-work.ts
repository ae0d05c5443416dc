export const LOST_WORK_SQL = `
ALTER TABLE crawls ADD reparses integer NOT NULL DEFAULT 0;

ALTER TABLE hosts ADD asked_until timestamptz;
COMMENT ON COLUMN hosts.asked_until IS 'The part of the wait that the site asked for, which no setting shortens.';
-- A wait is the site's unless it is no longer than one of the host's crawls asked for.
UPDATE hosts h SET asked_until = ready_at WHERE ready_at > now() AND NOT EXISTS (
  SELECT FROM queues q JOIN crawls c ON c.id = q.crawl_id
  WHERE q.host = h.host AND c.settings -> 'delay' = to_jsonb(h.delay_ms) AND h.ready_at <= now() + h.delay_ms * interval '1 ms');

WITH moved AS (
  UPDATE pages SET code = revisit_problem ->> 'code', message = revisit_problem ->> 'message'
  WHERE revisit_problem IS NOT NULL AND state = 'done' RETURNING crawl_id, code)
INSERT INTO deltas (crawl_id, counters)
SELECT crawl_id, json_agg(counter) FROM (SELECT crawl_id, 'code' AS facet, code AS value, count(*) FROM moved GROUP BY 1, 3) counter
GROUP BY 1;
ALTER TABLE pages DROP revisit_problem;
COMMENT ON COLUMN pages.code IS 'Why its last visit failed. A good row outlives that, and stays done.';

ALTER TABLE queues ADD stalled_by text, ADD stalled_ms double precision;
COMMENT ON COLUMN queues.stalled_by IS 'Set while its site is away, or the crawl is signed out of it.';
COMMENT ON COLUMN queues.stalled_ms IS 'How long that had lasted at the last probe.';
CREATE INDEX queues_stalled ON queues (crawl_id) WHERE stalled_by IS NOT NULL;
COMMENT ON COLUMN crawls.reason IS 'The limit or the trouble that paused or ended it.';
COMMENT ON COLUMN origins.breaker_code IS 'Set while its circuit breaker is open, it is away, or the crawl is signed out of it.';

UPDATE origins SET state = (state::jsonb - 'consecutiveFailures' || '{"health": {"probeUrls": [], "failures": []}}')::json;
-- Each origin remembers the first, the middle and the last of the pages that it served.
UPDATE origins o SET state = jsonb_set(state::jsonb, '{health,probeUrls}', served.urls)::json
FROM (
  SELECT crawl_id, host, origin, jsonb_agg(url ORDER BY n) AS urls FROM (
    SELECT *, row_number() OVER (PARTITION BY crawl_id, origin ORDER BY id) AS n, count(*) OVER (PARTITION BY crawl_id, origin) AS total
    FROM (
      SELECT u.crawl_id, u.id, u.host, u.url, substring(u.url FROM '^[a-z]+://[^/]+') COLLATE "C" AS origin
      FROM urls u JOIN pages p ON p.crawl_id = u.crawl_id AND p.url_id = u.id WHERE p.state = 'done' AND u.kind = 'page') page) numbered
  WHERE n IN (1, total / 2 + 1, total) GROUP BY 1, 2, 3) served
WHERE o.host = served.host AND o.crawl_id = served.crawl_id AND o.origin = served.origin;

-- Stored crawls go on with the URLs that they have.
UPDATE crawls SET settings = '{"keepTrackingParams": true}'::jsonb || settings;
`;
