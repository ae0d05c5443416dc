export const SIGN_INS_SQL = `
-- Browsers that are signed in to the dashboard. The hash needs both the browser's secret and the server's token.
CREATE TABLE sign_ins (hash text COLLATE "C" PRIMARY KEY, expires_at timestamptz NOT NULL);
`;
