// As portLexemes does. An entry whose URL names no port is left alone.
const addPorts = (table: string): string => String.raw`
UPDATE ${table} AS entry SET terms = terms || array_to_tsvector(ARRAY[':', port])
FROM (SELECT crawl_id, id, substring(url FROM '^\w+://[^/]*(:\d+)/') AS port FROM urls) u
WHERE u.crawl_id = entry.crawl_id AND u.id = entry.url_id AND port IS NOT NULL;`;

export const SEARCH_PORTS_SQL = addPorts('search_entries') + addPorts('text_entries');
