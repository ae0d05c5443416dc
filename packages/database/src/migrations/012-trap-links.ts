export const TRAP_LINKS_SQL = `
-- The URL pattern whose earlier pages this one is near-identical to.
ALTER TABLE pages ADD trap_pattern text;
-- The same, while only such pages link to the URL. A trap blocks no other URL.
ALTER TABLE urls ADD via_trap text;

-- Earlier crawls have URLs with session IDs, and would fetch each of them again without.
UPDATE crawls SET settings = '{"keepSessionIds": true}'::jsonb || settings;
`;
