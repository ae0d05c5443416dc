// Takes `user:password@` out of every stored URL, and keeps a seed's with its origin.

const HAS_USERINFO = `'^https?://[^/]*@'`;
const bare = (url: string): string => `regexp_replace(${url}, '^(https?://)[^/]*@', '\\1')`;
/** For a sentence or for JSON. */
const scrubbed = (text: string): string => `regexp_replace(${text}, '(https?://)[^/?#\\s"\\\\]*@', '\\1', 'g')`;
const scrub = (table: string, column: string, type = 'text', where = 'true'): string => `
  UPDATE ${table} SET ${column} = ${scrubbed(`${column}::text`)}::${type}
  WHERE ${where} AND crawl_id IN (SELECT crawl_id FROM moved) AND ${column}::text <> ${scrubbed(`${column}::text`)};`;
// As urlKey does.
const keyOf = (crawlId: string, url: string): string =>
  `left(encode(sha256(convert_to(${crawlId} || ' ' || ${url}, 'UTF8')), 'hex'), 32)::uuid`;
/** Postgres cannot read a NUL or half a surrogate pair in JSON. */
const parsed = (text: string): string => `regexp_replace(${text}, '\\\\u(0000|d[89a-f]..)', '\\\\ufffd', 'g')::jsonb`;
const spendsBudget = (outcome: string): string =>
  `(${outcome} @> '{"state": "done", "revisit": false}' AND ${outcome} ->> 'kind' NOT IN ('asset', 'external'))`;

const MOVED = `
CREATE TABLE moved AS
SELECT crawl_id, id, host, substring(url FROM '//[^/]*@') AS userinfo, ${bare('url')} AS url,
  ${keyOf('crawl_id', bare('url'))} AS key
FROM urls WHERE url ~ ${HAS_USERINFO};
ANALYZE moved;`;

// As mergeCredentials does. What the least and the greatest folder have in common, all have.
const CREDENTIALS = `
-- URLs such as http://user:password@host/folder/, one for each user, newest first.
ALTER TABLE seed_origins ADD credentials text[] NOT NULL DEFAULT '{}';

WITH seed AS (
  SELECT crawl_id, id, host, userinfo, substring(url FROM '^https?://[^/]*') AS origin,
    regexp_replace(regexp_replace(substring(url FROM '^https?://[^/]*([^?#]*)'), '[^/]*\\.[^/]*$', ''), '/?$', '/') COLLATE "C" AS folder
  FROM moved JOIN (SELECT crawl_id, url_id AS id FROM seeds) s USING (crawl_id, id)
), by_user AS (
  SELECT crawl_id, host, origin, max(id) AS id, (array_agg(userinfo ORDER BY id DESC))[1] AS userinfo,
    min(folder) AS first, max(folder) AS last
  FROM seed GROUP BY crawl_id, host, origin, substring(userinfo FROM '^[^:@]*')
)
INSERT INTO seed_origins (crawl_id, host, origin, credentials)
SELECT crawl_id, host, origin, array_agg(replace(origin, '//', userinfo) || (
  SELECT left(first, max(n)) FROM generate_series(1, length(first)) n
  WHERE substr(first, n, 1) = '/' AND left(first, n) = left(last, n)) ORDER BY id DESC)
FROM by_user GROUP BY 1, 2, 3
ON CONFLICT (crawl_id, host, origin) DO UPDATE SET credentials = excluded.credentials;`;

/** A regular expression that finds the text in a pattern, where punctuation may be escaped. */
const inPattern = (text: string): string => String.raw`regexp_replace(${text}, '[^a-zA-Z0-9]', '\\\\?\\\&', 'g')`;

// Patterns were matched against URLs with userinfo. After `//`, a seed's user goes with any spelling of the password.
// Elsewhere only the whole userinfo goes, since a name and an `@` may be part of a path.
const stripPatterns = (setting: string): string => String.raw`
UPDATE crawls c SET settings = jsonb_set(settings, '{${setting}}', (
  SELECT jsonb_agg(coalesce(nullif(regexp_replace(pattern, coalesce(found, '^'), '', 'g'), ''), '^') ORDER BY n)
  FROM jsonb_array_elements_text(settings -> '${setting}') WITH ORDINALITY AS old (pattern, n), LATERAL (
    SELECT string_agg(DISTINCT '(?<=//|/\\/)' || ${inPattern('username')} || '(?:\\?:[^/|]*)?\\?@|'
      || CASE WHEN userinfo LIKE '%:%' THEN '' ELSE '(?<=^|^\^)' END || ${inPattern('substr(userinfo, 3)')}, '|') AS found
    FROM moved m JOIN seeds s ON s.crawl_id = m.crawl_id AND s.url_id = m.id, LATERAL (SELECT substring(userinfo FROM '^//([^:@]*)') AS username) named
    WHERE m.crawl_id = c.id AND strpos(replace(pattern, '\', ''), username) > 0) seed))
WHERE strpos(settings ->> '${setting}', '@') > 0;`;
const PATTERNS = ['include', 'exclude'].map(stripPatterns).join('');

