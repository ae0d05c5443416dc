// A stored cookie file has lost its HttpOnly marks, so all of its cookies stay hidden from a page's scripts.
export const HIDDEN_COOKIES_SQL = `
UPDATE crawls SET settings = settings || jsonb_build_object('cookieFile',
  regexp_replace(settings ->> 'cookieFile', '^(?=[^#])', '#HttpOnly_', 'gn'))
WHERE jsonb_typeof(settings -> 'cookieFile') = 'string';
`;
