-- `npm run schema` writes this file from the migrations. It is for reading, and is never run.

CREATE TABLE archives (
  location text NOT NULL,
  marker text NOT NULL,
  PRIMARY KEY (location)
);

-- Work for parsers, an entry for each segment.
CREATE TABLE backlog (
  id bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
  crawl_id integer NOT NULL,
  segment_id bigint,
  -- Stored bytes that the counters do not have yet.
  new_bytes bigint NOT NULL,
  size integer NOT NULL,
  -- How many of its items hold a place in the page budget.
  pages integer NOT NULL,
  attempts integer NOT NULL DEFAULT 0,
  worker text,
  resend_at timestamp with time zone NOT NULL,
  items text NOT NULL,
  -- "pages" holds outcomes to record, and "text" recorded pages to index.
  type text NOT NULL DEFAULT 'pages'::text,
  PRIMARY KEY (id)
) WITH (autovacuum_vacuum_scale_factor=0, autovacuum_vacuum_threshold=1000);

CREATE TABLE bans (
  host text COLLATE "C" NOT NULL,
  -- 0 stands for all crawls.
  crawl_id integer NOT NULL,
  banned_at timestamp with time zone NOT NULL DEFAULT now(),
  PRIMARY KEY (host, crawl_id)
);

CREATE TABLE blobs (
  key text COLLATE "C" NOT NULL,
  bytes bytea NOT NULL,
  stored_at timestamp with time zone NOT NULL DEFAULT now(),
  PRIMARY KEY (key)
);

-- Changes to all URLs of a crawl, done a range of ids at a time.
CREATE TABLE bulk_tasks (
  id bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
  crawl_id integer NOT NULL,
  kind text NOT NULL,
  options jsonb NOT NULL,
  after_url_id bigint NOT NULL DEFAULT 0,
  PRIMARY KEY (id)
);

-- The log of pages that a recrawl found new, changed or gone.
CREATE TABLE changes (
  id bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
  url_id bigint NOT NULL,
  at timestamp with time zone NOT NULL,
  -- Its place in the log. Null until a reader numbers it.
  position bigint,
  before_segment_id bigint,
  after_segment_id bigint,
  crawl_id integer NOT NULL,
  change text NOT NULL,
  -- A PageVersion. Null if the page is new.
  before json,
  after json NOT NULL,
  PRIMARY KEY (crawl_id, id)
);
CREATE INDEX changes_by_position ON changes USING btree (crawl_id, "position") WHERE ("position" IS NOT NULL);
CREATE INDEX changes_by_url ON changes USING btree (crawl_id, url_id, id);
CREATE INDEX changes_unnumbered ON changes USING btree (crawl_id, id) WHERE ("position" IS NULL);

CREATE TABLE clocks (
  crawl_id integer NOT NULL,
  running_ms double precision NOT NULL DEFAULT 0,
  ticked_at timestamp with time zone,
  PRIMARY KEY (crawl_id)
) WITH (fillfactor=50);

CREATE TABLE copied_segments (
  crawl_id integer NOT NULL,
  source_id bigint NOT NULL,
  id bigint NOT NULL,
  PRIMARY KEY (crawl_id, source_id)
);

CREATE TABLE copies (
  crawl_id integer NOT NULL,
  name text NOT NULL,
  source text NOT NULL,
  was_running boolean NOT NULL,
  run uuid NOT NULL DEFAULT gen_random_uuid(),
  progress jsonb NOT NULL DEFAULT '{}'::jsonb,
  touched_at timestamp with time zone NOT NULL DEFAULT now(),
  PRIMARY KEY (crawl_id),
  UNIQUE (name)
);

CREATE TABLE counters (
  crawl_id integer NOT NULL,
  facet text COLLATE "C" NOT NULL,
  value text COLLATE "C" NOT NULL,
  count bigint NOT NULL,
  PRIMARY KEY (crawl_id, facet, value)
) WITH (fillfactor=30);

CREATE TABLE crawls (
  id integer NOT NULL GENERATED ALWAYS AS IDENTITY,
  name text NOT NULL,
  state text NOT NULL,
  -- The limit or the trouble that paused or ended it.
  reason text,
  settings jsonb NOT NULL,
  settings_version integer NOT NULL DEFAULT 1,
  -- 0 for the first pass. Each recrawl adds one.
  round integer NOT NULL DEFAULT 0,
  last_url_id bigint NOT NULL DEFAULT 0,
  created_at timestamp with time zone NOT NULL DEFAULT now(),
  ended_at timestamp with time zone,
  reparses integer NOT NULL DEFAULT 0,
  PRIMARY KEY (id),
  UNIQUE (name)
) WITH (fillfactor=50);

