export const CHANGES_SQL = `
CREATE TABLE changes (
  id bigint GENERATED ALWAYS AS IDENTITY,
  url_id bigint NOT NULL,
  at timestamptz NOT NULL,
  position bigint,
  before_segment_id bigint,
  after_segment_id bigint,
  crawl_id integer NOT NULL,
  change text NOT NULL,
  before json,
  after json NOT NULL,
  PRIMARY KEY (crawl_id, id)
);
CREATE INDEX changes_by_position ON changes (crawl_id, position) WHERE position IS NOT NULL;
CREATE INDEX changes_unnumbered ON changes (crawl_id, id) WHERE position IS NULL;
COMMENT ON TABLE changes IS 'The log of pages that a recrawl found new, changed or gone.';
COMMENT ON COLUMN changes.position IS 'Its place in the log. Null until a reader numbers it.';
COMMENT ON COLUMN changes.before IS 'A PageVersion. Null if the page is new.';

ALTER TABLE page_positions ADD COLUMN last_change bigint NOT NULL DEFAULT 0;
COMMENT ON COLUMN page_positions.last_change IS 'The last position given to a row of changes.';
`;
