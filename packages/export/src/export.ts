import { Readable } from 'node:stream';
import type { ExportFormat } from '@crawlfleet/model';
import { exportTar } from './files.ts';
import type { ExportOptions } from './options.ts';
import { openRows } from './rows.ts';
import type { Source } from './source.ts';
import { writeCsv, writeJsonLines } from './table.ts';
import { exportWarc } from './warc.ts';

type Pieces = AsyncIterable<string | Uint8Array>;

const WRITERS: Record<ExportFormat, (source: Source, options: ExportOptions) => Pieces | Promise<Pieces>> = {
  jsonl: async (source, options) => writeJsonLines(await openRows(source, options)),
  csv: async (source, options) => writeCsv(await openRows(source, options), options.columns),
  warc: exportWarc,
  files: exportTar,
};

/** An export as one stream of bytes. The format `files` is then a tar archive. */
export async function exportStream(source: Source, options: ExportOptions): Promise<Readable> {
  const pieces = await WRITERS[options.format](source, options);
  return pieces instanceof Readable ? pieces : Readable.from(pieces, { objectMode: false });
}
