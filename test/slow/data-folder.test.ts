import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openDatabase } from '@crawlfleet/database';
import { silentLog } from '@crawlfleet/model';
import { commandLine } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch.ts';
import { page, serveSite } from '../support/site.ts';
import { isLinuxRoot } from '../support/tools.ts';
import { serveWeb, titlesAndDepths } from '../support/web.ts';

test.runIf(process.platform === 'linux')('leaves alone a folder that another machine has open on a share', async () => {
  const folder = scratchFolder();
  const cli = commandLine({ CRAWLFLEET_DATA_DIR: folder });
  const mark = path.join(folder, 'open-on');
  // From here, another machine's socket refuses connections, just as a killed process's does.
  await (await cli.serve('serve')).stop('SIGKILL');
  const sockets = fs.readdirSync(path.join(folder, 'lock'));
  fs.writeFileSync(mark, 'elsewhere\nshare\n');
  expect(await cli.attempt('status')).toMatchObject({ status: 1, stderr: expect.stringContaining('"elsewhere"') });
  expect(fs.readdirSync(path.join(folder, 'lock'))).toEqual(sockets);

  // A container that was killed on this machine had another name too.
  fs.writeFileSync(mark, 'container\nlocal\n');
  expect(await cli.run('crawl', (await serveSite({ '/': page('home') })).seed)).toContain('1 done');
  expect(fs.existsSync(mark)).toBe(false);
});

function smallDisk(bytes: number) {
  const disk = scratchFolder();
  execFileSync('mount', ['-t', 'tmpfs', '-o', `size=${bytes}`, 'tmpfs', disk]);
  onTestFinished(() => void execFileSync('umount', ['--lazy', disk]));
  const filler = path.join(disk, 'filler');
  return {
    disk,
    resize: (size: number) => execFileSync('mount', ['-o', `remount,size=${size}`, disk]),
    fill: () => expect(() => fs.appendFileSync(filler, Buffer.alloc(200 << 20))).toThrow(/ENOSPC/),
    makeRoom: () => fs.rmSync(filler),
  };
}

test.runIf(isLinuxRoot)('recovers on a full disk from a log that could not be written', async () => {
  const { disk, fill, makeRoom } = smallDisk(100 << 20);
  const open = () => openDatabase({ databaseUrl: undefined, dataDir: disk, create: true, log: silentLog });
  const first = await open();
  await first.query('create table t as select 1 as n');
  fill();
  const longRecord = `select pg_logical_emit_message(true, '', repeat('x', 40 << 20))`;
  await expect(first.query(longRecord)).rejects.toMatchObject({ code: 'disk_full' });
  await first.close();

  fill();
  const second = await open();
  onTestFinished(() => second.close());
  expect(await second.query('select n from t')).toEqual([{ n: 1 }]);
  const insert = () => second.query('insert into t values (2) returning n');
  await expect(insert()).rejects.toMatchObject({ code: 'disk_full' });
  makeRoom();
  await expect.poll(insert).toEqual([{ n: 2 }]);
});

test.runIf(isLinuxRoot)(
  'on a full disk it stops, still reports and deletes, and goes on when there is room',
  async () => {
    const { disk, resize, fill, makeRoom } = smallDisk(1 << 20);
    const cli = commandLine({ CRAWLFLEET_DATA_DIR: disk });
    const web = await serveWeb({ hosts: 1, pages: 200 });
    const crawl = ['crawl', ...web.seeds, '--name', 'c', '--timeout', '2s', '--delay'];
    const full = { status: 1, stderr: expect.stringMatching(/crawlfleet: The disk that holds \S+ is full/) };
    expect(await cli.attempt(...crawl, '0')).toMatchObject(full);

    resize(200 << 20);
    await cli.run('crawl', (await serveSite({ '/': page('home') })).seed, '--name', 'old');
    const running = cli.start(...crawl, '20ms');
    await expect.poll(() => web.distinct).toBeGreaterThan(5);
    // A crawl that gave up its reserve while the disk was still filling would lose it to the filler.
    running.child.kill('SIGSTOP');
    fill();
    running.child.kill('SIGCONT');
    expect(await running.result).toMatchObject(full);
    expect(await cli.attempt(...crawl, '0')).toMatchObject(full);

    // Whatever a command leaves free, another program takes.
    fill();
    expect(await cli.status('c')).toMatchObject({ name: 'c' });
    fill();
    expect(await cli.rows('old')).toMatchObject([{ title: 'home' }]);
    fill();
    await cli.run('delete', 'old', '--yes');
    fill();
    expect(await cli.run('status')).not.toContain('old');

    makeRoom();
    await cli.run(...crawl, '0');
    expect(titlesAndDepths(await cli.rows('c'))).toEqual(web.expected());
  },
);
