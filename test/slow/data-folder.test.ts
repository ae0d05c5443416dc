import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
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

test.runIf(isLinuxRoot)('says that the disk is full, and goes on when there is room', async () => {
  const disk = scratchFolder();
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=1m', 'tmpfs', disk]);
  onTestFinished(() => void execFileSync('umount', ['--lazy', disk]));
  const resize = (bytes: number) => execFileSync('mount', ['-o', `remount,size=${bytes}`, disk]);
  const cli = commandLine({ CRAWLFLEET_DATA_DIR: disk });
  const web = await serveWeb({ hosts: 1, pages: 200 });
  const crawl = ['crawl', ...web.seeds, '--name', 'c', '--timeout', '2s', '--delay'];
  const full = { status: 1, stderr: expect.stringMatching(/crawlfleet: The disk that holds \S+ is full/) };
  expect(await cli.attempt(...crawl, '0')).toMatchObject(full);

  resize(200 << 20);
  const running = cli.start(...crawl, '20ms');
  await expect.poll(() => web.distinct).toBeGreaterThan(5);
  expect(() => fs.writeFileSync(path.join(disk, 'filler'), Buffer.alloc(200 << 20))).toThrow(/ENOSPC/);
  expect(await running.result).toMatchObject(full);
  expect(await cli.attempt(...crawl, '0')).toMatchObject(full);

  fs.rmSync(path.join(disk, 'filler'));
  await cli.run(...crawl, '0');
  expect(titlesAndDepths(await cli.rows('c'))).toEqual(web.expected());
});
