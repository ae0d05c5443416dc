export const DELIVERIES_SQL = `
CREATE TABLE webhook_attempts (
  crawl_id integer NOT NULL,
  n bigint NOT NULL,
  at timestamptz NOT NULL DEFAULT now(),
  event_id text,
  type text,
  code text,
  message text,
  PRIMARY KEY (crawl_id, n)
);
COMMENT ON TABLE webhook_attempts IS 'The last attempts to deliver each crawl''s events.';
COMMENT ON COLUMN webhook_attempts.event_id IS 'Null if the event could not be made.';
COMMENT ON COLUMN webhook_attempts.code IS 'Null if the event was delivered.';

CREATE INDEX changes_by_url ON changes (crawl_id, url_id, id);
`;
