import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '@crawlfleet/model';
import type { Database, Parameter, Sql } from './database.ts';

/** Exclusive use of a database session, until `finish` is called. Statements run in the order of the calls. */
export interface Connection extends Sql {
  /** Runs a last statement and gives the session back, whatever the outcome. */
  finish<Result>(text: string, parameters?: Parameter[]): Promise<Result[]>;
}

export interface Driver {
  connect(): Promise<Connection>;
  close(): Promise<void>;
}

const DEADLOCK = '40P01';
const MAX_ATTEMPTS = 10;

export const ignore = (): void => {};

export function databaseOver(driver: Driver, embedded: boolean): Database {
  let closed: Promise<void> | undefined;
  const connect = (): Promise<Connection> =>
    closed ? Promise.reject(new Error('The database was used after it was closed.')) : driver.connect();
  return {
    embedded,
    query: (text, parameters) => retryDeadlocks(async () => (await connect()).finish(text, parameters)),
    transaction: (work) => retryDeadlocks(async () => transact(await connect(), work)),
    close: () => (closed ??= driver.close()),
  };
}

async function transact<Result>(connection: Connection, work: (sql: Sql) => Promise<Result>): Promise<Result> {
  let over = false;
  // A late statement would otherwise run inside whichever transaction has the session next.
  const sql: Sql = {
    query: (text, parameters) =>
      over ? Promise.reject(new Error('A statement came after its transaction.')) : connection.query(text, parameters),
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

async function retryDeadlocks<Result>(run: () => Promise<Result>): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await run();
    } catch (error) {
      if (codeOf(error) !== DEADLOCK || attempt === MAX_ATTEMPTS) throw error;
      await sleep(Math.random() * 20 * attempt);
    }
  }
}
