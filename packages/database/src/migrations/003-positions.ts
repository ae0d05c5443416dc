export const POSITIONS_SQL = `
-- The order in which export --follow gives pages. Null from each write until a follower numbers the page.
ALTER TABLE pages ADD position bigint;
CREATE INDEX pages_by_position ON pages (crawl_id, position) WHERE position IS NOT NULL;
CREATE INDEX pages_unnumbered ON pages (crawl_id, fetched_at) WHERE position IS NULL;

-- One row for each crawl that has been followed. Its cursors carry the token, which no other crawl has.
CREATE TABLE page_positions (
  crawl_id integer PRIMARY KEY,
  token text NOT NULL DEFAULT right(gen_random_uuid()::text, 12),
  last_position bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 50);
`;
