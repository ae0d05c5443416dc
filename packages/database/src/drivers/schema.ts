import { CrawlfleetError, type Log } from '@crawlfleet/model';
import type { Database, Sql } from '../database.ts';
import { MIGRATIONS } from '../migrations/index.ts';

type Migrations = typeof MIGRATIONS;

/** The bytes of "crawlmig". */
const MIGRATION_LOCK = '7165897109611899239';

/** Returns the schema's version, or throws `schema_too_new` if this code may no longer work on it. */
export async function checkSchema(sql: Sql, migrations: Migrations = MIGRATIONS): Promise<number> {
  const [schema] = await sql.query<{ version: number | null; oldestReader: number | null }>(
    'select max(version) as version, max(oldest_reader) as "oldestReader" from migrations',
  );
  const known = migrations.at(-1)?.version ?? 0;
  if ((schema?.oldestReader ?? 0) > known) {
    throw new CrawlfleetError(
      'schema_too_new',
      `A newer crawlfleet has moved this database to schema ${schema?.version}, and this one only knows schema ${known}: upgrade crawlfleet.`,
    );
  }
  return schema?.version ?? 0;
}

/** Applies the missing migrations, all or none. Of workers that start together, one does it and the rest wait. */
export async function migrate(database: Database, log: Log, migrations: Migrations = MIGRATIONS): Promise<void> {
  if ((await missingMigrations(database, migrations)).length === 0) return;
  await database.transaction(async (sql) => {
    await sql.query(`select pg_advisory_xact_lock(${MIGRATION_LOCK})`);
    // CREATE SCHEMA IF NOT EXISTS needs CREATE on the database even when the schema exists, so look first.
    const schemas = await sql.query("select from pg_namespace where nspname = 'crawlfleet'");
    if (schemas.length === 0) await sql.query('create schema crawlfleet');
    await sql.query(`
      create table if not exists crawlfleet.migrations (
        version integer primary key,
        oldest_reader integer not null,
        applied_at timestamptz not null default now()
      )`);
    for (const { version, oldestReader, sql: statements, finish } of await missingMigrations(sql, migrations)) {
      log.debug({ version }, 'migrating the database');
      await sql.query(statements);
      await finish?.(sql);
      await sql.query('insert into migrations (version, oldest_reader) values ($1, $2)', [version, oldestReader]);
    }
  });
}

async function missingMigrations(sql: Sql, migrations: Migrations): Promise<Migrations> {
  const tables = await sql.query(`
    select from pg_class
    where relname = 'migrations' and relnamespace = (select oid from pg_namespace where nspname = 'crawlfleet')`);
  const applied = tables.length === 0 ? 0 : await checkSchema(sql, migrations);
  return migrations.filter(({ version }) => version > applied);
}
