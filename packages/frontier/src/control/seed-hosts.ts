import type { Sql } from '@crawlfleet/database';

/** Those of `hosts` on which the crawl of this name has a seed. */
export async function seedHostsAmong(sql: Sql, crawlName: string, hosts: string[]): Promise<string[]> {
  const found = await sql.query<{ host: string }>(
    `SELECT DISTINCT host FROM seed_origins
     WHERE crawl_id = (SELECT id FROM crawls WHERE name = $1) AND host = ANY($2::text[])`,
    [crawlName, hosts],
  );
  return found.map(({ host }) => host);
}
