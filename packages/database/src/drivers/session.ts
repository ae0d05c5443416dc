import pg from 'pg';
import type { Parameter, Sql } from '../database.ts';
import { keyOf } from '../encode.ts';
import { ignore } from './connection.ts';

const INT8 = 20;
const NUMERIC = 1700;
const INT8_ARRAY = 1016;
const NUMERIC_ARRAY = 1231;
const FLOAT8_ARRAY: number = 1022;

const types = new pg.TypeOverrides();
for (const oid of [INT8, NUMERIC]) types.setTypeParser(oid, Number);
for (const oid of [INT8_ARRAY, NUMERIC_ARRAY]) types.setTypeParser(oid, pg.types.getTypeParser(FLOAT8_ARRAY));

export const CLIENT_OPTIONS = { types, pipeline: true };

/** Postgres keeps a plan until the next ANALYZE, and one made for an empty table scans all of a full one. */
const PLAN_LIFETIME_MS = 2000;

/** Bounds the server's memory, in case a caller builds statements from data. */
const MAX_PREPARED = 500;

/** Statements on one client. Those with parameters are prepared once; a text without may hold several. */
export function sessionOver(client: pg.ClientBase): Sql & { keepPlans(): void } {
  const names = new Map<string, string>();
  let plannedAt = performance.now();

  function nameOf(text: string): string | undefined {
    // Named after its text, so that a pooler that swaps sessions cannot run another client's statement in its place.
    if (!names.has(text) && names.size < MAX_PREPARED) names.set(text, keyOf(text));
    return names.get(text);
  }

  return {
    keepPlans: () => void (plannedAt = performance.now()),
    async query<Result>(text: string, values?: Parameter[]): Promise<Result[]> {
      if (values && performance.now() - plannedAt > PLAN_LIFETIME_MS) {
        plannedAt = performance.now();
        client.query('discard plans').catch(ignore);
      }
      const results = await client.query({ text, values, name: values && nameOf(text) });
      return (Array.isArray(results) ? results.at(-1) : results).rows;
    },
  };
}
