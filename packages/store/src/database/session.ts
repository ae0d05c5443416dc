import { promisify } from 'node:util';
import pg from 'pg';
import { ignore } from './connection.ts';
import type { Parameter, Sql } from './database.ts';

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
export function sessionOver(client: pg.ClientBase): Sql {
  const names = new Map<string, string>();
  let plannedAt = performance.now();

  // With a callback, since pg makes its promise from a closure that V8 allocates in the old generation. That keeps each
  // result alive until the next full collection, long after its last use.
  const send: (query: pg.QueryConfig) => Promise<pg.QueryResult> = promisify(client.query.bind(client));

  function nameOf(text: string): string | undefined {
    if (!names.has(text) && names.size < MAX_PREPARED) names.set(text, `s${names.size}`);
    return names.get(text);
  }

  return {
    async query<Result>(text: string, values?: Parameter[]): Promise<Result[]> {
      if (values && performance.now() - plannedAt > PLAN_LIFETIME_MS) {
        plannedAt = performance.now();
        client.query('discard plans').catch(ignore);
      }
      const results = await send(values ? { text, values, name: nameOf(text) } : { text }).catch(fromCaller);
      return (Array.isArray(results) ? results.at(-1) : results).rows;
    },
  };
}

/** pg's error has the stack of the socket's reader, which does not say whose statement failed. */
function fromCaller(error: Error): never {
  Error.captureStackTrace(error, fromCaller);
  throw error;
}
