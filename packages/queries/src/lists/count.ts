import type { Parameter, Sql } from '@crawlfleet/database';
import { lastUrlId } from '../rows.ts';

export interface ListCount {
  total: number;
  /** False if the counting ran out of time, so that there may be more. */
  isTotalExact: boolean;
}

const COUNT_MS = 500;
const COUNT_WINDOW = 16_000;

/** `statement` gives a `count` for the crawl `$1`, among the URLs with an id over `$2` and up to `$3`. */
export async function countInWindows(
  sql: Sql,
  crawlId: number,
  statement: string,
  values: Parameter[] = [],
  countMs = COUNT_MS,
): Promise<ListCount> {
  const deadline = performance.now() + countMs;
  const lastId = await lastUrlId(sql, crawlId);
  let [total, after] = [0, 0];
  do {
    const [found] = await sql.query<{ count: number | null }>(statement, [
      crawlId,
      after,
      (after += COUNT_WINDOW),
      ...values,
    ]);
    total += found?.count ?? 0;
  } while (after < lastId && performance.now() < deadline);
  return { total, isTotalExact: after >= lastId };
}
