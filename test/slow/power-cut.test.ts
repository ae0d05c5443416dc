// The data folder is on an ext4 file system in an image file. The image holds only what that file system has written to
// its disk, so a copy of it is what a power cut would leave.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { openDatabase } from '@crawlfleet/database';
import { silentLog } from '@crawlfleet/model';
import { commandLine } from '../support/cli.ts';
import { dice } from '../support/generated-web.mjs';
import { scratchFolder } from '../support/scratch.ts';
import { isLinuxRoot } from '../support/tools.ts';
import { serveWeb, titlesAndDepths } from '../support/web.ts';

const SEED = Number(process.env.POWER_CUT_SEED ?? 1);
const CUTS = 3;

const canMount = isLinuxRoot && fs.existsSync('/dev/loop-control');
const roll = dice(SEED);
const random = () => roll(1000) / 1000;

function mountDisk() {
  const folder = scratchFolder();
  const [image, copy, root] = ['image', 'copy', 'disk'].map((name) => path.join(folder, name));
  // With these options, ext4 writes nothing early that it was not asked to sync.
  const mount = () => execFileSync('mount', ['-o', 'loop,noauto_da_alloc,noinit_itable,commit=600', image, root]);
  fs.mkdirSync(root);
  execFileSync('mkfs.ext4', ['-q', '-b', '4096', image, '256M']);
  mount();
  onTestFinished(() => void execFileSync('umount', ['--lazy', root]));
  return {
    root,
    /** Loses what was not synced, but for this share of the files, which the kernel happens to have written. */
    async cutPower(share: number, letGo = async () => {}) {
      const files = fs.readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
      const written = files.map(({ parentPath, name }) => path.join(parentPath, name)).filter(() => random() < share);
      if (written.length > 0) execFileSync('sync', written);
      execFileSync('cp', ['--sparse=always', image, copy]);
      await letGo();
      execFileSync('umount', [root]);
      fs.renameSync(copy, image);
      mount();
    },
  };
}

test.runIf(canMount)(
  'a crawl keeps what it has reported through power cuts, and ends with every page and its bytes',
  async () => {
    const disk = mountDisk();
    const dataDir = path.join(disk.root, 'new/data');
    const cli = commandLine({ CRAWLFLEET_DATA_DIR: dataDir });
    const web = await serveWeb({ hosts: 3, pages: 200 });
    const expected = web.expected([0, 200, 400]);
    const crawl = ['crawl', ...web.seeds, '--name', 'c', '--timeout', '2s', '--delay'];
    const done = async () => titlesAndDepths(await cli.rows('c'));

    // The first cut comes as soon as the new database is in place.
    const first = cli.start(...crawl, '0');
    await expect.poll(() => fs.existsSync(path.join(dataDir, 'database')), { interval: 5 }).toBe(true);
    await first.stop('SIGKILL');
    await disk.cutPower(0.1);

    for (let cut = 0; cut < CUTS; cut++) {
      const target = web.distinct + 10 + random() * 30;
      const running = cli.start(...crawl, '60ms');
      await expect.poll(() => running.child.exitCode === null && web.distinct < target).toBe(false);
      const reported = Object.keys(await done());
      await sleep(random() * 300);
      await running.stop('SIGKILL');
      await disk.cutPower(cut % 2 === 0 ? 0 : random());
      expect(Object.keys(await done())).toEqual(expect.arrayContaining(reported));
    }

    // The last cut follows a clean exit, after which Postgres trusts its files and does not read its log.
    await cli.run(...crawl, '0');
    await disk.cutPower(0);
    expect(await done()).toEqual(expected);
    await cli.run('export', 'c', '--output', 'c.warc.gz');
    const warc = gunzipSync(fs.readFileSync(path.join(cli.folder, 'c.warc.gz'))).toString();
    expect(Object.values(expected).filter(({ title }) => !warc.includes(`<title>${title}</title>`))).toEqual([]);
  },
);

test.runIf(canMount)('checkpoints keep the log short, and a commit to a reused file of it survives', async () => {
  const disk = mountDisk();
  const open = () => openDatabase({ databaseUrl: undefined, dataDir: disk.root, create: true, log: silentLog });
  const logFiles = () => fs.readdirSync(path.join(disk.root, 'database/pg_wal')).filter((name) => name.length === 24);
  const before = await open();
  await before.query('create table t (n integer)');
  for (const round of [1, 2]) {
    await before.query(
      `insert into t values (${round}); select pg_logical_emit_message(true, '', repeat('x', 34 << 20))`,
    );
    const [oldest] = logFiles().toSorted();
    await expect.poll(logFiles).not.toContain(oldest);
  }
  expect(logFiles().length).toBeLessThan(14);
  await before.query('insert into t values (3)');
  await disk.cutPower(0, () => before.close());

  const after = await open();
  onTestFinished(() => after.close());
  expect(await after.query('select n from t order by n')).toEqual([{ n: 1 }, { n: 2 }, { n: 3 }]);
});
