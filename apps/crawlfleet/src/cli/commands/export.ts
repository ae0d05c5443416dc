import { createWriteStream } from 'node:fs';
import fs from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { exportFolder, exportStream, parseExportOptions, type ExportInput } from '@crawlfleet/export';
import { counted, CrawlfleetError, messageOf, UsageError } from '@crawlfleet/model';
import { withCrawl, type ConnectionOptions } from '../connection.ts';
import { warn } from '../terminal.ts';

export function exportCrawl(name: string, flags: ConnectionOptions & ExportInput & { output?: string }): Promise<void> {
  const output = flags.output === '-' ? undefined : flags.output;
  return withCrawl(flags, name, async ({ database, archives }, crawl) => {
    const options = parseExportOptions(flags, crawl.settings);
    const { format } = options;
    if (output === undefined && (format === 'files' || (format === 'warc' && process.stdout.isTTY))) {
      throw new UsageError('no_output', `Name the ${format === 'files' ? 'folder' : 'file'} to write to.`, 'output');
    }
    let missing = 0;
    const source = { database, archives, crawl, onMissing: () => (missing += 1) };
    try {
      if (output === undefined) await pipeline(await exportStream(source, options), process.stdout, { end: false });
      else if (format === 'files') await exportFolder(source, options, output);
      else await writeWhole(await exportStream(source, options), output);
    } catch (error) {
      if (!(error instanceof Error && 'syscall' in error)) throw error;
      const cause = messageOf(error).replace(/^\w+: |, \w+(?: '.*)?$/g, '');
      throw new CrawlfleetError('cannot_write', `Cannot write ${output ?? 'the export'}: ${cause}.`);
    }
    if (missing > 0) warn(`The bytes of ${counted(missing, 'page')} are no longer stored, and were left out.`);
  });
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
