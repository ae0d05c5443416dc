export const HOST_FIGURES_SQL = `
ALTER TABLE queues ADD COLUMN errors bigint NOT NULL DEFAULT 0, ADD COLUMN responses bigint NOT NULL DEFAULT 0,
  ADD COLUMN timeouts bigint NOT NULL DEFAULT 0, ADD COLUMN waited_ms float8 NOT NULL DEFAULT 0,
  ADD COLUMN crawl_delay_ms float8;
COMMENT ON COLUMN queues.errors IS 'Its rows that have a code.';
COMMENT ON COLUMN queues.waited_ms IS 'The time that the responses and timeouts of this round took.';
COMMENT ON COLUMN queues.crawl_delay_ms IS 'The Crawl-delay of its robots.txt. Null until a batch has sent a request.';
CREATE INDEX hosts_closed ON hosts (closed_until) WHERE closed_until IS NOT NULL;

UPDATE queues q SET errors = found.errors FROM (
  SELECT p.crawl_id, u.host, count(*) AS errors FROM pages p JOIN urls u ON u.crawl_id = p.crawl_id AND u.id = p.url_id
  WHERE p.code IS NOT NULL GROUP BY 1, 2) found
WHERE q.host = found.host AND q.crawl_id = found.crawl_id;

UPDATE queues q SET crawl_delay_ms = 0 FROM (
  SELECT host, crawl_id FROM origins GROUP BY 1, 2 HAVING bool_and(state::text !~* 'crawl.?delay')) plain
WHERE q.host = plain.host AND q.crawl_id = plain.crawl_id;
`;
