export const COPIES_SQL = `
-- A crawl on its way here. It gets its row in crawls when the rest has arrived, so no worker sees a part of it.
CREATE TABLE copies (
  crawl_id integer PRIMARY KEY,
  name text NOT NULL UNIQUE,
  -- Tells the crawl that is being copied from others of its name.
  source text NOT NULL,
  -- The copy paused the source, and so is to run once it is whole.
  was_running boolean NOT NULL,
  -- The run that may write. A later one takes over.
  run uuid NOT NULL DEFAULT gen_random_uuid(),
  progress jsonb NOT NULL DEFAULT '{}',
  touched_at timestamptz NOT NULL DEFAULT now()
);

-- The id here of each of the source's segments.
CREATE TABLE copied_segments (crawl_id integer, source_id bigint, id bigint NOT NULL, PRIMARY KEY (crawl_id, source_id));

-- Rows that workers would act on, held back until the copy is whole.
CREATE TABLE staged_rows (crawl_id integer NOT NULL, table_name text NOT NULL, n bigserial, fields text NOT NULL);
`;