CREATE TABLE dead_proxies (
  crawl_id integer NOT NULL,
  settings_version integer NOT NULL,
  -- In the setting proxy, as that version of the settings has it.
  position integer NOT NULL,
  -- Its URL, without credentials.
  name text NOT NULL,
  code text NOT NULL,
  message text NOT NULL,
  since timestamp with time zone NOT NULL,
  failed_at timestamp with time zone NOT NULL,
  PRIMARY KEY (crawl_id, settings_version, "position")
);

-- What commits add to counters, queues and left_out_hosts, until a scheduler folds it in.
CREATE TABLE deltas (
  crawl_id integer NOT NULL,
  counters json NOT NULL DEFAULT '[]'::json,
  queues json NOT NULL DEFAULT '[]'::json,
  left_out_hosts json NOT NULL DEFAULT '[]'::json
) WITH (autovacuum_vacuum_scale_factor=0, autovacuum_vacuum_threshold=1000);
CREATE INDEX deltas_by_crawl ON deltas USING btree (crawl_id);

CREATE TABLE domain_cookies (
  domain text COLLATE "C" NOT NULL,
  crawl_id integer NOT NULL,
  cookies jsonb NOT NULL,
  PRIMARY KEY (domain, crawl_id)
) WITH (fillfactor=70);

-- URLs that wait for a fetcher, in the order of lane and rank.
CREATE TABLE frontier (
  url_id bigint NOT NULL,
  -- The depth, or minus the importance. In the lanes of retries, when it is due.
  rank double precision NOT NULL,
  crawl_id integer NOT NULL,
  lane smallint NOT NULL,
  attempts smallint NOT NULL,
  -- It spends no page budget.
  is_free boolean NOT NULL,
  host text COLLATE "C" NOT NULL,
  last_error text,
  PRIMARY KEY (crawl_id, url_id)
) WITH (autovacuum_vacuum_scale_factor=0.02);
CREATE INDEX frontier_by_host ON frontier USING btree (host, crawl_id, lane, rank, url_id);
CREATE INDEX frontier_by_importance ON frontier USING btree (rank) WHERE (rank < (0)::double precision);
CREATE INDEX frontier_parked ON frontier USING btree (lane, crawl_id) WHERE (lane = 4);

-- The pace of a host, shared by all crawls.
CREATE TABLE hosts (
  host text COLLATE "C" NOT NULL,
  ready_at timestamp with time zone NOT NULL,
  delay_ms double precision NOT NULL,
  slowdown_ms double precision NOT NULL DEFAULT 0,
  response_ms double precision,
  is_private boolean NOT NULL DEFAULT false,
  closed_until timestamp with time zone,
  address text COLLATE "C",
  -- The part of the wait that the site asked for, which no setting shortens.
  asked_until timestamp with time zone,
  -- The server whose scrapes get the next lease.
  reserved_by uuid,
  reserved_until timestamp with time zone,
  -- After scrapes, a crawl that waits goes first, whatever is reserved.
  crawls_turn_until timestamp with time zone,
  PRIMARY KEY (host)
) WITH (fillfactor=70);
CREATE INDEX hosts_closed ON hosts USING btree (closed_until) WHERE (closed_until IS NOT NULL);

CREATE TABLE installation (
  id text NOT NULL
);

-- The documents and errors of a job, in the order in which they are given.
CREATE TABLE job_results (
  crawl_id integer NOT NULL,
  -- The place of a URL in its batch, or the id of a crawl's URL.
  id bigint NOT NULL,
  source_url text NOT NULL,
  url text NOT NULL,
  -- Null while a URL of a batch has no outcome.
  position bigint,
  -- Where its redirects end.
  url_id bigint,
  is_document boolean,
  PRIMARY KEY (crawl_id, id)
);
CREATE INDEX job_results_by_position ON job_results USING btree (crawl_id, "position");

-- The crawls that were started through Firecrawl's API.
CREATE TABLE jobs (
  crawl_id integer NOT NULL,
  id uuid NOT NULL,
  kind text NOT NULL,
  -- What its documents hold.
  options json NOT NULL,
  page_limit integer,
  webhook json,
  last_position bigint NOT NULL DEFAULT 0,
  -- The position in job_results up to which events have been made.
  announced bigint NOT NULL DEFAULT 0,
  -- Whether its webhook has events to come.
  is_announcing boolean NOT NULL,
  -- When it last finished or paused.
  stopped_at timestamp with time zone,
  PRIMARY KEY (crawl_id),
  UNIQUE (id)
);

