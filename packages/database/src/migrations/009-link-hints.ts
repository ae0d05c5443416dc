export const LINK_HINTS_SQL = `
-- What the links to a URL say against following them. It is kept under any --skip-links, so that \`set\` can apply another.
ALTER TABLE urls ADD COLUMN hint text;

-- Earlier crawls followed every link, and go on doing so.
UPDATE crawls SET settings = '{"skipLinks": "none"}'::jsonb || settings;
`;
