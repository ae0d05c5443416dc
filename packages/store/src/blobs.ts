import type { Span } from '@crawlfleet/model';
import type { Sql } from './database/database.ts';

const KEYS_IN_PAGE = 1000;

export async function putBlob(sql: Sql, key: string, bytes: Uint8Array): Promise<void> {
  await sql.query(
    `insert into blobs (key, bytes) values ($1, $2)
     on conflict (key) do update set bytes = excluded.bytes, stored_at = now()`,
    [key, bytes],
  );
}

export async function getBlob(sql: Sql, key: string, span?: Span): Promise<Uint8Array | null> {
  // The column is stored uncompressed, so a substring reads only the chunks that it covers.
  const [blob] = span
    ? await sql.query<{ bytes: Uint8Array }>(
        'select substring(bytes from $2::int for $3::int) as bytes from blobs where key = $1',
        [key, span.offset + 1, span.length],
      )
    : await sql.query<{ bytes: Uint8Array }>('select bytes from blobs where key = $1', [key]);
  return blob?.bytes ?? null;
}

export async function deleteBlobs(sql: Sql, keys: string[]): Promise<void> {
  await sql.query('delete from blobs where key = any($1::text[])', [keys]);
}

export async function* listBlobs(sql: Sql): AsyncIterable<{ key: string; storedAt: Date }> {
  let after: string | undefined = '';
  while (after !== undefined) {
    const page: { key: string; storedAt: Date }[] = await sql.query(
      'select key, stored_at as "storedAt" from blobs where key > $1 order by key limit $2',
      [after, KEYS_IN_PAGE],
    );
    yield* page;
    after = page[KEYS_IN_PAGE - 1]?.key;
  }
}
