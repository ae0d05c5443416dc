import { Readable } from 'node:stream';
import { exportTar } from './files.ts';
import type { ExportOptions } from './options.ts';
import type { Source } from './source.ts';
import { exportTable } from './table.ts';
import { exportWarc } from './warc.ts';

/** An export as one stream of bytes. The format `files` is then a tar archive. */
export async function exportStream(source: Source, options: ExportOptions): Promise<Readable> {
  if (options.format === 'files') return exportTar(source, options);
  const write = options.format === 'warc' ? exportWarc : exportTable;
  return Readable.from(write(source, options), { objectMode: false });
}
