import type { Span } from '@crawlfleet/model';
import type { Sql } from './database.ts';

const KEYS_IN_PAGE = 1000;
/** Bytes arrive as hex, in one string of twice their size, and V8's strings end at 512 MiB. */
const MAX_BYTES_IN_READ = 8 << 20;

export async function putBlob(sql: Sql, key: string, bytes: Uint8Array): Promise<void> {
  await sql.query(
    `insert into blobs (key, bytes) values ($1, $2)
     on conflict (key) do update set bytes = excluded.bytes, stored_at = now()`,
    [key, bytes],
  );
}

/** Null when there is no such key, or it is deleted during the read. */
export async function getBlob(sql: Sql, key: string, span?: Span): Promise<Uint8Array | null> {
  const { offset, length } = span ?? { offset: 0, length: Infinity };
  const readFrom = async (at: number): Promise<{ bytes: Uint8Array; size: number } | undefined> => {
    // The column is stored uncompressed, so a substring reads only the chunks that it covers.
    const [piece] = await sql.query<{ bytes: Uint8Array; size: number }>(
      'select substring(bytes from $2::int for $3::int) as bytes, octet_length(bytes) as size from blobs where key = $1',
      [key, offset + at + 1, Math.min(length - at, MAX_BYTES_IN_READ)],
    );
    return piece;
  };

  const first = await readFrom(0);
  if (!first) return null;
  const total = Math.min(length, first.size - offset);
  if (total <= MAX_BYTES_IN_READ) return first.bytes;
  const bytes = new Uint8Array(total);
  for (let at = 0; at < total; at += MAX_BYTES_IN_READ) {
    const piece = at === 0 ? first : await readFrom(at);
    if (!piece) return null;
    bytes.set(piece.bytes, at);
  }
  return bytes;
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
