import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '@crawlfleet/model';
import type { Answers, Database, Parameter, Session, Sql, Statement, Steps, Transaction } from '../database.ts';

/** Exclusive use of a database session, until `finish` or `release`. Statements run in the order of the calls. */
export interface Connection extends Sql {
  /** Runs a last statement and gives the session back, whatever the outcome. */
  finish<Result>(text: string, parameters?: Parameter[]): Promise<Result[]>;
  release(): void;
}

export interface Driver {
  connect(): Promise<Connection>;
  close(): Promise<void>;
}

/** A deadlock, and what `require_fresh` raises. */
const CONFLICTS = ['40P01', '40001'];
const MAX_ATTEMPTS = 10;

const BEGIN: Statement = ['begin', []];
const COMMIT: Statement = ['commit', []];

type Step = [text: string, parameters?: Parameter[]];

export const ignore = (): void => {};

export function databaseOver(driver: Driver, embedded: boolean): Database {
  let closed: Promise<void> | undefined;
  const connect = (): Promise<Connection> =>
    closed ? Promise.reject(new Error('The database was used after it was closed.')) : driver.connect();
  return {
    embedded,
    query: (text, parameters) => retryConflicts(async () => (await connect()).finish(text, parameters)),
    transaction: (work) => retryConflicts(async () => transact(await connect(), work)),
    session: (work) => retryConflicts(async () => useSession(await connect(), work)),
    close: () => (closed ??= driver.close()),
  };
}

/** After a failed statement the rest fail too, and it is the first error that says why. */
async function pipeline(sql: Sql, steps: Step[]): Promise<unknown[][]> {
  const answers = await Promise.allSettled(steps.map(([text, parameters]) => sql.query(text, parameters)));
  return answers.map((answer) => {
    if (answer.status === 'rejected') throw answer.reason;
    return answer.value;
  });
}

const isStatement = (step: Statement | Statement[]): step is Statement => typeof step[0] === 'string';

/** Lets `run` take statements by name. */
function byName(run: (statements: Statement[]) => Promise<unknown[][]>): Session['batch'] {
  return async <Named extends Steps>(steps: Named) => {
    const lists = Object.entries(steps).map(([name, step]) => ({ name, list: isStatement(step) ? [step] : step }));
    const rows = await run(lists.flatMap(({ list }) => list));
    return Object.fromEntries(
      lists.map(({ name, list }) => [name, rows.splice(0, list.length).flat()]),
    ) as Answers<Named>;
  };
}

async function useSession<Result>(connection: Connection, work: (sql: Session) => Promise<Result>): Promise<Result> {
  try {
    return await work({
      query: (text, parameters) => connection.query(text, parameters),
      // COMMIT rolls back a transaction in which a statement has failed.
      batch: byName(async (statements) => (await pipeline(connection, [BEGIN, ...statements, COMMIT])).slice(1, -1)),
    });
  } finally {
    connection.release();
  }
}

async function transact<Result>(connection: Connection, work: (sql: Transaction) => Promise<Result>): Promise<Result> {
  let hasBegun = false;
  let isOver = false;

  /** BEGIN goes with the first statements, which saves a round trip. */
  async function run(own: Step[], last: Statement[] = []): Promise<unknown[][]> {
    // A late statement would otherwise run inside whichever transaction has the session next.
    if (isOver) throw new Error('A statement came after its transaction.');
    const first = hasBegun ? [] : [BEGIN];
    const steps = [...first, ...own, ...last];
    hasBegun = true;
    isOver = last.length > 0;
    const rows = await pipeline(connection, steps);
    return rows.slice(first.length, first.length + own.length);
  }

  let result: Result;
  try {
    result = await work({
      query: async <Row>(text: string, parameters?: Parameter[]) => (await run([[text, parameters]]))[0] as Row[],
      batch: byName(async (statements) => (statements.length > 0 ? run(statements) : [])),
      commit: byName((statements) => run(statements, [COMMIT])),
    });
  } catch (error) {
    isOver = true;
    await connection.finish('rollback').catch(ignore);
    throw error;
  }
  const isOpen = hasBegun && !isOver;
  isOver = true;
  if (isOpen) await connection.finish('commit');
  else connection.release();
  return result;
}

async function retryConflicts<Result>(run: () => Promise<Result>): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await run();
    } catch (error) {
      if (!CONFLICTS.includes(codeOf(error) ?? '') || attempt === MAX_ATTEMPTS) throw error;
      await sleep(Math.random() * 20 * attempt);
    }
  }
}
