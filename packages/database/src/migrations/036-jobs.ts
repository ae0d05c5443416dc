export const JOBS_SQL = `
CREATE TABLE jobs (
  crawl_id integer PRIMARY KEY,
  id uuid NOT NULL UNIQUE,
  kind text NOT NULL,
  options json NOT NULL,
  page_limit integer,
  webhook json,
  last_position bigint NOT NULL DEFAULT 0,
  announced bigint NOT NULL DEFAULT 0,
  is_announcing boolean NOT NULL,
  stopped_at timestamptz
);
COMMENT ON TABLE jobs IS 'The crawls that were started through Firecrawl''s API.';
COMMENT ON COLUMN jobs.options IS 'What its documents hold.';
COMMENT ON COLUMN jobs.announced IS 'The position in job_results up to which events have been made.';
COMMENT ON COLUMN jobs.is_announcing IS 'Whether its webhook has events to come.';
COMMENT ON COLUMN jobs.stopped_at IS 'When it last finished or paused.';

CREATE TABLE job_results (
  crawl_id integer NOT NULL,
  id bigint NOT NULL,
  source_url text NOT NULL,
  url text NOT NULL,
  position bigint,
  url_id bigint,
  is_document boolean,
  PRIMARY KEY (crawl_id, id)
);
CREATE INDEX job_results_by_position ON job_results (crawl_id, position);
COMMENT ON TABLE job_results IS 'The documents and errors of a job, in the order in which they are given.';
COMMENT ON COLUMN job_results.id IS 'The place of a URL in its batch, or the id of a crawl''s URL.';
COMMENT ON COLUMN job_results.position IS 'Null while a URL of a batch has no outcome.';
COMMENT ON COLUMN job_results.url_id IS 'Where its redirects end.';
`;
