import type { Sql } from './database.ts';

/** Also forgets those that have expired. */
export async function insertSignIn(sql: Sql, hash: string, lifetimeMs: number): Promise<void> {
  await sql.query(
    `WITH expired AS (DELETE FROM sign_ins WHERE expires_at <= now())
     INSERT INTO sign_ins VALUES ($1, now() + $2::float8 * interval '1 ms')`,
    [hash, lifetimeMs],
  );
}

export async function hasSignIn(sql: Sql, hash: string): Promise<boolean> {
  return (await sql.query('SELECT FROM sign_ins WHERE hash = $1 AND expires_at > now()', [hash])).length > 0;
}

export async function deleteSignIn(sql: Sql, hash: string): Promise<void> {
  await sql.query('DELETE FROM sign_ins WHERE hash = $1', [hash]);
}
