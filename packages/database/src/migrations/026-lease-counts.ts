export const LEASE_COUNTS_SQL = `
CREATE INDEX leases_by_domain ON leases (domain);
CREATE INDEX leases_by_address ON leases (address) WHERE address IS NOT NULL;
`;
