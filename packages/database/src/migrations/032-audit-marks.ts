// What lets a report pass over most pages' bytes. Each is null in a row that was read before.
export const AUDIT_MARKS_SQL = `
ALTER TABLE pages ADD COLUMN refresh text, ADD COLUMN has_fragment_links boolean, ADD COLUMN has_unrun_scripts boolean;
COMMENT ON COLUMN pages.refresh IS 'The target of a refresh without a delay.';
COMMENT ON COLUMN pages.has_fragment_links IS 'Null if that is not known.';
`;
