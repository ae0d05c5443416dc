import fs from 'node:fs';
import path from 'node:path';
import { expect, inject, test } from 'vitest';
import { deleteSegments, openArchives } from '@crawlfleet/archive';
import { openDatabase } from '@crawlfleet/database';
import { silentLog } from '@crawlfleet/model';
import { sweepOrphans } from '@crawlfleet/scheduler';
import { createDatabase } from './support/databases.ts';
import { scratchFolder } from './support/scratch.ts';
import { hasServers, runSql, withDatabase } from './support/servers.ts';

type Place = { databaseUrl?: string; dataDir: string };

async function open({ databaseUrl, dataDir }: Place, archiveUrl: string) {
  const database = await openDatabase({ databaseUrl, dataDir, create: true, log: silentLog });
  const archives = openArchives({ database, dataDir, archiveUrl });
  const archive = await archives.writer();
  return {
    async store(name?: string) {
      const key = name ?? (await archive.newKey(1));
      await archive.put(key, Buffer.from('x'));
      return key;
    },
    has: (...keys: string[]) => Promise.all(keys.map(async (key) => (await archive.get(key)) !== null)),
    sweep: () => sweepOrphans(database, archive, new Date(Date.now() + 60_000)),
    delete: (...keys: string[]) =>
      deleteSegments(
        archives,
        keys.map((key) => ({ location: archive.location, key })),
        silentLog,
      ),
    close: () => database.close(),
  };
}

async function expectEachKeepsToItsOwn(place: Place, duplicate: () => Promise<Place>) {
  const archiveUrl = `file:${scratchFolder()}`;
  const first = await open(place, archiveUrl);
  const inherited = [await first.store(), await first.store('1-2025-01-01-00/untagged.warc.gz')];
  await first.close();
  const copy = await open(await duplicate(), archiveUrl);
  const original = await open(place, archiveUrl);
  try {
    const [originals, copys] = [await original.store(), await copy.store()];
    expect(await copy.delete(...inherited)).toBe(2);
    expect(await copy.sweep()).toBe(1);
    expect(await copy.has(...inherited, originals, copys)).toEqual([true, true, true, false]);

    const later = await copy.store();
    expect(await original.delete(...inherited)).toBe(0);
    expect(await original.sweep()).toBe(1);
    expect(await original.has(...inherited, originals, later)).toEqual([false, false, false, true]);
  } finally {
    await Promise.all([original.close(), copy.close()]);
  }
}

test.skipIf(!hasServers)('a database and its copy delete only their own segments', async () => {
  const databaseUrl = await createDatabase();
  const name = new URL(databaseUrl).pathname.slice(1);
  await expectEachKeepsToItsOwn({ databaseUrl, dataDir: '' }, async () => {
    await runSql(inject('postgresUrl'), `CREATE DATABASE ${name}_copy TEMPLATE ${name}`);
    return { databaseUrl: withDatabase(databaseUrl, `${name}_copy`), dataDir: '' };
  });
});

test('a data folder and its copy delete only their own segments', async () => {
  const [dataDir, other] = ['a', 'b'].map((name) => path.join(scratchFolder(), name));
  await expectEachKeepsToItsOwn({ dataDir }, async () => {
    fs.cpSync(dataDir, other, { recursive: true });
    return { dataDir: other };
  });
});