-- At most one for a host. Without a worker it is an offer.
CREATE TABLE leases (
  host text COLLATE "C" NOT NULL,
  id uuid NOT NULL DEFAULT gen_random_uuid(),
  -- 0 for scrapes.
  crawl_id integer NOT NULL,
  domain text COLLATE "C" NOT NULL,
  -- The most URLs in its batch.
  quota integer NOT NULL,
  -- The most of those that may spend the page budget.
  allowance integer NOT NULL,
  worker text,
  expires_at timestamp with time zone NOT NULL,
  address text COLLATE "C",
  renders boolean NOT NULL DEFAULT false,
  PRIMARY KEY (host),
  UNIQUE (id)
) WITH (fillfactor=50, autovacuum_vacuum_scale_factor=0, autovacuum_vacuum_threshold=1000);
CREATE INDEX leases_by_address ON leases USING btree (address) WHERE (address IS NOT NULL);
CREATE INDEX leases_by_domain ON leases USING btree (domain);

CREATE TABLE left_out_hosts (
  crawl_id integer NOT NULL,
  domain text COLLATE "C" NOT NULL,
  host text COLLATE "C" NOT NULL,
  urls bigint NOT NULL,
  PRIMARY KEY (crawl_id, domain, host)
) WITH (fillfactor=80);

CREATE TABLE link_buckets (
  crawl_id integer NOT NULL,
  block integer NOT NULL,
  bucket smallint NOT NULL,
  links bigint[] NOT NULL,
  PRIMARY KEY (crawl_id, block, bucket)
);

CREATE TABLE link_indexes (
  crawl_id integer NOT NULL,
  PRIMARY KEY (crawl_id)
);

CREATE TABLE migrations (
  version integer NOT NULL,
  oldest_reader integer NOT NULL,
  applied_at timestamp with time zone NOT NULL DEFAULT now(),
  PRIMARY KEY (version)
);

-- Origins that differ in www. or their scheme, and have URLs with the same path.
CREATE TABLE origin_pairs (
  crawl_id integer NOT NULL,
  site text COLLATE "C" NOT NULL,
  one text COLLATE "C" NOT NULL,
  other text COLLATE "C" NOT NULL,
  -- Whether they are one site. Null until the samples have been compared.
  is_same boolean,
  -- The paths that are fetched from both.
  samples text[] NOT NULL DEFAULT '{}'::text[],
  PRIMARY KEY (crawl_id, site, one, other)
);

-- What a crawl knows of a scheme, host and port, such as its robots.txt.
CREATE TABLE origins (
  host text COLLATE "C" NOT NULL,
  crawl_id integer NOT NULL,
  origin text COLLATE "C" NOT NULL,
  state json NOT NULL,
  -- Set while its circuit breaker is open, it is away, or the crawl is signed out of it.
  breaker_code text,
  PRIMARY KEY (host, crawl_id, origin)
);
CREATE INDEX origins_with_breaker ON origins USING btree (crawl_id) WHERE (breaker_code IS NOT NULL);

CREATE TABLE page_positions (
  crawl_id integer NOT NULL,
  token text NOT NULL DEFAULT "right"((gen_random_uuid())::text, 12),
  last_position bigint NOT NULL DEFAULT 0,
  -- The last position given to a row of changes.
  last_change bigint NOT NULL DEFAULT 0,
  PRIMARY KEY (crawl_id)
) WITH (fillfactor=50);