// As AutomaticName does: a hash of the seeds' hashes, which are sorted little-endian doubles.
const nameDigest = (url: string): string => `(
  SELECT left(encode(sha256(string_agg(decode(regexp_replace(encode(float8send(digest), 'hex'),
    '(..)(..)(..)(..)(..)(..)(..)(..)', '\\8\\7\\6\\5\\4\\3\\2\\1'), 'hex'), '' ORDER BY digest)), 'hex'), 10)
  FROM (
    SELECT DISTINCT ('x' || left(encode(sha256(convert_to(split_part(${url}, '#', 1), 'UTF8')), 'hex'), 13))::bit(52)::bigint::float8 AS digest
    FROM seed WHERE seed.crawl_id = first.crawl_id AND seed.id <= first.id) digests)`;

// The same command must find its crawl again, and the old name was a hash of the password. Seeds may have been added
// since the crawl was named, so its first few are tried as well as all of them. A name that is taken is left alone.
const NAMES = `
WITH seed AS (
  SELECT crawl_id, id, host, url, row_number() OVER (PARTITION BY crawl_id ORDER BY id) AS n,
    count(*) OVER (PARTITION BY crawl_id) AS total
  FROM urls JOIN (SELECT crawl_id, url_id AS id FROM seeds) s USING (crawl_id, id)
  WHERE crawl_id IN (SELECT crawl_id FROM moved) AND crawl_id IN (SELECT id FROM crawls WHERE name ~ '-[0-9a-f]{10}$')
), renamed AS (
  SELECT c.id, (
    SELECT coalesce(nullif(btrim(left(regexp_replace(regexp_replace(host, '^www\\.(?=.*\\.)', ''), '[^a-z0-9.]+', '-', 'g'), 60), '.-'), ''), 'crawl')
    FROM seed WHERE seed.crawl_id = first.crawl_id AND seed.id <= first.id ORDER BY ${bare('url')} COLLATE "C" LIMIT 1
  ) || '-' || ${nameDigest(bare('url'))} AS name
  FROM (SELECT * FROM seed WHERE n <= 20 OR n = total) first JOIN crawls c ON c.id = first.crawl_id
  WHERE right(c.name, 10) = ${nameDigest('url')}
)
UPDATE crawls c SET name = free.name
FROM (SELECT name, max(id) AS id FROM renamed WHERE name NOT IN (SELECT name FROM crawls UNION SELECT name FROM copies) GROUP BY name) free
WHERE c.id = free.id;`;

// Extracted values are the page's own text, so they lose only the userinfo that its relative links took from its URL.
const TEXTS = `
UPDATE pages p SET fields = replace(fields::text, userinfo, '//')::json, data = replace(data::text, userinfo, '//')::json
FROM moved m WHERE m.crawl_id = p.crawl_id AND m.id = p.url_id AND strpos(concat(fields, data), userinfo) > 0;
${['location', 'canonical', 'sentence', 'data_error'].map((column) => scrub('pages', column)).join('')}
${scrub('pages', 'rendering', 'json')}
${scrub('pages', 'revisit_problem', 'json')}
${scrub('frontier', 'last_error')}
${scrub('origins', 'state', 'json')}
${scrub('backlog', 'outcomes')}
${scrub('renders', 'outcome')}
${scrub('chores', 'filter', 'jsonb', `kind <> 'seeds'`)}`;

