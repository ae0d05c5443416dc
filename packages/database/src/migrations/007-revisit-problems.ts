export const REVISIT_PROBLEMS_SQL = `
-- Why the last revisit failed, when the page kept its good row: a code and a message.
ALTER TABLE pages ADD revisit_problem json;
`;
