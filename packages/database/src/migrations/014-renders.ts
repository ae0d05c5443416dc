export const RENDERS_SQL = `
-- Outcomes that a parser has found to need a browser. They go back to the backlog once they have been rendered.
CREATE TABLE renders (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  url_id bigint NOT NULL,
  segment_id bigint NOT NULL,
  crawl_id integer NOT NULL,
  -- How often a fetcher began to render it, and was not heard of again.
  attempts smallint NOT NULL DEFAULT 0,
  host text COLLATE "C" NOT NULL,
  outcome text NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);
CREATE INDEX renders_by_host ON renders (crawl_id, host, id);

-- Such a lease takes its batch from renders, and not from the frontier.
ALTER TABLE leases ADD renders boolean NOT NULL DEFAULT false;

-- How many pages a fetcher renders at once: 0 without a browser.
ALTER TABLE workers ADD render_capacity integer NOT NULL DEFAULT 0;

-- Whether the row was read from a DOM, and what else the browser had to say: a Rendering.
ALTER TABLE pages ADD rendered boolean NOT NULL DEFAULT false, ADD rendering json;

CREATE OR REPLACE VIEW page_rows AS
SELECT c.name AS crawl, u.url, u.host, coalesce(p.state, 'queued') AS state, p.status, p.title, u.depth,
       r.url AS referrer, p.content_type, p.charset, p.charset_source, p.bytes,
       coalesce(p.truncated, false) AS truncated, p.fetched_at, coalesce(p.attempts, f.attempts, 0) AS attempts,
       p.location, p.code || ': ' || p.sentence AS error, p.canonical, p.lang, p.digest, p.change, p.fields,
       p.data, p.data_error, coalesce(p.rendered, false) AS rendered
FROM urls u
JOIN crawls c ON c.id = u.crawl_id
LEFT JOIN pages p ON p.crawl_id = u.crawl_id AND p.url_id = u.id
LEFT JOIN urls r ON r.crawl_id = u.crawl_id AND r.id = u.referrer_id
LEFT JOIN frontier f ON f.crawl_id = u.crawl_id AND f.url_id = u.id
WHERE u.left_out IS NULL AND c.state <> 'deleting';
`;
