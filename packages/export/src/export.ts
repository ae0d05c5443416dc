import { Readable } from 'node:stream';
import { UsageError, type EXPORT_FORMATS, type ExportFormat } from '@crawlfleet/model';
import { exportFiles, exportTar } from './files.ts';
import type { ExportOptions } from './options.ts';
import { openRows } from './rows.ts';
import type { Source } from './source.ts';
import { writeCsv, writeJsonLines } from './table.ts';
import { exportWarc } from './warc.ts';

type Pieces = AsyncIterable<string | Uint8Array>;

interface Writer {
  stream: (source: Source, options: ExportOptions) => Pieces | Promise<Pieces>;
  folder?: (source: Source, options: ExportOptions, folder: string) => Promise<void>;
}

type Writers = {
  [Format in ExportFormat]: (typeof EXPORT_FORMATS)[Format]['shape'] extends 'folder' ? Required<Writer> : Writer;
};

const WRITERS: Writers = {
  jsonl: { stream: async (source, options) => writeJsonLines(await openRows(source, options)) },
  csv: { stream: async (source, options) => writeCsv(await openRows(source, options), options.columns) },
  warc: { stream: exportWarc },
  files: { stream: exportTar, folder: exportFiles },
};

/** An export as one stream of bytes. A folder is then a tar archive. */
export async function exportStream(source: Source, options: ExportOptions): Promise<Readable> {
  const pieces = await WRITERS[options.format].stream(source, options);
  return pieces instanceof Readable ? pieces : Readable.from(pieces, { objectMode: false });
}

export async function exportFolder(source: Source, options: ExportOptions, folder: string): Promise<void> {
  const write = WRITERS[options.format].folder;
  if (!write) throw new UsageError('bad_export', `The format ${options.format} is one file, not a folder.`, 'format');
  await write(source, options, folder);
}
