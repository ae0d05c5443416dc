import { expect } from 'vitest';
import type { Sql } from '@crawlfleet/database';
import { WRONG_COUNTERS } from './wrong-counters.ts';

/** For a crawl with nothing in flight: every counter equals a count of the rows. */
export async function expectCountersRight(sql: Sql, crawlId: number): Promise<void> {
  expect(await sql.query(WRONG_COUNTERS, [crawlId])).toEqual([]);
}
