export const WEBHOOKS_SQL = `
CREATE TABLE webhooks (
  crawl_id integer PRIMARY KEY,
  trusted boolean NOT NULL,
  last_change bigint NOT NULL,
  delivered bigint NOT NULL DEFAULT 0,
  due_at timestamptz DEFAULT now(),
  retry_after timestamptz,
  failures integer NOT NULL DEFAULT 0,
  failing_since timestamptz,
  code text,
  message text,
  claim uuid,
  worker text,
  claimed_until timestamptz
);
COMMENT ON TABLE webhooks IS 'A row for each crawl whose settings name a webhook.';
COMMENT ON COLUMN webhooks.trusted IS 'Whether its host may have a private address, as that of a typed seed may.';
COMMENT ON COLUMN webhooks.last_change IS 'The position in the log of changes up to which events have been made.';
COMMENT ON COLUMN webhooks.due_at IS 'No attempt is made before this. Null if it is stopped until redeliver.';
COMMENT ON COLUMN webhooks.retry_after IS 'The time that the receiver asked for with its last failure.';

CREATE TABLE webhook_events (
  crawl_id integer NOT NULL,
  n bigint GENERATED ALWAYS AS IDENTITY,
  after_change bigint NOT NULL,
  id text NOT NULL DEFAULT 'msg_' || replace(gen_random_uuid()::text, '-', ''),
  body text NOT NULL,
  PRIMARY KEY (crawl_id, after_change, n)
);
COMMENT ON TABLE webhook_events IS 'Events that are not delivered yet, in the order of their key.';
COMMENT ON COLUMN webhook_events.after_change IS 'The changes up to this position in the log are sent first.';
`;
