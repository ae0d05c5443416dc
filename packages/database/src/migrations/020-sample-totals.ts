export const SAMPLE_TOTALS_SQL = `
-- The counters of the facet "total" at that time. Null in a sample that an older scheduler took.
ALTER TABLE samples ADD totals jsonb;
`;
