import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createDatabaseFolder } from './data-folder.ts';
import { SYNC_SETTINGS, SyncedFS } from './synced-fs.ts';

test.runIf(process.platform === 'linux')(
  "Postgres's syncs reach the disk, and their errors reach Postgres",
  async () => {
    const parent = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'crawlfleet-test-')));
    onTestFinished(() => fs.rmSync(parent, { recursive: true }));
    const folder = path.join(parent, 'database');
    const settings = [...SYNC_SETTINGS, 'data_sync_retry=on'];
    const pglite = await PGlite.create({
      fs: new SyncedFS(folder, createDatabaseFolder(folder)),
      startParams: [...PGlite.defaultStartParams, ...settings.flatMap((setting) => ['-c', setting])],
    });
    onTestFinished(() => pglite.close());

    let synced: string[] = [];
    const note = (descriptor: number) =>
      void synced.push(path.relative(folder, fs.readlinkSync(`/proc/self/fd/${descriptor}`)));
    const spies = [
      vi.spyOn(fs, 'fdatasyncSync').mockImplementation(note),
      vi.spyOn(fs, 'fsyncSync').mockImplementation(note),
    ];
    onTestFinished(() => spies.forEach((spy) => spy.mockRestore()));
    async function syncsOf(statements: string) {
      synced = [];
      await pglite.exec(statements);
      return synced;
    }

    await pglite.exec('create table t (n integer)');
    const [{ file }] = (await pglite.query<{ file: string }>(`select pg_relation_filepath('t') as file`)).rows;
    expect(await syncsOf('insert into t values (1)')).toEqual([expect.stringMatching(/^pg_wal\/\w{24}$/)]);
    expect(await syncsOf('begin; set local synchronous_commit = off; insert into t values (2); commit')).toEqual([]);
    expect(await syncsOf('checkpoint')).toEqual(expect.arrayContaining([file, 'pg_xact', 'global/pg_control']));

    await pglite.exec('insert into t values (3)');
    spies[0].mockImplementation((descriptor) => {
      if (!fs.readlinkSync(`/proc/self/fd/${descriptor}`).endsWith(file)) return;
      throw Object.assign(new Error(), { code: 'EIO' });
    });
    await expect(pglite.exec('checkpoint')).rejects.toThrow(/could not fsync file/);
    spies[0].mockImplementation(note);
  },
);
