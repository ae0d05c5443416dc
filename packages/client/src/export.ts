import { randomBytes } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import {
  BYTES_MISSING,
  DUPLICATE,
  exportFolder,
  exportStream,
  type ExportOptions,
  type PageNote,
  type Source,
} from '@crawlfleet/export';
import { CrawlfleetError, EXPORT_FORMATS, hasExtensionOf, messageOf, UsageError, type Log } from '@crawlfleet/model';

/** These may lead to a file, but one that the caller holds open, so a rename would not reach them. */
const OPEN_DESCRIPTOR = /^\/(?:dev\/(?:stdout$|stderr$|fd\/)|proc\/)/;

export interface ExportResult {
  /** Pages whose bytes were needed and are no longer stored. */
  missing: number;
  /** Other pages that have a `contentNote`, and redirects and errors that a web archive lacks. */
  noted: number;
  /** Pages that were left out as duplicates. Only under `unique`. */
  duplicates?: number;
}

/** For a caller that has no terminal. */
export function logNotes(log: Log, crawl: string): (note: PageNote) => void {
  return ({ url, code, message }) =>
    log[code === DUPLICATE ? 'info' : 'warn']({ crawl, url, code }, `Exporting ${url}: ${message}`);
}

/** Writes an export to a file, a folder, or a stream that it leaves open. */
export async function writeExport(
  from: Source,
  options: ExportOptions,
  output: string | Writable,
): Promise<ExportResult> {
  const result: ExportResult = { missing: 0, noted: 0, ...(options.unique && { duplicates: 0 }) };
  function onNote(note: PageNote): void {
    if (note.code === DUPLICATE) result.duplicates = (result.duplicates ?? 0) + 1;
    else result[note.code === BYTES_MISSING.code ? 'missing' : 'noted'] += 1;
    from.onNote?.(note);
  }
  const source = { ...from, onNote };
  try {
    if (typeof output !== 'string') await pipeline(await exportStream(source, options), output, { end: false });
    else if (await isFolder(options, output)) await exportFolder(source, options, output);
    else if (options.follow) await writeFollowed(source, options, output);
    else await writeWhole(await exportStream(source, options), output, source.signal);
  } catch (error) {
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    const cause = messageOf(error).replace(/^\w+: |, \w+(?: '.*)?$/g, '');
    const target = typeof output === 'string' ? output : 'the export';
    throw new CrawlfleetError('cannot_write', `Cannot write ${target}: ${cause}.`);
  }
  return result;
}

/** A follower that goes on from a cursor would not give the file's earlier rows again, so it must not replace them. */
async function writeFollowed(source: Source, options: ExportOptions, output: string): Promise<void> {
  const existing = await fs.stat(output).catch(() => undefined);
  if (options.since !== undefined && existing?.isFile() && existing.size > 0) {
    throw new UsageError(
      'output_exists',
      `The rows in ${output} would be lost. Name a new file, or append standard output to it.`,
      'output',
    );
  }
  await pipeline(await exportStream(source, options), createWriteStream(output));
}

/** A format of many files fills a folder, unless the output is named as their archive. */
async function isFolder({ format }: ExportOptions, output: string): Promise<boolean> {
  if (EXPORT_FORMATS[format].shape !== 'folder') return false;
  return !hasExtensionOf(format, output) || (await fs.stat(output).catch(() => undefined))?.isDirectory() === true;
}

/** An export that fails or is aborted leaves an earlier file as it was. A pipe or a device is written to as it is. */
async function writeWhole(content: Readable, output: string, signal: AbortSignal | undefined): Promise<void> {
  const existing = await fs.stat(output).catch(() => undefined);
  if ((existing && !existing.isFile()) || OPEN_DESCRIPTOR.test(path.resolve(output))) {
    return pipeline(content, createWriteStream(output), { signal });
  }
  const target = await followLinks(output);
  const part = `${target}.${randomBytes(4).toString('hex')}.part`;
  // Opened first, or an early abort could remove it before the stream has created it.
  const file = await fs.open(part, 'wx', existing?.mode);
  try {
    // Without the flush, a power cut after the rename could leave neither file.
    await pipeline(content, file.createWriteStream({ flush: true }), { signal });
    signal?.throwIfAborted();
    await fs.rename(part, target);
  } finally {
    await fs.rm(part, { force: true });
  }
}

/** The file that a write to this path would reach. It need not exist yet. */
async function followLinks(file: string): Promise<string> {
  try {
    return await fs.realpath(file);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    const link = await fs.readlink(file).catch(() => null);
    return link === null ? file : followLinks(path.resolve(await fs.realpath(path.dirname(file)), link));
  }
}
