import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '@crawlfleet/model';
import type { Database, Parameter, Session, Sql, Statement } from './database.ts';

/** Exclusive use of a database session, until `finish` is called. Statements run in the order of the calls. */
export interface Connection extends Sql {
  /** Runs a last statement and gives the session back, whatever the outcome. */
  finish<Result>(text: string, parameters?: Parameter[]): Promise<Result[]>;
}

export interface Driver {
  connect(): Promise<Connection>;
  close(): Promise<void>;
}

/** A deadlock, and what `require_fresh` raises. */
const CONFLICTS = ['40P01', '40001'];
const MAX_ATTEMPTS = 10;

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
async function pipeline(sql: Sql, statements: (Statement | [string])[]): Promise<unknown[][]> {
  const answers = await Promise.allSettled(statements.map(([text, parameters]) => sql.query(text, parameters)));
  return answers.map((answer) => {
    if (answer.status === 'rejected') throw answer.reason;
    return answer.value;
  });
}

async function useSession<Result>(connection: Connection, work: (sql: Session) => Promise<Result>): Promise<Result> {
  try {
    return await work({
      query: (text, parameters) => connection.query(text, parameters),
      // COMMIT rolls back a transaction in which a statement has failed.
      batch: async (statements) => (await pipeline(connection, [['begin'], ...statements, ['commit']])).slice(1, -1),
    });
  } finally {
    connection.finish('').catch(ignore);
  }
}

async function transact<Result>(connection: Connection, work: (sql: Session) => Promise<Result>): Promise<Result> {
  let over = false;
  // A late statement would otherwise run inside whichever transaction has the session next.
  const sql: Session = {
    query: (text, parameters) =>
      over ? Promise.reject(new Error('A statement came after its transaction.')) : connection.query(text, parameters),
    batch: (statements) => pipeline(sql, statements),
  };
  let result: Result;
  try {
    // The first statement follows BEGIN without waiting for its answer, which saves a round trip.
    [, result] = await Promise.all([connection.query('begin'), (async () => work(sql))()]);
  } catch (error) {
    over = true;
    await connection.finish('rollback').catch(ignore);
    throw error;
  }
  over = true;
  await connection.finish('commit');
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
