export const APPEARANCES_SQL = `
ALTER TABLE pages ADD COLUMN appearance json, ADD COLUMN replaced json;
COMMENT ON COLUMN pages.appearance IS 'What a reader would notice of it. Null until a revisit brings other bytes.';
COMMENT ON COLUMN pages.replaced IS 'The good row that this redirect replaced in the current round.';
`;
