export const HOST_TURNS_SQL = `
ALTER TABLE hosts ADD COLUMN reserved_by uuid, ADD COLUMN reserved_until timestamptz, ADD COLUMN crawls_turn_until timestamptz;
COMMENT ON COLUMN hosts.reserved_by IS 'The server whose scrapes get the next lease.';
COMMENT ON COLUMN hosts.crawls_turn_until IS 'After scrapes, a crawl that waits goes first, whatever is reserved.';
COMMENT ON COLUMN leases.crawl_id IS '0 for scrapes.';
`;