-- The results. A URL that has no page and is not left out is queued.
CREATE TABLE pages (
  url_id bigint NOT NULL,
  fetched_at timestamp with time zone,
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
  link_step smallint NOT NULL,
  state text NOT NULL,
  -- Why its last visit failed. A good row outlives that, and stays done.
  code text COLLATE "C",
  message text,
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
  -- Ids of URLs. The target of a redirect is first, and embeds are last.
  links bigint[] NOT NULL,
  -- The order for export --follow. Null until a follower numbers it.
  position bigint,
  data json,
  data_error text,
  read_with text,
  -- The URL pattern whose earlier pages it is near-identical to.
  trap_pattern text,
  rendered boolean NOT NULL DEFAULT false,
  rendering json,
  description text,
  -- Set if it was fetched as an asset or an external link.
  kind text,
  embeds integer NOT NULL DEFAULT 0,
  -- The pattern of the trap that kept it from being fetched.
  blocking_trap text,
  -- The target of a refresh without a delay.
  refresh text,
  -- Null if that is not known.
  has_fragment_links boolean,
  has_unrun_scripts boolean,
  -- What a reader would notice of it. Null until a revisit brings other bytes.
  appearance json,
  -- The good row that this redirect replaced in the current round.
  replaced json,
  PRIMARY KEY (crawl_id, url_id)
);
CREATE INDEX pages_by_code ON pages USING btree (code, crawl_id, url_id) WHERE (code IS NOT NULL);
CREATE INDEX pages_by_position ON pages USING btree (crawl_id, "position") WHERE ("position" IS NOT NULL);
CREATE INDEX pages_by_redirect_target ON pages USING btree ((links[1]), crawl_id) WHERE (state = 'redirected'::text);
CREATE INDEX pages_unnumbered ON pages USING btree (crawl_id, fetched_at) WHERE ("position" IS NULL);

-- The share of one crawl in the frontier at one host.
CREATE TABLE queues (
  host text COLLATE "C" NOT NULL,
  crawl_id integer NOT NULL,
  domain text COLLATE "C" NOT NULL,
  size bigint NOT NULL,
  -- How many of its URLs spend no page budget.
  free_urls bigint NOT NULL,
  -- Pages that spend the budget, or hold a place in it.
  pages bigint NOT NULL,
  batch_size integer NOT NULL DEFAULT 64,
  due_at timestamp with time zone,
  -- The setting whose budget is spent.
  held_by text,
  seeded boolean NOT NULL,
  trusted boolean NOT NULL,
  cookies text,
  -- Set while its site is away, or the crawl is signed out of it.
  stalled_by text,
  -- How long that had lasted at the last probe.
  stalled_ms double precision,
  -- Its rows that have a code.
  errors bigint NOT NULL DEFAULT 0,
  responses bigint NOT NULL DEFAULT 0,
  timeouts bigint NOT NULL DEFAULT 0,
  -- The time that the responses and timeouts of this round took.
  waited_ms double precision NOT NULL DEFAULT 0,
  -- The Crawl-delay of its robots.txt. Null until a batch has sent a request.
  crawl_delay_ms double precision,
  PRIMARY KEY (host, crawl_id)
) WITH (fillfactor=70, autovacuum_vacuum_scale_factor=0.05);
CREATE INDEX queues_by_domain ON queues USING btree (domain, crawl_id);
CREATE INDEX queues_due ON queues USING btree (crawl_id, due_at) WHERE ((due_at IS NOT NULL) AND (held_by IS NULL));
CREATE INDEX queues_stalled ON queues USING btree (crawl_id) WHERE (stalled_by IS NOT NULL);

-- URLs to which a scheduler applies the rules again, since a commit changed what their rows follow from.
CREATE TABLE rechecks (
  crawl_id integer NOT NULL,
  url_id bigint NOT NULL,
  PRIMARY KEY (crawl_id, url_id)
);

-- Outcomes that wait for a browser. They go back to the backlog afterwards.
CREATE TABLE renders (
  id bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
  url_id bigint NOT NULL,
  segment_id bigint NOT NULL,
  crawl_id integer NOT NULL,
  attempts smallint NOT NULL DEFAULT 0,
  host text COLLATE "C" NOT NULL,
  outcome text NOT NULL,
  PRIMARY KEY (id)
) WITH (autovacuum_vacuum_scale_factor=0, autovacuum_vacuum_threshold=1000);
CREATE INDEX renders_by_host ON renders USING btree (crawl_id, host, id);

-- What a plug-in asked for beyond a URL, as JSON. A plain link has no row.
CREATE TABLE requests (
  url_id bigint NOT NULL,
  crawl_id integer NOT NULL,
  details text NOT NULL,
  PRIMARY KEY (crawl_id, url_id)
);

-- What the seeds put within each kind of scope.
CREATE TABLE roots (
  crawl_id integer NOT NULL,
  domain text COLLATE "C" NOT NULL,
  site text COLLATE "C" NOT NULL,
  prefix_key uuid NOT NULL,
  PRIMARY KEY (crawl_id, domain, site, prefix_key)
);

