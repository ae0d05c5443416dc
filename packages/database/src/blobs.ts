import type { Span } from '@crawlfleet/model';
import type { Database, Sql, Statement } from './database.ts';

const KEYS_IN_PAGE = 1000;
/** Postgres's limit for a value. */
const MAX_BYTES = 2 ** 30;
/** Bounds the buffers on both sides of the connection. */
const BYTES_IN_PIECE = 1 << 18;

export async function putBlob(sql: Sql, key: string, bytes: Uint8Array): Promise<void> {
  await sql.query(
    `insert into blobs (key, bytes) values ($1, $2)
     on conflict (key) do update set bytes = excluded.bytes, stored_at = now()`,
    [key, bytes],
  );
}

// A SELECT would send the bytes as hex, which takes Postgres twice the CPU and this process six times. COPY takes no
// parameters, so they go in settings. The column is stored uncompressed: a substring reads only the chunks that it covers.
const SET_WANTED = `
  select set_config('crawlfleet.blob', $1, true), set_config('crawlfleet.from', $2, true), set_config('crawlfleet.to', $3, true)`;
const COPY_WANTED = `copy (
  select substring(bytes from at::int + 1 for least(stop - at, ${BYTES_IN_PIECE})::int)
  from blobs, cast(current_setting('crawlfleet.from') as bigint) start, cast(current_setting('crawlfleet.to') as bigint) stop,
    generate_series(start, greatest(start, least(stop, octet_length(bytes)) - 1), ${BYTES_IN_PIECE}) at
  where key = current_setting('crawlfleet.blob')) to stdout (format binary)`;

/** Of COPY's binary format: before the first row, and before a row's one field. A message of its own ends the rows. */
const HEADER_BYTES = { file: 19, row: 6 };

/** Null when there is no such key. */
export async function getBlob(database: Database, key: string, span?: Span): Promise<Uint8Array | null> {
  const { offset, length } = span ?? { offset: 0, length: MAX_BYTES };
  const { messages } = await database.session((sql) =>
    sql.batch({
      wanted: [SET_WANTED, [key, offset, offset + length]],
      messages: [COPY_WANTED, []] as Statement<Uint8Array>,
    }),
  );
  const pieces = messages
    .slice(0, -1)
    .map((row, at) => row.subarray(HEADER_BYTES.row + (at === 0 ? HEADER_BYTES.file : 0)));
  return pieces.length > 0 ? Buffer.concat(pieces) : null;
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
