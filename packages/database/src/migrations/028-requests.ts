export const REQUESTS_SQL = `
CREATE TABLE requests (
  url_id bigint NOT NULL,
  crawl_id integer NOT NULL,
  details text NOT NULL,
  PRIMARY KEY (crawl_id, url_id)
);
COMMENT ON TABLE requests IS 'What a plug-in asked for beyond a URL, as JSON. A plain link has no row.';
`;
