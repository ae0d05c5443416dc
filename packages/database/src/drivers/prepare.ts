// Run by the build: initdb takes seconds, which a new data folder should not have to wait for.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { silentLog } from '@crawlfleet/model';
import { PGlite } from '@electric-sql/pglite';
import { databaseOver } from './connection.ts';
import { FORMAT_FILE, PGLITE_FORMAT } from './data-folder.ts';
import { packFolder, unpackFolder } from './folder-image.ts';
import { startPglite } from './pglite.ts';
import { migrate } from './schema.ts';

/** The image of a Postgres with one database and no tables. */
export function prepareCluster(): Promise<Buffer> {
  return imageOf(async (folder) => {
    const pglite = await PGlite.create({
      dataDir: folder,
      initDbStartParams: ['--wal-segsize=4', '--no-data-checksums'],
    });
    // The templates are two thirds of the files.
    await pglite.exec('update pg_database set datistemplate = false');
    await pglite.exec('drop database template0');
    await pglite.exec('drop database template1');
    await pglite.close();
    fs.writeFileSync(path.join(folder, FORMAT_FILE), `${PGLITE_FORMAT}\n`);
  });
}

/** The image of `cluster` after the migrations. */
export function prepareEmptyDatabase(cluster: Buffer): Promise<Buffer> {
  return imageOf(async (folder) => {
    unpackFolder(cluster, folder);
    const database = databaseOver(await startPglite(folder), true);
    await migrate(database, silentLog).finally(() => database.close());
  });
}

async function imageOf(fill: (folder: string) => Promise<void>): Promise<Buffer> {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'crawlfleet-build-'));
  try {
    await fill(folder);
    return packFolder(folder);
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}