CREATE TABLE samples (
  crawl_id integer NOT NULL,
  at timestamp with time zone NOT NULL,
  settled bigint NOT NULL,
  pending bigint NOT NULL,
  backlog bigint NOT NULL,
  totals jsonb,
  PRIMARY KEY (crawl_id, at)
);

CREATE TABLE search_entries (
  position bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
  url_id bigint NOT NULL,
  digest bigint,
  crawl_id integer NOT NULL,
  terms tsvector NOT NULL,
  -- The language that its words are stemmed in.
  language text COLLATE "C" NOT NULL,
  PRIMARY KEY (crawl_id, url_id)
);
CREATE INDEX search_entries_by_digest ON search_entries USING btree (digest, "position") WHERE (digest IS NOT NULL);
CREATE INDEX search_entries_by_language ON search_entries USING btree (language);
CREATE INDEX search_entries_by_term ON search_entries USING gin ((ARRAY[("position" >> 15)]), terms) WITH (gin_pending_list_limit='256');
CREATE INDEX search_entries_in_order ON search_entries USING btree ("position");

CREATE TABLE seed_origins (
  crawl_id integer NOT NULL,
  host text COLLATE "C" NOT NULL,
  origin text COLLATE "C" NOT NULL,
  credentials text[] NOT NULL DEFAULT '{}'::text[],
  PRIMARY KEY (crawl_id, host, origin)
);

CREATE TABLE seeds (
  crawl_id integer NOT NULL,
  url_id bigint NOT NULL,
  schemeless boolean NOT NULL DEFAULT false,
  PRIMARY KEY (crawl_id, url_id)
);

CREATE TABLE segments (
  id bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
  crawl_id integer NOT NULL,
  location text NOT NULL,
  key text COLLATE "C" NOT NULL,
  bytes bigint NOT NULL,
  stored_at timestamp with time zone NOT NULL DEFAULT now(),
  PRIMARY KEY (id),
  UNIQUE (key)
);
CREATE INDEX segments_by_age ON segments USING btree (crawl_id, stored_at);

CREATE TABLE sign_ins (
  hash text COLLATE "C" NOT NULL,
  expires_at timestamp with time zone NOT NULL,
  PRIMARY KEY (hash)
);

CREATE TABLE staged_rows (
  crawl_id integer NOT NULL,
  table_name text NOT NULL,
  n bigint NOT NULL DEFAULT nextval('staged_rows_n_seq'::regclass),
  fields text NOT NULL
);

CREATE TABLE stale_link_blocks (
  crawl_id integer NOT NULL,
  block integer NOT NULL
);
CREATE INDEX stale_link_blocks_by_crawl ON stale_link_blocks USING btree (crawl_id, block);

CREATE TABLE text_entries (
  position bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
  url_id bigint NOT NULL,
  digest bigint,
  source bigint NOT NULL,
  crawl_id integer NOT NULL,
  terms tsvector NOT NULL,
  sequence text NOT NULL,
  body bytea NOT NULL,
  PRIMARY KEY (crawl_id, url_id)
);
CREATE INDEX text_entries_by_digest ON text_entries USING btree (digest, "position") WHERE (digest IS NOT NULL);
CREATE INDEX text_entries_by_term ON text_entries USING gin ((ARRAY[("position" >> 15)]), terms);
CREATE INDEX text_entries_in_order ON text_entries USING btree ("position");

CREATE TABLE traps (
  host text COLLATE "C" NOT NULL,
  crawl_id integer NOT NULL,
  pattern_key uuid NOT NULL,
  pattern text NOT NULL,
  pages integer NOT NULL,
  lifted boolean NOT NULL DEFAULT false,
  found_at timestamp with time zone NOT NULL DEFAULT now(),
  PRIMARY KEY (host, crawl_id, pattern_key)
);

-- Every URL that a crawl has seen.
CREATE TABLE urls (
  id bigint NOT NULL,
  referrer_id bigint,
  crawl_id integer NOT NULL,
  depth integer NOT NULL,
  key uuid NOT NULL,
  hops smallint NOT NULL,
  -- What it is to be fetched as.
  kind text NOT NULL,
  host text COLLATE "C" NOT NULL,
  url text NOT NULL,
  -- The rule that leaves it out.
  left_out text,
  hint text,
  -- Set while only near-identical pages link to it: their pattern.
  via_trap text,
  -- Its least depth for each way that it was found. Null if kind and depth say it all.
  depths jsonb,
  nesting smallint,
  PRIMARY KEY (crawl_id, id),
  UNIQUE (key)
) WITH (fillfactor=95);

