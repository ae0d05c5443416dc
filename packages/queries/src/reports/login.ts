import type { Sql } from '@crawlfleet/database';
import type { LoginState } from '@crawlfleet/model';

/** What the last batch knew of the session at this URL's origin. */
export async function storedLogin(sql: Sql, crawlId: number, url: string): Promise<LoginState | undefined> {
  const [row] = await sql.query<{ login: LoginState | null }>(
    `SELECT state -> 'login' AS login FROM origins WHERE crawl_id = $1 AND origin = $2`,
    [crawlId, new URL(url).origin],
  );
  return row?.login ?? undefined;
}
