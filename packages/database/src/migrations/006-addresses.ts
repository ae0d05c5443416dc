export const ADDRESSES_SQL = `
-- The IP address that a host was last found at, and the one that a lease counts against. Null where no limit applies.
ALTER TABLE hosts ADD address text COLLATE "C";
ALTER TABLE leases ADD address text COLLATE "C";

-- The schemes and ports of each host's seeds, which decide where --header and --cookie go.
CREATE TABLE seed_origins (
  crawl_id integer,
  host text COLLATE "C",
  origin text COLLATE "C",
  PRIMARY KEY (crawl_id, host, origin)
);
INSERT INTO seed_origins
SELECT DISTINCT u.crawl_id, u.host, regexp_replace(u.url, '^(https?://)(?:[^/@]*@)?([^/@]*)/.*$', '\\1\\2')
FROM seeds s JOIN urls u ON u.crawl_id = s.crawl_id AND u.id = s.url_id;
`;
