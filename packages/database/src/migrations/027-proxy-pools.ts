export const PROXY_POOLS_SQL = `
UPDATE crawls SET settings = settings || jsonb_build_object('proxy',
  CASE jsonb_typeof(settings -> 'proxy') WHEN 'string' THEN jsonb_build_array(settings -> 'proxy') ELSE '[]' END);

CREATE TABLE dead_proxies (
  crawl_id integer NOT NULL,
  settings_version integer NOT NULL,
  position integer NOT NULL,
  name text NOT NULL,
  code text NOT NULL,
  message text NOT NULL,
  since timestamptz NOT NULL,
  failed_at timestamptz NOT NULL,
  PRIMARY KEY (crawl_id, settings_version, position)
);
COMMENT ON COLUMN dead_proxies.position IS 'In the setting proxy, as that version of the settings has it.';
COMMENT ON COLUMN dead_proxies.name IS 'Its URL, without credentials.';
`;
