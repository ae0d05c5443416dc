export const SCHEMELESS_SEEDS_SQL = `
-- The seed was typed without a scheme, so it may move to HTTPS.
ALTER TABLE seeds ADD schemeless boolean NOT NULL DEFAULT false;
`;
