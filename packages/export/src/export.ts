import { Readable } from 'node:stream';
import type { ExportOptions } from './options.ts';
import type { Source } from './source.ts';
import { exportTable } from './table.ts';

/** An export as one stream of bytes. The format `files` is then a tar archive. */
export async function exportStream(source: Source, options: ExportOptions): Promise<Readable> {
  if (options.format === 'files') return (await import('./files.ts')).exportTar(source, options);
  const write = options.format === 'warc' ? (await import('./warc.ts')).exportWarc : exportTable;
  return Readable.from(write(source, options), { objectMode: false });
}
