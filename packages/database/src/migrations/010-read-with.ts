export const READ_WITH_SQL = `
-- A hash of the release, settings and plug-in that the page was read with. Null if an older release read it.
ALTER TABLE pages ADD read_with text;
`;
