export const ALIASES_SQL = `
CREATE TABLE origin_pairs (
  crawl_id integer NOT NULL,
  site text COLLATE "C" NOT NULL,
  one text COLLATE "C" NOT NULL,
  other text COLLATE "C" NOT NULL,
  is_same boolean,
  samples text[] NOT NULL DEFAULT '{}',
  PRIMARY KEY (crawl_id, site, one, other)
);
COMMENT ON TABLE origin_pairs IS 'Origins that differ in www. or their scheme, and have URLs with the same path.';
COMMENT ON COLUMN origin_pairs.is_same IS 'Whether they are one site. Null until the samples have been compared.';
COMMENT ON COLUMN origin_pairs.samples IS 'The paths that are fetched from both.';
`;