// Of URLs that become one, the one with the best answer stays, and takes the place of the one nearest to a seed.
const TWINS = `
CREATE VIEW waiting AS
SELECT crawl_id, (outcome ->> 'urlId')::bigint AS id, outcome, is_render
FROM (SELECT crawl_id, outcomes, false AS is_render FROM backlog UNION ALL SELECT crawl_id, outcome, true FROM renders) entry,
  jsonb_array_elements(${parsed('outcomes')}) outcome
WHERE crawl_id IN (SELECT crawl_id FROM moved);

CREATE TABLE twins AS
WITH member AS (
  SELECT crawl_id, id, key, true AS had_userinfo FROM moved
  UNION SELECT u.crawl_id, u.id, key, false FROM moved JOIN urls u USING (key)
)
SELECT crawl_id, id, host,
  first_value(id) OVER (PARTITION BY m.key ORDER BY left_out IS NOT NULL, u.kind IN ('asset', 'external'),
    p.state IS DISTINCT FROM 'done', fetched.id IS NULL, p.state IS NOT NULL, p.state = 'redirected', NOT had_userinfo, id) AS kept_id,
  first_value(id) OVER (PARTITION BY m.key ORDER BY left_out IS NOT NULL, u.kind IN ('asset', 'external'), depth, id) AS nearest_id
FROM (SELECT *, count(*) OVER (PARTITION BY key) AS size FROM member) m
JOIN urls u USING (crawl_id, id)
LEFT JOIN (SELECT crawl_id, url_id AS id, state FROM pages) p USING (crawl_id, id)
LEFT JOIN (SELECT DISTINCT crawl_id, id FROM waiting WHERE outcome ->> 'state' = 'done') fetched USING (crawl_id, id)
WHERE size > 1;

CREATE TABLE dropped AS SELECT crawl_id, id, kept_id FROM twins WHERE id <> kept_id;
ALTER TABLE dropped ADD PRIMARY KEY (crawl_id, id);
ANALYZE twins, dropped;`;

// What the twins add to the counters and the queues. It is taken away before they are merged, and added again after.
const SHARES = `
CREATE VIEW shares AS
SELECT crawl_id, t.host, facet, value FROM twins t
JOIN urls u USING (crawl_id, id)
LEFT JOIN (SELECT url_id AS id, * FROM pages) p USING (crawl_id, id)
LEFT JOIN (SELECT crawl_id, url_id AS id, revisit FROM frontier) f USING (crawl_id, id)
LEFT JOIN (SELECT crawl_id, url_id AS id FROM seeds) s USING (crawl_id, id),
LATERAL (VALUES
  (coalesce(p.kind, 'state'), coalesce(p.state, 'queued'), left_out IS NULL),
  ('depth', least(depth, 50)::text, left_out IS NULL AND u.kind NOT IN ('asset', 'external')),
  ('leftOut', left_out, true),
  ('code', code, true),
  ('charset', charset, p.kind IS NULL),
  ('change', change, p.kind IS NULL),
  ('total', 'needsJavaScript', p.kind IS NULL AND needs_javascript),
  ('total', 'rendered', p.kind IS NULL AND rendered),
  ('total', 'renderFailures', p.kind IS NULL AND ${parsed('rendering::text')} -> 'problem' IS NOT NULL),
  ('total', 'dataErrors', p.kind IS NULL AND data_error IS NOT NULL),
  ('total', 'absentSitemaps', p.kind IS NULL AND p.state = 'skipped' AND status >= 400),
  ('total', 'nofollow', p.kind IS NULL AND nofollow),
  ('total', 'seeds', s.id IS NOT NULL),
  ('total', 'pending', f.id IS NOT NULL),
  ('host', 'size', f.id IS NOT NULL),
  ('host', 'revisits', f.revisit),
  ('host', 'pages', p.kind IS NULL AND p.state = 'done'),
  ('host', 'leftOut', left_out = 'out_of_scope' OR left_out IS NULL AND u.kind = 'external')) share (facet, value, counts)
WHERE counts AND value IS NOT NULL
UNION ALL
SELECT crawl_id, host, facet, value FROM twins JOIN waiting USING (crawl_id, id),
LATERAL (VALUES
  ('total', 'pending', outcome ->> 'state' NOT IN ('reparse', 'index')),
  ('total', 'awaitingRender', is_render),
  ('total', 'promisedByRenders', is_render AND ${spendsBudget('outcome')}),
  ('host', 'pages', ${spendsBudget('outcome')})) share (facet, value, counts)
WHERE counts;

CREATE TABLE corrections AS SELECT *, -1 AS count FROM shares;`;

const dropFrom = (table: string): string =>
  `DELETE FROM ${table} t USING dropped d WHERE t.crawl_id = d.crawl_id AND t.url_id = d.id;`;

