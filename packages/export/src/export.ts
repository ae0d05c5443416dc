import { Readable } from 'node:stream';
import { checkContentSelectors } from '@crawlfleet/content';
import { UsageError, type EXPORT_FORMATS, type ExportFormat } from '@crawlfleet/model';
import { exportChunks } from './chunks.ts';
import { withoutDuplicates } from './duplicates/duplicates.ts';
import { pageFiles } from './files.ts';
import { writeFolder, writeTar, type FolderContents } from './folder.ts';
import { writeItemsCsv } from './items-csv.ts';
import { markdownFiles } from './markdown.ts';
import type { ExportOptions } from './options.ts';
import { openRows } from './rows.ts';
import { screenshotFiles } from './screenshots.ts';
import type { Source } from './source.ts';
import { writeCsv, writeJsonLines } from './table.ts';
import { exportWacz } from './wacz/wacz.ts';
import { exportWarc } from './warc.ts';

type Pieces = AsyncIterable<string | Uint8Array>;

interface Writer {
  stream: (source: Source, options: ExportOptions) => Pieces | Promise<Pieces>;
  folder?: (source: Source, options: ExportOptions, folder: string) => Promise<void>;
}

type Writers = {
  [Format in ExportFormat]: (typeof EXPORT_FORMATS)[Format]['shape'] extends 'folder' ? Required<Writer> : Writer;
};

function folderWriter(contentsOf: (source: Source, options: ExportOptions) => FolderContents): Required<Writer> {
  async function open(source: Source, options: ExportOptions): Promise<FolderContents> {
    await checkContentSelectors(options.selectors);
    return contentsOf(source, options);
  }
  return {
    stream: async (source, options) => writeTar(await open(source, options)),
    folder: async (source, options, folder) => writeFolder(await open(source, options), folder),
  };
}

async function exportCsv(source: Source, options: ExportOptions): Promise<Pieces> {
  const { columns, items } = options;
  const batches = await openRows(source, options);
  return items ? writeItemsCsv(batches, columns, items) : writeCsv(batches, columns);
}

const WRITERS: Writers = {
  jsonl: { stream: async (source, options) => writeJsonLines(await openRows(source, options)) },
  csv: { stream: exportCsv },
  warc: { stream: exportWarc },
  wacz: { stream: exportWacz },
  files: folderWriter(pageFiles),
  markdown: folderWriter(markdownFiles),
  chunks: { stream: async (source, options) => writeJsonLines(await exportChunks(source, options)) },
  screenshots: folderWriter(screenshotFiles),
};

/** An export as one stream of bytes. A folder is then a tar archive. */
export async function exportStream(source: Source, options: ExportOptions): Promise<Readable> {
  const pieces = await WRITERS[options.format].stream(withoutDuplicates(source, options), options);
  return pieces instanceof Readable ? pieces : Readable.from(pieces, { objectMode: false });
}

export async function exportFolder(source: Source, options: ExportOptions, folder: string): Promise<void> {
  const write = WRITERS[options.format].folder;
  if (!write) throw new UsageError('bad_export', `The format ${options.format} is one file, not a folder.`, 'format');
  await write(withoutDuplicates(source, options), options, folder);
}
