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

/** As pg-copy-streams does, whose own class pg refuses on a pipelined connection. */
function copyOut(client: pg.ClientBase, config: pg.QueryConfig): Promise<Buffer[]> {
  return new Promise((resolve, reject) => {
    const messages: Buffer[] = [];
    const query = new pg.Query(config, (error) => (error ? reject(error) : resolve(messages)));
    // A copy, since pg uses its buffer again.
    const handleCopyData = ({ chunk }: { chunk: Buffer }): void => void messages.push(Buffer.from(chunk));
    client.query(Object.assign(query, { handleCopyData }));
  });
}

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
      const config = { text, values, name: values && nameOf(text) };
      if (text.startsWith('copy (')) return (await copyOut(client, config)) as Result[];
      const results = await client.query(config);
      return (Array.isArray(results) ? results.at(-1) : results).rows;
    },
  };
}
