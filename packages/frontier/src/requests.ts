// The details of the requests that are more than a URL. They are text, since Postgres's JSON could not hold a NUL.
import type { Sql, Statement } from '@crawlfleet/database';
import type { RequestDetails } from '@crawlfleet/model';

const MAX_BYTES_IN_BATCH = 8 << 20;

// An id whose URL another commit stored first names no row. A URL that was left out may have details already.
const STORE = `
  INSERT INTO requests (crawl_id, url_id, details)
  SELECT $1, given.id, details FROM json_to_recordset($2::json) AS given (id bigint, details text)
  WHERE (SELECT true FROM urls WHERE crawl_id = $1 AND id = given.id)
  ON CONFLICT (crawl_id, url_id) DO UPDATE SET details = excluded.details`;

const READ = `
  SELECT id, CASE WHEN sum(octet_length(details)) OVER (ORDER BY position) <= ${MAX_BYTES_IN_BATCH} THEN details END AS details
  FROM unnest($2::bigint[]) WITH ORDINALITY AS wanted (id, position)
  CROSS JOIN LATERAL (SELECT details FROM requests WHERE crawl_id = $1 AND url_id = wanted.id LIMIT 1) r`;

/** For the transaction that stores their URLs. By URL id. */
export function storeRequests(crawlId: number, requests: Map<number, RequestDetails>): Statement[] {
  const rows = Array.from(requests, ([id, request]) => ({ id, details: JSON.stringify(request) }));
  return rows.length > 0 ? [[STORE, [crawlId, JSON.stringify(rows)]]] : [];
}

/** SQL for the details of `urls u`, for `parseRequest`. */
export const REQUEST_OF_URL = '(SELECT details FROM requests WHERE crawl_id = u.crawl_id AND url_id = u.id)';

export function parseRequest(details: string | null): RequestDetails | undefined {
  return details === null ? undefined : (JSON.parse(details) as RequestDetails);
}

/** Gives a batch's URLs their requests. Those that would make it too large are left for a later batch. */
export async function withRequests<Url extends { id: number }>(
  sql: Sql,
  crawlId: number,
  urls: Url[],
): Promise<(Url & { request?: RequestDetails })[]> {
  const rows = await sql.query<{ id: number; details: string | null }>(READ, [crawlId, urls.map(({ id }) => id)]);
  const byId = new Map(rows.map(({ id, details }) => [id, details]));
  return urls
    .filter(({ id }) => byId.get(id) !== null)
    .map((url) => ({ ...url, request: parseRequest(byId.get(url.id) ?? null) }));
}
