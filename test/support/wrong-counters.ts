/** The counters of crawl $1 that differ from a count of its rows. */
export const WRONG_COUNTERS = `
  WITH own AS (
    SELECT u.host, u.depth, u.left_out, u.kind AS next_kind, p.* FROM urls u LEFT JOIN pages p ON p.crawl_id = u.crawl_id AND p.url_id = u.id
    WHERE u.crawl_id = $1
  ), counted (facet, value, count) AS (
    SELECT coalesce(kind, 'state'), coalesce(state, 'queued'), count(*) FROM own WHERE left_out IS NULL GROUP BY 1, 2
    UNION ALL SELECT 'depth', least(depth, 50)::text, count(*) FROM own
      WHERE left_out IS NULL AND next_kind NOT IN ('asset', 'external') GROUP BY 2
    UNION ALL SELECT 'leftOut', left_out, count(*) FROM own GROUP BY 2
    UNION ALL SELECT 'code', code, count(*) FROM own GROUP BY 2
    UNION ALL SELECT 'charset', charset, count(*) FROM own WHERE kind IS NULL GROUP BY 2
    UNION ALL SELECT 'change', change, count(*) FROM own WHERE kind IS NULL GROUP BY 2
    UNION ALL SELECT CASE WHEN click ->> 'clicks' = '0' THEN 'notClicked' ELSE 'clicked' END, click ->> 'selector', count(*)
      FROM own, json_array_elements(rendering::json -> 'clicks') click GROUP BY 1, 2
    UNION ALL SELECT 'total', 'dataErrors', count(data_error) FROM own
    UNION ALL SELECT 'total', 'rendered', count(*) FROM own WHERE rendered
    UNION ALL SELECT 'total', 'renderFailures', count(rendering -> 'problem') FROM own
    UNION ALL SELECT 'total', 'truncatedRenders', count(rendering -> 'truncated') FROM own WHERE rendered
    UNION ALL SELECT 'total', 'awaitingRender', count(*) FROM renders WHERE crawl_id = $1
    UNION ALL SELECT 'total', 'promisedByRenders', count(*) FROM renders
      WHERE crawl_id = $1 AND outcome::jsonb @> '[{"state": "done", "revisit": false}]'
    UNION ALL SELECT 'total', 'pending', count(*) FROM frontier WHERE crawl_id = $1
    UNION ALL SELECT 'total', 'hosts', count(*) FROM queues WHERE crawl_id = $1
    UNION ALL SELECT 'total', 'storedBytes', sum(bytes) FROM segments WHERE crawl_id = $1
  ), kept AS (
    SELECT facet COLLATE "default", value COLLATE "default", sum(count) AS count FROM counter_parts
    WHERE crawl_id = $1 AND facet <> 'reparse' AND (facet <> 'total' OR value IN ('pending', 'hosts', 'storedBytes', 'dataErrors',
      'rendered', 'renderFailures', 'truncatedRenders', 'awaitingRender', 'promisedByRenders'))
    GROUP BY 1, 2
  )
  SELECT facet || ' ' || value AS what, kept.count AS kept, counted.count AS counted
  FROM kept FULL JOIN (SELECT * FROM counted WHERE value IS NOT NULL) counted USING (facet, value)
  WHERE coalesce(kept.count, 0) <> coalesce(counted.count, 0)
  UNION ALL
  SELECT 'queue of ' || host, size + pages, real FROM queues q, LATERAL (
    SELECT (SELECT count(*) FROM frontier f WHERE f.host = q.host AND f.crawl_id = $1) + count(*) AS real
    FROM urls u JOIN pages p ON p.crawl_id = u.crawl_id AND p.url_id = u.id
    WHERE u.crawl_id = $1 AND u.host = q.host AND p.state = 'done' AND p.kind IS NULL) counted
  WHERE crawl_id = $1 AND size + pages <> real
  UNION ALL
  SELECT 'free URLs of ' || host, free_urls, real FROM queues q, LATERAL (
    SELECT count(*) AS real FROM frontier f WHERE f.host = q.host AND f.crawl_id = $1 AND is_free) counted
  WHERE crawl_id = $1 AND free_urls <> real
  UNION ALL
  SELECT 'errors of ' || host, errors, coalesce(real, 0) FROM queues LEFT JOIN (
    SELECT host, count(*) AS real FROM own WHERE code IS NOT NULL GROUP BY host) counted USING (host)
  WHERE crawl_id = $1 AND errors <> coalesce(real, 0)`;
