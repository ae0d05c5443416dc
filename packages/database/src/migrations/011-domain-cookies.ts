export const DOMAIN_COOKIES_SQL = `
-- Cookies that were set with a Domain, by name and path. Hosts that are fetched at once merge their changes into it.
CREATE TABLE domain_cookies (
  domain text COLLATE "C",
  crawl_id integer,
  cookies jsonb NOT NULL,
  PRIMARY KEY (domain, crawl_id)
) WITH (fillfactor = 70);

-- Finds the redirects that lead to a URL.
CREATE INDEX pages_by_redirect_target ON pages ((links[1]), crawl_id) WHERE state = 'redirected';
`;
