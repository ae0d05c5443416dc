// Formats of many files, written to a folder or as a tar archive.
import { mkdirSync, writeFileSync } from 'node:fs';
import fs from 'node:fs/promises';
import { createRequire } from 'node:module';
import path from 'node:path';
import { Readable } from 'node:stream';
import { UsageError } from '@crawlfleet/model';
import type Tar from 'tar-stream';
import { csvHeader, csvLines } from './table.ts';

export interface FolderEntry {
  /** Its name starts with a folder, and has `/` between its parts. Null for a page that is only in the index. */
  file: { name: string; bytes: Uint8Array | string } | null;
  indexRow: unknown[];
}

export interface FolderContents {
  indexColumns: string[];
  entries: AsyncIterable<FolderEntry>;
}

const INDEX_WRITE_LENGTH = 16_384;

/** The files, and last `index.csv`. An export that fails leaves the folder empty. */
export async function writeFolder({ indexColumns, entries }: FolderContents, folder: string): Promise<void> {
  await fs.mkdir(folder, { recursive: true });
  if ((await fs.readdir(folder)).length > 0) {
    throw new UsageError(
      'output_not_empty',
      `The folder ${JSON.stringify(folder)} is not empty; name a new one.`,
      'output',
    );
  }
  const siteFolders = new Set<string>();
  async function* indexLines(): AsyncIterable<string> {
    let lines = csvHeader(indexColumns);
    for await (const { file, indexRow } of entries) {
      if (file) {
        const site = file.name.slice(0, file.name.indexOf('/'));
        const parent = path.dirname(file.name);
        const isMade = siteFolders.has(parent);
        siteFolders.add(site);
        // Most files are small, and waiting for the thread pool four times costs more than writing one.
        if (!isMade) mkdirSync(path.join(folder, parent), { recursive: true });
        writeFileSync(path.join(folder, file.name), file.bytes, { flag: 'wx' });
      }
      lines += csvLines([indexRow]);
      if (lines.length < INDEX_WRITE_LENGTH) continue;
      yield lines;
      lines = '';
    }
    yield lines;
  }
  const part = path.join(folder, 'index.csv.part');
  // Of two exports to one folder, the second fails here and removes nothing.
  await fs.writeFile(part, '', { flag: 'wx' });
  try {
    await fs.writeFile(part, indexLines());
    await fs.rename(part, path.join(folder, 'index.csv'));
  } catch (error) {
    for (const written of [...siteFolders, path.basename(part)])
      await fs.rm(path.join(folder, written), { recursive: true, force: true });
    throw error;
  }
}

const LINES_IN_INDEX = 100_000;

/** A tar entry must know its size, so a long index comes in parts. */
export function writeTar({ indexColumns, entries }: FolderContents): Readable {
  // Loaded on first use, or every command would wait for it.
  const pack = (createRequire(import.meta.url)('tar-stream') as typeof Tar).pack();
  const add = (name: string, bytes: Uint8Array | string): Promise<void> =>
    new Promise((resolve, reject) =>
      pack.entry({ name }, Buffer.from(bytes), (error) => (error ? reject(error) : resolve())),
    );
  async function fill(): Promise<void> {
    const lines: string[] = [];
    let parts = 0;
    const addIndex = (): Promise<void> =>
      add(++parts === 1 ? 'index.csv' : `index-${parts}.csv`, csvHeader(indexColumns) + lines.splice(0).join(''));
    for await (const { file, indexRow } of entries) {
      if (file) await add(file.name, file.bytes);
      if (lines.push(csvLines([indexRow])) === LINES_IN_INDEX) await addIndex();
    }
    if (lines.length > 0 || parts === 0) await addIndex();
    pack.finalize();
  }
  fill().catch((error: unknown) => pack.destroy(error as Error));
  return Readable.from(pack, { objectMode: false });
}
