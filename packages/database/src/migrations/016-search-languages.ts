export const SEARCH_LANGUAGES_SQL = `
-- The language that an entry is stemmed in. '' marks an older tokenizer's entry, which is made again before a search.
ALTER TABLE search_entries ADD COLUMN language text COLLATE "C" NOT NULL DEFAULT '';
CREATE INDEX search_entries_by_language ON search_entries (language);
`;
