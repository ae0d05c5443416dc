// Reads the stored bytes of a crawl's rows in batches, ahead of what is being written.
import { pMapIterable } from 'p-map';
import { KINDS, type Problem } from '@crawlfleet/model';
import type { RowFilter, StoredRow } from '@crawlfleet/queries';
import { allRows, BYTES_MISSING, checkNotDeleted, contentRecordOf, isRedirectOrError, type Source } from './source.ts';

const RESPONSE_MISSING: Problem = { code: 'no_response', message: 'Its redirect or error response is not stored.' };
/** A batch ends with the row that reaches this. With the number of batches in flight, it bounds an export's memory. */
const BATCH_BYTES = 512 << 10;

/** A row with its capture, as a segment has it. */
export interface PackedRow {
  stored: StoredRow;
  packed: Uint8Array;
}

interface Reading<Result> {
  filter: RowFilter;
  /** Redirects and errors are wanted too. */
  everyResponse?: boolean;
  batchesInFlight: number;
  convert: (rows: PackedRow[]) => Result | Promise<Result>;
}

/** What `convert` makes of each batch of the rows that have bytes, in order. Those that have lost theirs are noted. */
export async function* convertStored<Result>(
  source: Source,
  { filter, everyResponse, batchesInFlight, convert }: Reading<Result>,
): AsyncIterable<Result> {
  async function read(batch: StoredRow[]): Promise<{ result: Result; lacking: StoredRow[] }> {
    const bytes = await source.archives.readPacked(batch.map(everyResponse ? ({ record }) => record : contentRecordOf));
    const rows = batch.flatMap((stored, index) => (bytes[index] ? { stored, packed: bytes[index] } : []));
    return { result: await convert(rows), lacking: batch.filter((_, index) => !bytes[index]) };
  }

  const batches = batchesOf(allRows(source, filter));
  for await (const { result, lacking } of pMapIterable(batches, read, { concurrency: batchesInFlight })) {
    source.signal?.throwIfAborted();
    for (const stored of lacking) {
      const { url, kind, state } = stored.row;
      if (everyResponse && isRedirectOrError(stored) && KINDS[kind].isStored && state !== 'blocked')
        source.onNote?.({ url, ...RESPONSE_MISSING });
      if (state === 'done') source.onNote?.({ url, ...BYTES_MISSING });
    }
    yield result;
  }
  // The rows ended before the last bytes were read.
  await checkNotDeleted(source);
}

async function* batchesOf(reads: AsyncIterable<StoredRow[]>): AsyncIterable<StoredRow[]> {
  for await (const rows of reads) {
    let [start, bytes] = [0, 0];
    for (const [index, { record }] of rows.entries()) {
      bytes += record?.length ?? 0;
      if (bytes < BATCH_BYTES && index + 1 < rows.length) continue;
      yield rows.slice(start, index + 1);
      [start, bytes] = [index + 1, 0];
    }
  }
}
