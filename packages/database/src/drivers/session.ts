import pg from 'pg';
import type { Parameter, Statement } from '../database.ts';
import { keyOf } from '../encode.ts';
import { ignore, type Wire } from './connection.ts';
import { Request, type Prepared } from './request.ts';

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
export function sessionOver(client: pg.ClientBase): Wire & { keepPlans(): void } {
  const known = new Map<string, Prepared>();
  let plannedAt = performance.now();

  function prepared(text: string): Prepared {
    // Named after its text, so that a pooler that swaps sessions cannot run another client's statement in its place.
    if (!known.has(text) && known.size < MAX_PREPARED) known.set(text, { name: keyOf(text), text });
    return known.get(text) ?? { name: '', text };
  }

  async function request(statements: Statement[]): Promise<unknown[][]> {
    if (performance.now() - plannedAt > PLAN_LIFETIME_MS) {
      plannedAt = performance.now();
      client.query('discard plans').catch(ignore);
    }
    const executions = statements.map(([text, values]): [Prepared, Parameter[]] => [prepared(text), values]);
    return client.query(new Request(executions, types)).rowsOfEach.catch(fromCaller);
  }

  return {
    request,
    keepPlans: () => void (plannedAt = performance.now()),
    async query<Result>(text: string, values?: Parameter[]): Promise<Result[]> {
      if (values) return (await request([[text, values]]))[0] as Result[];
      const results = await client.query(text);
      return (Array.isArray(results) ? results.at(-1) : results).rows;
    },
  };
}

/** pg's error has the stack of the socket's reader, which does not say whose statement failed. */
function fromCaller(error: Error): never {
  Error.captureStackTrace(error, fromCaller);
  throw error;
}
