import { createWriteStream } from 'node:fs';
import fs from 'node:fs/promises';
import type { Readable, Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { exportFolder, exportStream, type ExportOptions, type Source } from '@crawlfleet/export';
import { CrawlfleetError, EXPORT_FORMATS, messageOf } from '@crawlfleet/model';

/**
 * Writes an export to a file, a folder, or a stream that it leaves open.
 * Says of how many pages the bytes were needed and are no longer stored.
 */
export async function writeExport(
  from: Source,
  options: ExportOptions,
  output: string | Writable,
): Promise<{ missing: number }> {
  let missing = 0;
  const source = { ...from, onMissing: () => (missing += 1) };
  try {
    if (typeof output !== 'string') await pipeline(await exportStream(source, options), output, { end: false });
    else if (EXPORT_FORMATS[options.format].shape === 'folder') await exportFolder(source, options, output);
    else if (options.follow) await pipeline(await exportStream(source, options), createWriteStream(output));
    else await writeWhole(await exportStream(source, options), output);
  } catch (error) {
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    const cause = messageOf(error).replace(/^\w+: |, \w+(?: '.*)?$/g, '');
    const target = typeof output === 'string' ? output : 'the export';
    throw new CrawlfleetError('cannot_write', `Cannot write ${target}: ${cause}.`);
  }
  return { missing };
}

/** An export that fails leaves an earlier file as it was. A pipe, a device or a link is written to as it is. */
async function writeWhole(content: Readable, output: string): Promise<void> {
  const existing = await fs.lstat(output).catch(() => undefined);
  if (existing && !existing.isFile()) return pipeline(content, createWriteStream(output));
  const part = `${output}.${process.pid}.part`;
  try {
    await pipeline(content, createWriteStream(part, { mode: existing?.mode }));
    await fs.rename(part, output);
  } finally {
    await fs.rm(part, { force: true });
  }
}
