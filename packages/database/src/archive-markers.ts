import type { Sql } from './database.ts';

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

/** `isInUse` if its crawl is running and it is less than a day old, which is the shortest expiry that S3 has. */
export async function newestSegment(
  sql: Sql,
  location: string,
): Promise<{ key: string; isInUse: boolean } | undefined> {
  const [segment] = await sql.query<{ key: string; isInUse: boolean }>(
    `select s.key, c.state = 'running' and s.stored_at > now() - interval '1 day' as "isInUse"
     from crawls c cross join lateral (
       select key, stored_at from segments where crawl_id = c.id and location = $1 order by stored_at desc limit 1) s
     -- A delete removes the bytes before the rows, so those rows say the least.
     order by c.state = 'deleting', s.stored_at desc limit 1`,
    [location],
  );
  return segment;
}
