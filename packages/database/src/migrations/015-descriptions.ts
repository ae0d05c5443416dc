export const DESCRIPTIONS_SQL = `
-- Pages that are stored already get theirs when they are next read.
ALTER TABLE pages ADD description text;

CREATE OR REPLACE VIEW page_rows AS
SELECT c.name AS crawl, u.url, u.host, coalesce(p.state, 'queued') AS state, p.status, p.title, u.depth,
       r.url AS referrer, p.content_type, p.charset, p.charset_source, p.bytes,
       coalesce(p.truncated, false) AS truncated, p.fetched_at, coalesce(p.attempts, f.attempts, 0) AS attempts,
       p.location, p.code || ': ' || p.sentence AS error, p.canonical, p.lang, p.digest, p.change, p.fields,
       p.data, p.data_error, coalesce(p.rendered, false) AS rendered, coalesce(p.noindex, false) AS noindex,
       p.description
FROM urls u
JOIN crawls c ON c.id = u.crawl_id
LEFT JOIN pages p ON p.crawl_id = u.crawl_id AND p.url_id = u.id
LEFT JOIN urls r ON r.crawl_id = u.crawl_id AND r.id = u.referrer_id
LEFT JOIN frontier f ON f.crawl_id = u.crawl_id AND f.url_id = u.id
WHERE u.left_out IS NULL AND c.state <> 'deleting';
`;
