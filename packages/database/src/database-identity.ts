import type { Sql } from './database.ts';

export interface DatabaseIdentity {
  /** Survives a restart, and differs in a copy, a restored dump and a promoted standby. */
  database: string;
  /** Differs after every start of the server, so also in a clone of its disk. */
  run: string;
}

// Stored values are copied with the database, so none will do. The table's oid changes when a dump is restored in
// place. A promoted standby's new timeline is in the recovery data until its first checkpoint.
const IDENTITY = `
  SELECT concat_ws(' ', system_identifier, greatest(timeline_id, min_recovery_end_timeline), current_setting('port'),
      (SELECT oid FROM pg_database WHERE datname = current_database()), 'segments'::regclass::oid) AS database,
    extract(epoch FROM pg_postmaster_start_time())::text AS run
  FROM pg_control_system(), pg_control_checkpoint(), pg_control_recovery()`;

export async function databaseIdentity(sql: Sql): Promise<DatabaseIdentity> {
  const [identity] = await sql.query<DatabaseIdentity>(IDENTITY, []);
  if (!identity) throw new Error('Postgres gave no control data');
  return identity;
}
