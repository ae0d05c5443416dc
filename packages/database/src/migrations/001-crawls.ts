// Hot tables have no foreign keys. Where a table has two indexes, they start with different columns,
// so that a plan made while the table was small still picks the right one.
export const CRAWLS_SQL = `
-- One row. The id keeps the jobs of two databases apart in one Redis.
CREATE TABLE installation (id text NOT NULL);
INSERT INTO installation VALUES (left(gen_random_uuid()::text, 8));

-- Whoever changes a crawl's urls, pages or counters locks its row here first.
CREATE TABLE crawls (
  id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  name text NOT NULL UNIQUE,
  state text NOT NULL,
  -- The limit that paused or ended the crawl.
  reason text,
  settings jsonb NOT NULL,
  settings_version integer NOT NULL DEFAULT 1,
  -- 0 for the first pass; each recrawl adds one.
  round integer NOT NULL DEFAULT 0,
  last_url_id bigint NOT NULL DEFAULT 0,
  created_at timestamptz NOT NULL DEFAULT now(),
  ended_at timestamptz
) WITH (fillfactor = 50);

-- How long this round has run, without the time that it was paused or had no scheduler.
CREATE TABLE clocks (
  crawl_id integer PRIMARY KEY,
  running_ms double precision NOT NULL DEFAULT 0,
  ticked_at timestamptz
) WITH (fillfactor = 50);

CREATE TABLE seeds (crawl_id integer, url_id bigint, PRIMARY KEY (crawl_id, url_id));

-- What the seeds, and the targets of their redirects, put within each kind of scope.
CREATE TABLE roots (
  crawl_id integer,
  domain text COLLATE "C",
  site text COLLATE "C",
  prefix_key uuid,
  PRIMARY KEY (crawl_id, domain, site, prefix_key)
);

-- The dedup set: every URL that was seen. One that a rule left out has that rule's code, and no row for users.
CREATE TABLE urls (
  id bigint NOT NULL,
  referrer_id bigint,
  crawl_id integer NOT NULL,
  depth integer NOT NULL,
  key uuid NOT NULL UNIQUE,
  -- Redirects or sitemap indexes in a row that led here.
  hops smallint NOT NULL,
  kind text NOT NULL,
  host text COLLATE "C" NOT NULL,
  url text NOT NULL,
  left_out text,
  PRIMARY KEY (crawl_id, id)
) WITH (fillfactor = 95);

CREATE TABLE left_out_hosts (
  crawl_id integer,
  domain text COLLATE "C",
  host text COLLATE "C",
  urls bigint NOT NULL,
  PRIMARY KEY (crawl_id, domain, host)
) WITH (fillfactor = 80);

-- The results. A URL that has no page and is not left out is queued.
CREATE TABLE pages (
  url_id bigint NOT NULL,
  fetched_at timestamptz,
  segment_id bigint,
  crawl_id integer NOT NULL,
  span_offset integer,
  span_length integer,
  bytes bigint,
  status smallint,
  attempts smallint NOT NULL,
  truncated boolean NOT NULL,
  noindex boolean NOT NULL,
  nofollow boolean NOT NULL,
  needs_javascript boolean NOT NULL,
  set_cookie boolean NOT NULL,
  -- What a link from this page adds to the depth: 0 from a redirect or a sitemap index, else 1.
  link_step smallint NOT NULL,
  state text NOT NULL,
  code text COLLATE "C",
  sentence text,
  title text,
  content_type text,
  charset text,
  charset_source text,
  location text,
  canonical text,
  lang text,
  digest text,
  text_hash text,
  etag text,
  last_modified text,
  change text,
  fields json,
  links bigint[] NOT NULL,
  PRIMARY KEY (crawl_id, url_id)
);
CREATE INDEX pages_by_code ON pages (code, crawl_id, url_id) WHERE code IS NOT NULL;

-- Pages whose depth dropped after their links were admitted.
CREATE TABLE depth_fixes (crawl_id integer, url_id bigint, PRIMARY KEY (crawl_id, url_id));

-- URLs that wait for a fetcher, in the order (lane, rank). Whoever changes a row locks its queue first.
CREATE TABLE frontier (
  url_id bigint NOT NULL,
  -- Lanes 0 (revisit) and 1 (fresh): the depth, or minus the importance.
  -- Lanes 2 (retry), 3 (last retry) and 4 (last retry, parked): when it is due, in milliseconds since 1970.
  rank double precision NOT NULL,
  crawl_id integer NOT NULL,
  lane smallint NOT NULL,
  attempts smallint NOT NULL,
  -- The URL is done already, so it spends no page budget.
  revisit boolean NOT NULL,
  host text COLLATE "C" NOT NULL,
  last_error text,
  PRIMARY KEY (crawl_id, url_id)
) WITH (autovacuum_vacuum_scale_factor = 0.02);
CREATE INDEX frontier_by_host ON frontier (host, crawl_id, lane, rank, url_id);
CREATE INDEX frontier_by_importance ON frontier (rank) WHERE rank < 0;
CREATE INDEX frontier_parked ON frontier (lane, crawl_id) WHERE lane = 4;

-- One crawl's share of the frontier at one host.
CREATE TABLE queues (
  host text COLLATE "C" NOT NULL,
  crawl_id integer NOT NULL,
  domain text COLLATE "C" NOT NULL,
  -- Rows in the frontier, and the revisits among them.
  size bigint NOT NULL,
  revisits bigint NOT NULL,
  -- Pages that are done or wait for a parser.
  pages bigint NOT NULL,
  -- How many URLs the next batch is likely to get through.
  stride integer NOT NULL DEFAULT 64,
  -- Null when it holds nothing, or only parked retries.
  due_at timestamptz,
  -- The setting, maxPagesPerHost or maxPagesPerDomain, whose budget is spent.
  held_by text,
  -- A seed is on this host; a trusted one may have a private address.
  seeded boolean NOT NULL,
  trusted boolean NOT NULL,
  cookies text,
  PRIMARY KEY (host, crawl_id)
) WITH (fillfactor = 70, autovacuum_vacuum_scale_factor = 0.05);
CREATE INDEX queues_due ON queues (crawl_id, due_at) WHERE due_at IS NOT NULL AND held_by IS NULL;
CREATE INDEX queues_by_domain ON queues (domain, crawl_id);

-- What one crawl knows of a scheme, host and port: an OriginState, with its robots.txt.
CREATE TABLE origins (
  host text COLLATE "C" NOT NULL,
  crawl_id integer NOT NULL,
  origin text COLLATE "C" NOT NULL,
  state json NOT NULL,
  -- The code for which the origin is set aside.
  aside text,
  PRIMARY KEY (host, crawl_id, origin)
);
CREATE INDEX origins_aside ON origins (crawl_id) WHERE aside IS NOT NULL;

-- A host's pace, shared by all crawls.
CREATE TABLE hosts (
  host text COLLATE "C" PRIMARY KEY,
  ready_at timestamptz NOT NULL,
  -- The delay in force, and the part of it that a 429 or 503 asked for.
  delay_ms double precision NOT NULL,
  slowdown_ms double precision NOT NULL DEFAULT 0,
  response_ms double precision,
  is_private boolean NOT NULL DEFAULT false,
  -- The end of a Retry-After that is too long to wait for.
  closed_until timestamptz
) WITH (fillfactor = 70);

-- One for each host, across all crawls. Without a worker it is an offer.
CREATE TABLE leases (
  host text COLLATE "C" PRIMARY KEY,
  id uuid NOT NULL UNIQUE DEFAULT gen_random_uuid(),
  crawl_id integer NOT NULL,
  domain text COLLATE "C" NOT NULL,
  -- The most URLs in the batch, and the most of them that may become new pages.
  quota integer NOT NULL,
  allowance integer NOT NULL,
  worker text,
  expires_at timestamptz NOT NULL
) WITH (fillfactor = 50, autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);

CREATE TABLE segments (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  crawl_id integer NOT NULL,
  location text NOT NULL,
  key text COLLATE "C" NOT NULL UNIQUE,
  bytes bigint NOT NULL,
  stored_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX segments_by_age ON segments (crawl_id, stored_at);

-- The outbox between fetchers and parsers: outcomes that are not pages yet.
CREATE TABLE backlog (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  crawl_id integer NOT NULL,
  segment_id bigint,
  -- Stored bytes that the counters do not have yet.
  new_bytes bigint NOT NULL,
  -- Outcomes, and those of them that may become new pages.
  size integer NOT NULL,
  pages integer NOT NULL,
  attempts integer NOT NULL DEFAULT 0,
  worker text,
  resend_at timestamptz NOT NULL,
  outcomes text NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);
ALTER TABLE backlog ALTER outcomes SET STORAGE EXTERNAL;

-- Work over all of a crawl's URLs, done a chunk at a time.
CREATE TABLE chores (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  crawl_id integer NOT NULL,
  kind text NOT NULL,
  filter jsonb NOT NULL,
  after_url_id bigint NOT NULL DEFAULT 0
);

-- Crawl 0 stands for all crawls.
CREATE TABLE bans (
  host text COLLATE "C",
  crawl_id integer,
  banned_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (host, crawl_id)
);

CREATE TABLE traps (
  host text COLLATE "C",
  crawl_id integer,
  pattern_key uuid,
  pattern text NOT NULL,
  pages integer NOT NULL,
  lifted boolean NOT NULL DEFAULT false,
  found_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (host, crawl_id, pattern_key)
);

-- Written in the same transaction as the rows that they count.
CREATE TABLE counters (
  crawl_id integer,
  facet text COLLATE "C",
  value text COLLATE "C",
  count bigint NOT NULL,
  PRIMARY KEY (crawl_id, facet, value)
) WITH (fillfactor = 30);

-- settled counts every outcome ever recorded, so the difference between two samples is a rate.
CREATE TABLE samples (
  crawl_id integer,
  at timestamptz,
  settled bigint NOT NULL,
  pending bigint NOT NULL,
  backlog bigint NOT NULL,
  PRIMARY KEY (crawl_id, at)
);

CREATE TABLE workers (
  id text PRIMARY KEY,
  role text NOT NULL,
  machine text NOT NULL,
  -- Workers with equal values see the same process ids.
  process_space text NOT NULL,
  pid integer NOT NULL,
  version text NOT NULL,
  -- A fetcher's requests in flight, or a parser's threads.
  capacity integer NOT NULL,
  load jsonb NOT NULL,
  started_at timestamptz NOT NULL DEFAULT now(),
  seen_at timestamptz NOT NULL DEFAULT now()
) WITH (fillfactor = 50);

CREATE TABLE archives (location text PRIMARY KEY, marker text NOT NULL);

CREATE TABLE blobs (
  key text COLLATE "C" PRIMARY KEY,
  bytes bytea NOT NULL,
  stored_at timestamptz NOT NULL DEFAULT now()
);
ALTER TABLE blobs ALTER bytes SET STORAGE EXTERNAL;

CREATE VIEW page_rows AS
SELECT c.name AS crawl, u.url, u.host, coalesce(p.state, 'queued') AS state, p.status, p.title, u.depth,
       r.url AS referrer, p.content_type, p.charset, p.charset_source, p.bytes,
       coalesce(p.truncated, false) AS truncated, p.fetched_at, coalesce(p.attempts, f.attempts, 0) AS attempts,
       p.location, p.code || ': ' || p.sentence AS error, p.canonical, p.lang, p.digest, p.change, p.fields
FROM urls u
JOIN crawls c ON c.id = u.crawl_id
LEFT JOIN pages p ON p.crawl_id = u.crawl_id AND p.url_id = u.id
LEFT JOIN urls r ON r.crawl_id = u.crawl_id AND r.id = u.referrer_id
LEFT JOIN frontier f ON f.crawl_id = u.crawl_id AND f.url_id = u.id
WHERE u.left_out IS NULL AND c.state <> 'deleting';
`;
