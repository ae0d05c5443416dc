// links/link-index.ts says how these work together.
export const LINK_INDEX_SQL = `
-- The crawls that have an index of their links.
CREATE TABLE link_indexes (crawl_id integer PRIMARY KEY);

-- The links from one block of pages to the URLs of one bucket.
CREATE TABLE link_buckets (
  crawl_id integer,
  block integer,
  bucket smallint,
  links bigint[] NOT NULL,
  PRIMARY KEY (crawl_id, block, bucket)
);
ALTER TABLE link_buckets ALTER links SET STORAGE EXTERNAL;

-- Blocks that may have links which their buckets lack. Commits only append, so that they wait for nobody.
CREATE TABLE stale_link_blocks (crawl_id integer NOT NULL, block integer NOT NULL);
CREATE INDEX stale_link_blocks_by_crawl ON stale_link_blocks (crawl_id, block);
`;
