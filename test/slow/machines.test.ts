// Workers in network namespaces of their own, on a network that leads nowhere else.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { BIN, commandLine, ROOT } from '../support/cli.ts';
import { startServers } from '../support/fleet.ts';
import { hasServers } from '../support/servers.ts';
import { chromiumPath, hasChromium, isLinuxRoot, toolPath } from '../support/tools.ts';
import { serveWeb, titlesAndDepths } from '../support/web.ts';

const NETWORK = '10.213';
const ip = (command: string) => void execFileSync('ip', command.split(' '));

function addBridge(): string {
  const bridge = `cf${process.pid}`;
  ip(`link add ${bridge} address 02:00:0a:d5:00:01 type bridge`);
  onTestFinished(() => ip(`link delete ${bridge}`));
  for (const last of [1, 2, 3, 4, 5, 100]) ip(`address add ${NETWORK}.0.${last}/24 dev ${bridge}`);
  ip(`link set ${bridge} up`);
  return bridge;
}

function addMachine(bridge: string, number: number): string {
  const name = `${bridge}m${number}`;
  ip(`netns add ${name}`);
  onTestFinished(() => ip(`netns delete ${name}`));
  ip(`link add ${name} type veth peer name eth0 netns ${name}`);
  // The kernel takes a namespace's links away only some time after it is deleted.
  onTestFinished(() => ip(`link delete ${name}`));
  ip(`link set ${name} master ${bridge} up`);
  ip(`-n ${name} address add ${NETWORK}.0.${200 + number}/24 dev eth0`);
  ip(`-n ${name} link set eth0 up`);
  return name;
}

async function serveAt(address: string, answer: (url: string) => string) {
  const server = http.createServer(({ url }, response) => {
    response
      .writeHead(200, { 'content-type': url!.endsWith('.js') ? 'text/javascript' : 'text/html' })
      .end(answer(url!));
  });
  await once(server.listen(0, address), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://${address}:${(server.address() as AddressInfo).port}`;
}

const canRun = hasServers && hasChromium && isLinuxRoot;

test.runIf(canRun && toolPath('weed') && toolPath('socat'))(
  "a fleet on eight machines loses no page and keeps every host's delay through a short soak",
  async () => {
    const soak = commandLine({}, [process.execPath, path.join(ROOT, 'scripts/soak.mjs')]);
    const running = soak.start('--machines', '--faults', '12', '--seed', '1');
    // SIGKILL would leave its servers and workers running.
    onTestFinished(() => running.stop('SIGTERM').then(() => {}));
    const { status, stdout, stderr } = await running.result;
    expect(status, stdout + stderr).toBe(0);
    expect(stdout).toMatch(/Passed: .* [1-9]\d+ pages exact \([1-9]\d* rendered\).* [1-9]\d* packets dropped/);
  },
);

test.runIf(canRun)(
  'a fetcher that loses its route waits, spends no attempts, and keeps no half-drawn page',
  async () => {
    const machine = addMachine(addBridge(), 1);
    const { cli, env, finish } = await startServers({ host: `${NETWORK}.0.100` });
    const web = await serveWeb({ hosts: 3, pages: 100, network: NETWORK });
    cli.start('scheduler');
    cli.start('parser');
    commandLine(env, ['ip', 'netns', 'exec', machine, process.execPath, BIN]).start(
      'fetcher',
      '--browser',
      chromiumPath!,
    );
    const settings = ['--delay', '100ms', '--timeout', '2s', '--retries', '0'];
    await cli.run('crawl', ...web.seeds, '--name', 'c', ...settings, '--detach');
    await expect.poll(() => web.distinct).toBeGreaterThan(15);

    const route = `unreachable ${NETWORK}.0.0/29`;
    const scripts = await serveAt(`${NETWORK}.0.4`, () => `document.title = 'Drawn'`);
    let isCut = false;
    // The route goes while the page is being rendered, just before it asks for its second script.
    const app = await serveAt(`${NETWORK}.0.5`, (url) => {
      if (url !== '/first.js') return '<p>Menu</p><script src="/first.js"></script>';
      if (!isCut) ip(`-n ${machine} route add ${route}`);
      isCut = true;
      return `document.write('<script src="${scripts}/second.js"></script>')`;
    });
    const rendering = ['--render', 'always', '--browser', chromiumPath!, '--allow-private'];
    await cli.run('crawl', `${app}/`, '--name', 'app', ...rendering, '--detach');
    await expect.poll(async () => (await cli.status('c')).fleet.bottleneck.sentence).toMatch(/network of this machine/);
    ip(`-n ${machine} route delete ${route}`);
    expect(titlesAndDepths(await finish('c'))).toEqual(web.expected([0, 100, 200]));
    expect(await finish('app')).toMatchObject([{ title: 'Drawn', truncated: false }]);
  },
);
