// The origins of a crawl's seeds, which decide where its secrets go, and the passwords that those seeds came with.
import { linesOf, toLines, type Sql } from '@crawlfleet/database';
import { hostOf, mergeCredentials, originOf, seedUrlOf, withoutUserinfo } from '@crawlfleet/url';

/** An SQL expression for the host `l.host` of the crawl `l.crawl_id`. */
export const SEED_ORIGINS = `
  to_json(ARRAY(SELECT unnest(origin || credentials) FROM seed_origins WHERE crawl_id = l.crawl_id AND host = l.host))`;

const GIVEN = `(SELECT ${linesOf('$2')} AS host, ${linesOf('$3')} AS origin) given`;

const INSERT = `
  INSERT INTO seed_origins (crawl_id, host, origin) SELECT $1, host, origin FROM ${GIVEN}
  WHERE (SELECT true FROM seed_origins WHERE crawl_id = $1 AND host = given.host AND origin = given.origin) IS NULL`;

const READ_CREDENTIALS = `
  SELECT host, origin, (
    SELECT to_json(credentials) FROM seed_origins WHERE crawl_id = $1 AND host = given.host AND origin = given.origin) AS stored
  FROM ${GIVEN}`;

const WRITE_CREDENTIALS = `
  INSERT INTO seed_origins (crawl_id, host, origin, credentials)
  SELECT $1, * FROM json_to_recordset($2::json) AS given (host text, origin text, credentials text[])
  ON CONFLICT (crawl_id, host, origin) DO UPDATE SET credentials = excluded.credentials`;

function columnsOf(origins: Iterable<string>): string[] {
  const sorted = [...origins].sort();
  return [toLines(sorted.map((origin) => hostOf(`${origin}/`))), toLines(sorted)];
}

/** Takes seeds as `parseSeedReference` gives them. The caller has the crawl's lock. */
export async function insertSeedOrigins(sql: Sql, crawlId: number, references: string[]): Promise<void> {
  const origins = new Set<string>();
  const withUserinfo = new Map<string, string[]>();
  for (const reference of references) {
    const origin = originOf(seedUrlOf(reference));
    origins.add(origin);
    if (withoutUserinfo(reference) === reference) continue;
    const seeds = withUserinfo.get(origin) ?? [];
    withUserinfo.set(origin, seeds);
    seeds.push(reference);
  }
  await sql.query(INSERT, [crawlId, ...columnsOf(origins)]);
  if (withUserinfo.size === 0) return;
  const rows = await sql.query<{ host: string; origin: string; stored: string[] }>(READ_CREDENTIALS, [
    crawlId,
    ...columnsOf(withUserinfo.keys()),
  ]);
  const merged = rows.map(({ host, origin, stored }) => ({
    host,
    origin,
    credentials: mergeCredentials(stored, withUserinfo.get(origin) ?? []),
  }));
  await sql.query(WRITE_CREDENTIALS, [crawlId, JSON.stringify(merged)]);
}
