import { formatCount } from '@crawlfleet/model';
import { LineSpool } from './lines.ts';
import { refuse, type ItemOptions } from './options.ts';
import { writeCsv, type Values } from './table.ts';
import { openTempFile } from './temp-file.ts';

/** As many as Excel and LibreOffice have. */
const MAX_COLUMNS = 16_384;
const MAX_HEADER_LENGTH = 1_000_000;
const CELLS_IN_BATCH = 100_000;

export function writeItemsCsv(
  batches: AsyncIterable<Values[]>,
  columns: string[],
  { hasAllKeys, pageColumns }: ItemOptions,
): AsyncIterable<string> {
  const isRecordKey = (column: string): boolean => !pageColumns.has(column);
  return (hasAllKeys ? writeWithAllKeys : writeCsv)(batches, columns, isRecordKey);
}

/** The header needs every key, so items wait in a file. Reading the rows twice could meet new keys in a running crawl. */
async function* writeWithAllKeys(
  batches: AsyncIterable<Values[]>,
  first: string[],
  isRecordKey: (column: string) => boolean,
): AsyncIterable<string> {
  const file = await openTempFile();
  try {
    const spool = new LineSpool(file);
    const columns = new Set(first);
    let headerLength = 0;
    for await (const items of batches) {
      for (const item of items) {
        for (const key of Object.keys(item)) {
          if (columns.has(key)) continue;
          if (columns.add(key).size > MAX_COLUMNS || (headerLength += key.length) > MAX_HEADER_LENGTH) refuseWidth();
        }
        await spool.add(JSON.stringify(item));
      }
    }
    yield* writeCsv(readBack(spool, Math.ceil(CELLS_IN_BATCH / columns.size)), [...columns], isRecordKey);
  } finally {
    await file.close();
  }
}

async function* readBack(spool: LineSpool, most: number): AsyncIterable<Values[]> {
  for await (const piece of spool.text()) {
    const lines = piece.slice(0, -1).split('\n');
    while (lines.length > 0) yield lines.splice(0, most).map((line) => JSON.parse(line) as Values);
  }
}

function refuseWidth(): never {
  const limits = `${formatCount(MAX_COLUMNS)} columns, or ${formatCount(MAX_HEADER_LENGTH)} characters of header`;
  refuse('items', `The records' keys would make over ${limits}. Choose columns, or use jsonl.`);
}
