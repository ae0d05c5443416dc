// PGlite has no background processes, so autovacuum's and the checkpointer's work is done here.
import type { Sql } from '../database.ts';

/** Bounds both the WAL on disk and what must be replayed after a kill. */
const CHECKPOINT_BYTES = 32 << 20;

// The thresholds grow with the table, so the work stays in proportion to the rows changed.
const TABLES_DUE = `
  select relid::regclass::text as name, n_dead_tup > 1000 + rows / 5 or n_ins_since_vacuum > 10000 + rows as vacuum
  from (
    select oid as relid, greatest(reltuples, 0) as rows,
      pg_stat_get_dead_tuples(oid) as n_dead_tup,
      pg_stat_get_ins_since_vacuum(oid) as n_ins_since_vacuum,
      pg_stat_get_mod_since_analyze(oid) as n_mod_since_analyze
    from pg_class where relkind = 'r' and relnamespace = to_regnamespace('crawlfleet')
  ) tables
  where n_dead_tup > 1000 + rows / 5 or n_ins_since_vacuum > 10000 + rows or n_mod_since_analyze > 1000 + rows`;

export async function vacuumTables(sql: Sql): Promise<void> {
  await sql.query('select pg_stat_force_next_flush()');
  for (const { name, vacuum } of await sql.query<{ name: string; vacuum: boolean }>(TABLES_DUE, [])) {
    await sql.query(vacuum ? `vacuum (analyze) ${name}` : `analyze ${name}`);
  }
}

export async function checkpointIfDue(sql: Sql): Promise<void> {
  const due = await sql.query('select from pg_control_checkpoint() where pg_current_wal_lsn() - redo_lsn > $1', [
    CHECKPOINT_BYTES,
  ]);
  if (due.length > 0) await sql.query('checkpoint');
}
