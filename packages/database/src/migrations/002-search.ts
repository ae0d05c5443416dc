export const SEARCH_SQL = `
CREATE TABLE search_entries (
  position bigint GENERATED ALWAYS AS IDENTITY,
  url_id bigint NOT NULL,
  digest bigint,
  crawl_id integer NOT NULL,
  terms tsvector NOT NULL,
  PRIMARY KEY (crawl_id, url_id)
);
CREATE INDEX search_entries_in_order ON search_entries (position);
CREATE INDEX search_entries_by_digest ON search_entries (digest, position) WHERE digest IS NOT NULL;
CREATE INDEX search_entries_by_term ON search_entries USING gin ((ARRAY[position >> 15]), terms)
  WITH (gin_pending_list_limit = 256);
`;