-- The last attempts to deliver each crawl's events.
CREATE TABLE webhook_attempts (
  crawl_id integer NOT NULL,
  n bigint NOT NULL,
  at timestamp with time zone NOT NULL DEFAULT now(),
  -- Null if the event could not be made.
  event_id text,
  type text,
  -- Null if the event was delivered.
  code text,
  message text,
  PRIMARY KEY (crawl_id, n)
);

-- Events that are not delivered yet, in the order of their key.
CREATE TABLE webhook_events (
  crawl_id integer NOT NULL,
  n bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
  -- The changes up to this position in the log are sent first.
  after_change bigint NOT NULL,
  id text NOT NULL DEFAULT ('msg_'::text || replace((gen_random_uuid())::text, '-'::text, ''::text)),
  body text NOT NULL,
  PRIMARY KEY (crawl_id, after_change, n)
);

-- A row for each crawl whose settings name a webhook.
CREATE TABLE webhooks (
  crawl_id integer NOT NULL,
  -- Whether its host may have a private address, as that of a typed seed may.
  trusted boolean NOT NULL,
  -- The position in the log of changes up to which events have been made.
  last_change bigint NOT NULL,
  delivered bigint NOT NULL DEFAULT 0,
  -- No attempt is made before this. Null if it is stopped until redeliver.
  due_at timestamp with time zone DEFAULT now(),
  -- The time that the receiver asked for with its last failure.
  retry_after timestamp with time zone,
  failures integer NOT NULL DEFAULT 0,
  failing_since timestamp with time zone,
  code text,
  message text,
  claim uuid,
  worker text,
  claimed_until timestamp with time zone,
  PRIMARY KEY (crawl_id)
);

CREATE TABLE workers (
  id text NOT NULL,
  role text NOT NULL,
  machine text NOT NULL,
  process_space text NOT NULL,
  pid integer NOT NULL,
  version text NOT NULL,
  capacity integer NOT NULL,
  load jsonb NOT NULL,
  started_at timestamp with time zone NOT NULL DEFAULT now(),
  seen_at timestamp with time zone NOT NULL DEFAULT now(),
  plugins text[] NOT NULL DEFAULT '{}'::text[],
  render_capacity integer NOT NULL DEFAULT 0,
  PRIMARY KEY (id)
) WITH (fillfactor=50);

CREATE VIEW counter_parts AS
 SELECT counters.crawl_id,
    counters.facet,
    counters.value,
    counters.count
   FROM counters
UNION ALL
 SELECT deltas.crawl_id,
    delta.facet,
    delta.value,
    delta.count
   FROM deltas,
    LATERAL json_to_recordset(deltas.counters) delta(facet text COLLATE "C", value text COLLATE "C", count bigint);

CREATE VIEW page_rows AS
 SELECT c.name AS crawl,
    u.url,
    u.host,
    COALESCE(p.state, 'queued'::text) AS state,
    p.status,
    p.title,
    u.depth,
    r.url AS referrer,
    p.content_type,
    p.charset,
    p.charset_source,
    p.bytes,
    COALESCE(p.truncated, false) AS truncated,
    p.fetched_at,
    COALESCE(p.attempts::integer, f.attempts::integer, 0) AS attempts,
    p.location,
    (p.code || ': '::text) || p.message AS error,
    p.canonical,
    p.lang,
    p.digest,
    p.change,
    p.fields,
    p.data,
    p.data_error,
    COALESCE(p.rendered, false) AS rendered,
    COALESCE(p.noindex, false) AS noindex,
    p.description,
    COALESCE(p.kind, u.kind) AS kind
   FROM urls u
     JOIN crawls c ON c.id = u.crawl_id
     LEFT JOIN pages p ON p.crawl_id = u.crawl_id AND p.url_id = u.id
     LEFT JOIN urls r ON r.crawl_id = u.crawl_id AND r.id = u.referrer_id
     LEFT JOIN frontier f ON f.crawl_id = u.crawl_id AND f.url_id = u.id
  WHERE u.left_out IS NULL AND c.state <> 'deleting'::text;

CREATE OR REPLACE FUNCTION require_fresh(is_fresh boolean)
 RETURNS void
 LANGUAGE plpgsql
AS $function$
BEGIN
  IF is_fresh IS NOT TRUE THEN
    RAISE serialization_failure USING MESSAGE = 'the rows that this commit was prepared from have changed';
  END IF;
END $function$;
