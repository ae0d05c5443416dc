/** By domain, and then by a cookie's key. As a change, null removes a cookie. */
export type DomainCookies<Value = string> = Record<string, Record<string, Value>>;

/** An SQL expression: the cookies of the lease `l`'s host and of its parents, up to its registrable domain. */
export const DOMAIN_COOKIES = `coalesce((
  SELECT json_object_agg(c.domain, c.cookies)
  FROM string_to_array(l.host, '.') AS labels, generate_subscripts(labels, 1) AS n
  CROSS JOIN LATERAL (
    SELECT * FROM domain_cookies WHERE domain = array_to_string(labels[n:], '.') AND crawl_id = l.crawl_id LIMIT 1) c
  WHERE length(c.domain) >= length(l.domain)), '{}')`;

// Several hosts of one domain may be in one statement, which can change a row only once. The order avoids deadlocks.
export const SAVE_DOMAIN_COOKIES = `
  WITH change AS MATERIALIZED (
    SELECT domain, "crawlId" AS crawl_id, jsonb_object_agg(key, value) AS cookies
    FROM json_to_recordset($1::json) AS change (host text, "crawlId" integer, domain text, key text, value text)
    WHERE (SELECT true FROM queues q WHERE q.host = change.host AND crawl_id = "crawlId")
    GROUP BY 1, 2)
  INSERT INTO domain_cookies AS stored (domain, crawl_id, cookies)
  SELECT domain, crawl_id, jsonb_strip_nulls(cookies) FROM change ORDER BY 1, 2
  ON CONFLICT (domain, crawl_id) DO UPDATE SET cookies = jsonb_strip_nulls(stored.cookies || (
    SELECT cookies FROM change WHERE domain = stored.domain AND crawl_id = stored.crawl_id))`;

/** The rows that SAVE_DOMAIN_COOKIES takes. */
export function cookieChangesOf(release: {
  host: string;
  crawlId: number;
  domainCookies: DomainCookies<string | null>;
}): object[] {
  const { host, crawlId, domainCookies } = release;
  return Object.entries(domainCookies).flatMap(([domain, cookies]) =>
    Object.entries(cookies).map(([key, value]) => ({ host, crawlId, domain, key, value })),
  );
}
