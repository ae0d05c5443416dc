export const TEXT_SQL = `
-- One row for each searchable page of a crawl with --full-text. packages/search describes terms and sequence.
CREATE TABLE text_entries (
  position bigint GENERATED ALWAYS AS IDENTITY,
  url_id bigint NOT NULL,
  digest bigint,
  -- A hash of the page's version and of the way it was read.
  source bigint NOT NULL,
  crawl_id integer NOT NULL,
  terms tsvector NOT NULL,
  sequence text NOT NULL,
  body bytea NOT NULL,
  PRIMARY KEY (crawl_id, url_id)
);
-- Every candidate's terms are read, so they stay in the row. The other two would not compress.
ALTER TABLE text_entries ALTER terms SET STORAGE MAIN, ALTER sequence SET STORAGE EXTERNAL, ALTER body SET STORAGE EXTERNAL;
-- No plan needs statistics of the words, and gathering them would take seconds.
ALTER TABLE text_entries ALTER terms SET STATISTICS 0;
CREATE INDEX text_entries_in_order ON text_entries (position);
CREATE INDEX text_entries_by_digest ON text_entries (digest, position) WHERE digest IS NOT NULL;
CREATE INDEX text_entries_by_term ON text_entries USING gin ((ARRAY[position >> 15]), terms);
`;
