import fs from 'node:fs';
import path from 'node:path';
import { builtFile, CrawlfleetError } from '@crawlfleet/model';
import { unpackFolder } from './folder-image.ts';
import { syncParents, syncTree } from './sync.ts';

/** PGlite's files change with each minor release. */
export const PGLITE_FORMAT = '0.6';
export const FORMAT_FILE = 'PGLITE_FORMAT';

export function databaseFolder(dataDir: string): string {
  return path.join(dataDir, 'database');
}

/** Copies the empty database into place, whole or not at all. The caller holds the folder's lock. */
export async function createDatabaseFolder(folder: string): Promise<void> {
  const draft = `${folder}.new`;
  fs.rmSync(draft, { recursive: true, force: true });
  fs.mkdirSync(draft, { mode: 0o700 });
  unpackFolder(fs.readFileSync(builtFile('empty-database.gz')), draft);
  await syncTree(draft);
  fs.renameSync(draft, folder);
  await syncParents(folder);
}

export function checkFormat(folder: string): void {
  const file = path.join(folder, FORMAT_FILE);
  if (!fs.existsSync(file) || !fs.existsSync(path.join(folder, 'PG_VERSION'))) {
    throw new CrawlfleetError('data_format', `${folder} is not a crawlfleet database: choose another data folder.`);
  }
  const format = fs.readFileSync(file, 'utf8').trim();
  if (format === PGLITE_FORMAT) return;
  throw new CrawlfleetError(
    'data_format',
    `${folder} was written by PGlite ${format}, and this crawlfleet reads ${PGLITE_FORMAT}: export its crawls with the crawlfleet that made them, or choose another data folder.`,
  );
}
