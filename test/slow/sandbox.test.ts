// Compose's browser, in a container of runc, which Docker and containerd use too. Its programs are this machine's.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { listWorkers, openDatabase } from '@crawlfleet/database';
import { silentLog } from '@crawlfleet/model';
import { expect, onTestFinished, test } from 'vitest';
import { commandLine, ROOT } from '../support/cli.ts';
import { sharedServers } from '../support/fleet.ts';
import { scratchFolder } from '../support/scratch.ts';
import { hasServers } from '../support/servers.ts';
import { serveSite, text } from '../support/site.ts';
import { isLinuxRoot, toolPath } from '../support/tools.ts';

const INFRA = path.join(ROOT, 'infra');
const canRun = isLinuxRoot && hasServers && ['runc', 'docker-compose', 'chromium', 'node-24'].every(toolPath);

function composeBrowser() {
  const args = ['--profile', 'render', 'config', '--format', 'json'];
  const env = { ...process.env, CRAWLFLEET_TOKEN: 'token' };
  const { browser } = JSON.parse(
    execFileSync(toolPath('docker-compose')!, args, { cwd: INFRA, env, encoding: 'utf8' }),
  ).services;
  expect(browser).toMatchObject({ read_only: true, cap_drop: ['ALL'] });
  const file = /seccomp=(\S+)/.exec(browser.security_opt.join(' '))![1];
  return { command: browser.command, seccomp: JSON.parse(fs.readFileSync(path.join(INFRA, file), 'utf8')) };
}

const bind = (source: string, destination = source) => ({
  source,
  destination,
  type: 'bind',
  options: ['rbind', 'ro'],
});

/** Runs crawlfleet as user 1000, with no capabilities and a read-only root. It shares the test's loopback. */
function startContainer(command: string[], env: object, seccomp: object, resources = {}) {
  const bundle = scratchFolder();
  const name = path.basename(bundle);
  const state = `--root=${bundle}/state`;
  fs.mkdirSync(path.join(bundle, 'root'));
  const config = {
    ociVersion: '1.0.2',
    root: { path: 'root', readonly: true },
    process: {
      user: { uid: 1000, gid: 1000 },
      args: ['/node/bin/node', '/app/dist/crawlfleet.js', ...command],
      env: Object.entries({ ...env, PATH: '/usr/bin', HOME: '/tmp' }).map((pair) => pair.join('=')),
      cwd: '/app',
      capabilities: {},
      noNewPrivileges: true,
    },
    mounts: [
      { destination: '/proc', type: 'proc', source: 'proc' },
      { destination: '/dev', type: 'tmpfs', source: 'tmpfs', options: ['mode=755'] },
      { destination: '/tmp', type: 'tmpfs', source: 'tmpfs', options: ['noexec', 'nosuid', 'mode=1777'] },
      { destination: '/sys', type: 'sysfs', source: 'sysfs', options: ['ro'] },
      { destination: '/sys/fs/cgroup', type: 'cgroup', source: 'cgroup', options: ['ro'] },
      ...['/usr', '/bin', '/lib', '/lib64', '/etc'].filter((each) => fs.existsSync(each)).map((each) => bind(each)),
      ...['dist', 'node_modules', 'package.json'].map((each) => bind(path.join(ROOT, each), `/app/${each}`)),
      bind(path.join(toolPath('node-24')!, '../..'), '/node'),
    ],
    linux: { namespaces: ['pid', 'mount', 'ipc', 'uts', 'cgroup'].map((type) => ({ type })), resources, seccomp },
  };
  fs.writeFileSync(path.join(bundle, 'config.json'), JSON.stringify(config));
  const runc = (...args: string[]) => execFileSync(toolPath('runc')!, [state, ...args], { encoding: 'utf8' });
  const running = commandLine({}, [toolPath('runc')!, state]).start('run', '--bundle', bundle, name);
  onTestFinished(() => void runc('delete', '--force', name));
  return { ...running, pids: (): number[] => JSON.parse(runc('ps', '--format', 'json', name)) };
}

async function startFleetWithoutFetcher() {
  const fleet = await sharedServers();
  const { cli } = fleet;
  for (const command of [['scheduler'], ['parser']]) cli.start(...command);
  const app = await serveSite({ '/': text('<div id="root"></div><script>document.title = "Shop"</script>') });
  await cli.run('crawl', app.seed, '--name', 'app', '--render', 'always', '--detach');
  return fleet;
}

const proc = (pid: number, file: string) => fs.readFileSync(`/proc/${pid}/${file}`, 'utf8');
const filters = (pid: number) => Number(/^Seccomp_filters:\s*(\d+)/m.exec(proc(pid, 'status'))![1]);

test.runIf(canRun)("under the shipped profile, a page renders in Chromium's sandbox", async () => {
  const { env, finish } = await startFleetWithoutFetcher();
  const { command, seccomp } = composeBrowser();
  const container = startContainer(command, env, seccomp);
  expect(await Promise.race([finish('app'), container.result])).toMatchObject([{ title: 'Shop', rendered: true }]);

  const pids = container.pids();
  const worker = pids.find((pid) => proc(pid, 'cmdline').includes('crawlfleet.js'))!;
  const tabs = pids.filter((pid) => proc(pid, 'cmdline').includes('--type=renderer'));
  expect(tabs).not.toEqual([]);
  for (const tab of tabs) {
    for (const kind of ['user', 'pid', 'net'])
      expect(fs.readlinkSync(`/proc/${tab}/ns/${kind}`)).not.toBe(fs.readlinkSync(`/proc/${worker}/ns/${kind}`));
    expect(filters(tab)).toBeGreaterThan(filters(worker));
    expect(fs.existsSync(`/proc/${tab}/root/app`)).toBe(false);
  }
  expect(fs.existsSync(`/proc/${worker}/root/app`)).toBe(true);
  expect(await container.stop('SIGTERM')).toMatchObject({ status: 0 });
});

test.runIf(canRun)('under a profile that forbids namespaces, the worker stops and says what it needs', async () => {
  const { env } = await startFleetWithoutFetcher();
  const { command, seccomp } = composeBrowser();
  const CLONE_NEWUSER = 0x10000000;
  seccomp.syscalls.find(({ names }) => names.includes('clone')).args[0].value |= CLONE_NEWUSER;
  expect(await startContainer(command, env, seccomp).result).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('it needs the seccomp profile'),
  });
});

test.runIf(canRun).each([
  ['memory', { memory: { limit: 2 ** 30 } }, 2],
  ['CPU', { cpu: { quota: 100_000, period: 100_000 } }, 4],
])("a browser's tabs follow the container's %s limit", async (_, limits, pages) => {
  const { env, databaseUrl } = await sharedServers();
  const { command, seccomp } = composeBrowser();
  startContainer(command, env, seccomp, limits);
  const database = await openDatabase({ databaseUrl, dataDir: '', create: true, log: silentLog });
  onTestFinished(() => database.close());
  await expect.poll(() => listWorkers(database)).toMatchObject([{ renderCapacity: pages }]);
});
