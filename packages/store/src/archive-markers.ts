import type { Sql } from './database/database.ts';

export async function archiveMarker(sql: Sql, location: string): Promise<string | null> {
  const [archive] = await sql.query<{ marker: string }>('select marker from archives where location = $1', [location]);
  return archive?.marker ?? null;
}

/** Returns the marker that holds: this one, unless another worker was first. */
export async function claimArchiveMarker(sql: Sql, location: string, marker: string): Promise<string> {
  const [archive] = await sql.query<{ marker: string }>(
    `insert into archives (location, marker) values ($1, $2)
     on conflict (location) do update set marker = archives.marker
     returning marker`,
    [location, marker],
  );
  return archive?.marker ?? marker;
}