const MERGE = `
INSERT INTO depth_fixes
SELECT t.crawl_id, t.id FROM twins t JOIN pages p ON p.crawl_id = t.crawl_id AND p.url_id = t.id
WHERE t.id = kept_id AND t.id <> nearest_id ON CONFLICT DO NOTHING;

UPDATE urls u SET depth = n.depth, depths = n.depths, nesting = n.nesting, hops = n.hops, referrer_id = n.referrer_id
FROM twins t JOIN urls n ON n.crawl_id = t.crawl_id AND n.id = t.nearest_id
WHERE t.id = t.kept_id AND u.crawl_id = t.crawl_id AND u.id = t.id;

UPDATE urls u SET referrer_id = nullif(kept_id, u.id) FROM dropped d WHERE d.crawl_id = u.crawl_id AND d.id = u.referrer_id;

INSERT INTO seeds (crawl_id, url_id, schemeless)
SELECT s.crawl_id, kept_id, schemeless FROM seeds s JOIN dropped d ON d.crawl_id = s.crawl_id AND d.id = s.url_id
ON CONFLICT DO NOTHING;

${['seeds', 'pages', 'frontier', 'renders', 'depth_fixes', 'search_entries', 'text_entries'].map(dropFrom).join('\n')}
DELETE FROM urls u USING dropped d WHERE u.crawl_id = d.crawl_id AND u.id = d.id;

UPDATE pages p SET (links, embeds) = (
  SELECT array_agg(id ORDER BY is_embed, n), count(*) FILTER (WHERE is_embed) FROM (
    SELECT coalesce((SELECT kept_id FROM dropped d WHERE d.crawl_id = p.crawl_id AND d.id = link), link) AS id,
      n > cardinality(p.links) - p.embeds AS is_embed, min(n) AS n
    FROM unnest(p.links) WITH ORDINALITY AS old (link, n) GROUP BY 1, 2) merged)
WHERE crawl_id IN (SELECT crawl_id FROM dropped)
  AND EXISTS (SELECT FROM unnest(p.links) link, LATERAL (SELECT FROM dropped d WHERE d.crawl_id = p.crawl_id AND d.id = link LIMIT 1) hit);

UPDATE backlog b SET (outcomes, size, pages) = (
  SELECT coalesce(jsonb_agg(outcome ORDER BY n), '[]')::text, count(*), count(*) FILTER (WHERE ${spendsBudget('outcome')})
  FROM jsonb_array_elements(${parsed('b.outcomes')}) WITH ORDINALITY AS old (outcome, n)
  WHERE NOT EXISTS (SELECT FROM dropped d WHERE d.crawl_id = b.crawl_id AND d.id = (outcome ->> 'urlId')::bigint))
WHERE crawl_id IN (SELECT crawl_id FROM dropped);

-- The index of links is built again when it is next needed.
${['link_indexes', 'link_buckets', 'stale_link_blocks'].map((table) => `DELETE FROM ${table} WHERE crawl_id IN (SELECT crawl_id FROM dropped);`).join('\n')}

UPDATE urls u SET url = m.url, key = m.key FROM moved m WHERE u.crawl_id = m.crawl_id AND u.id = m.id;`;

const CORRECT = `
INSERT INTO corrections SELECT *, 1 FROM shares;

INSERT INTO deltas (crawl_id, counters)
SELECT crawl_id, json_agg(counter) FROM (
  SELECT crawl_id, facet, value, sum(count) AS count FROM corrections WHERE facet <> 'host' GROUP BY 1, 2, 3) counter
GROUP BY 1;

WITH domains AS (
  SELECT crawl_id, host, domain FROM queues UNION SELECT crawl_id, host, domain FROM left_out_hosts
  UNION SELECT crawl_id, host, domain
  FROM deltas, jsonb_to_recordset(queues::jsonb || left_out_hosts::jsonb) AS delta (host text COLLATE "C", domain text COLLATE "C")
), change AS (
  SELECT crawl_id, host, domain,
    ${['size', 'revisits', 'pages'].map((name) => `coalesce(sum(count) FILTER (WHERE value = '${name}'), 0) AS ${name}`).join(', ')},
    coalesce(sum(count) FILTER (WHERE value = 'leftOut'), 0) AS urls
  FROM corrections JOIN domains USING (crawl_id, host) WHERE facet = 'host' GROUP BY 1, 2, 3
)
INSERT INTO deltas (crawl_id, queues, left_out_hosts)
SELECT crawl_id, coalesce(json_agg(change) FILTER (WHERE size <> 0 OR pages <> 0), '[]'),
  coalesce(json_agg(change) FILTER (WHERE urls <> 0), '[]')
FROM change GROUP BY 1;

DROP VIEW shares, waiting;
DROP TABLE moved, twins, dropped, corrections;`;

export const SEED_CREDENTIALS_SQL = [MOVED, CREDENTIALS, PATTERNS, NAMES, TEXTS, TWINS, SHARES, MERGE, CORRECT].join(
  '\n',
);
