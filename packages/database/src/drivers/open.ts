import { codeOf, CrawlfleetError, messageOf, type Log } from '@crawlfleet/model';
import type { Database } from '../database.ts';
import { databaseOver, type Driver } from './connection.ts';
import { migrate } from './schema.ts';

export { checkSchema } from './schema.ts';

export interface DatabaseOptions {
  /** A Postgres server. Without one, the database is embedded and lives in `dataDir`. */
  databaseUrl: string | undefined;
  dataDir: string;
  /** Whether a missing data folder is made, or is the error `no_data`. */
  create: boolean;
  log: Log;
}

const INSUFFICIENT_PRIVILEGE = '42501';

/** Opens the database and brings its schema up to date. */
export async function openDatabase(options: DatabaseOptions): Promise<Database> {
  const database = databaseOver(await openDriver(options), options.databaseUrl === undefined);
  try {
    await migrate(database, options.log);
    return database;
  } catch (error) {
    await database.close();
    if (codeOf(error) !== INSUFFICIENT_PRIVILEGE) throw error;
    throw new CrawlfleetError(
      'database_forbidden',
      `The Postgres user must own the schema "crawlfleet", or be allowed to create it (${messageOf(error)}).`,
    );
  }
}

async function openDriver({ databaseUrl, dataDir, create, log }: DatabaseOptions): Promise<Driver> {
  if (databaseUrl === undefined) return (await import('./embedded.ts')).openEmbedded(dataDir, create, log);
  return (await import('./postgres.ts')).openPostgres(databaseUrl, log);
}
