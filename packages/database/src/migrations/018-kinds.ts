export const KINDS_SQL = `
-- urls.kind and urls.depth say what a URL is to be fetched as. depths has all that it was found as, such as
-- {"page": 3, "asset": 1}, and is null if those two say it all. nesting is null unless it is embedded.
ALTER TABLE urls ADD depths jsonb, ADD nesting smallint;

-- kind is set if it was fetched as an asset or an external link. The last few of its links may be embeds: how many.
ALTER TABLE pages ADD kind text, ADD embeds integer NOT NULL DEFAULT 0;

-- From here on, frontier.revisit and queues.revisits stand for every URL that spends no page budget.

CREATE OR REPLACE VIEW page_rows AS
SELECT c.name AS crawl, u.url, u.host, coalesce(p.state, 'queued') AS state, p.status, p.title, u.depth,
       r.url AS referrer, p.content_type, p.charset, p.charset_source, p.bytes,
       coalesce(p.truncated, false) AS truncated, p.fetched_at, coalesce(p.attempts, f.attempts, 0) AS attempts,
       p.location, p.code || ': ' || p.sentence AS error, p.canonical, p.lang, p.digest, p.change, p.fields,
       p.data, p.data_error, coalesce(p.rendered, false) AS rendered, coalesce(p.noindex, false) AS noindex,
       p.description,
       coalesce(p.kind, u.kind) AS kind
FROM urls u
JOIN crawls c ON c.id = u.crawl_id
LEFT JOIN pages p ON p.crawl_id = u.crawl_id AND p.url_id = u.id
LEFT JOIN urls r ON r.crawl_id = u.crawl_id AND r.id = u.referrer_id
LEFT JOIN frontier f ON f.crawl_id = u.crawl_id AND f.url_id = u.id
WHERE u.left_out IS NULL AND c.state <> 'deleting';
`;
