// Workers in network namespaces of their own, joined by a bridge that leads nowhere else.
import { execFileSync } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { BIN, commandLine } from '../support/cli.ts';
import { startServers } from '../support/fleet.ts';
import { hasServers } from '../support/servers.ts';
import { isLinuxRoot } from '../support/tools.ts';
import { serveWeb, titlesAndDepths } from '../support/web.ts';

const NETWORK = '10.213';
const ip = (command: string) => void execFileSync('ip', command.split(' '));

function addBridge(): string {
  const bridge = `cf${process.pid}`;
  ip(`link add ${bridge} address 02:00:0a:d5:00:01 type bridge`);
  onTestFinished(() => ip(`link delete ${bridge}`));
  for (const last of [1, 2, 3, 4, 100]) ip(`address add ${NETWORK}.0.${last}/24 dev ${bridge}`);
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

test.skipIf(!hasServers || !isLinuxRoot)('a fleet on two machines outlasts one being cut off', async () => {
  const bridge = addBridge();
  const machines = [1, 2].map((number) => addMachine(bridge, number));

  const { cli, env, finish } = await startServers({ host: `${NETWORK}.0.100` });
  const web = await serveWeb({ hosts: 4, pages: 150, network: NETWORK });
  const [first, second] = machines.map((name) =>
    commandLine(env, ['ip', 'netns', 'exec', name, process.execPath, BIN]),
  );
  const cutOff = ['scheduler', 'fetcher', 'parser'].map((role) => first.start(role));
  await cli.run('crawl', ...web.seeds, '--name', 'c', '--delay', '50ms', '--timeout', '2s', '--detach');
  await expect.poll(() => web.distinct).toBeGreaterThan(50);

  ip(`link set ${machines[0]} nomaster`);
  const others = ['scheduler', 'fetcher', 'parser'].map((role) => second.start(role));
  await expect.poll(() => web.distinct).toBeGreaterThan(300);
  for (const worker of others) expect(await worker.stop('SIGTERM')).toMatchObject({ status: 0 });
  ip(`link set ${machines[0]} master ${bridge}`);

  expect(titlesAndDepths(await finish('c'))).toEqual(web.expected([0, 150, 300, 450]));
  for (const worker of cutOff) expect(await worker.stop('SIGTERM')).toMatchObject({ status: 0 });
});

test.skipIf(!hasServers || !isLinuxRoot)('a fetcher that loses its route waits, and spends no attempts', async () => {
  const machine = addMachine(addBridge(), 1);
  const { cli, env, finish } = await startServers({ host: `${NETWORK}.0.100` });
  const web = await serveWeb({ hosts: 3, pages: 40, network: NETWORK });
  cli.start('scheduler');
  cli.start('parser');
  commandLine(env, ['ip', 'netns', 'exec', machine, process.execPath, BIN]).start('fetcher');
  const settings = ['--delay', '100ms', '--timeout', '2s', '--retries', '0'];
  await cli.run('crawl', ...web.seeds, '--name', 'c', ...settings, '--detach');
  await expect.poll(() => web.distinct).toBeGreaterThan(15);

  const route = `unreachable ${NETWORK}.0.0/29`;
  ip(`-n ${machine} route add ${route}`);
  await expect.poll(async () => (await cli.status('c')).fleet.bottleneck.sentence).toMatch(/network of this machine/);
  ip(`-n ${machine} route delete ${route}`);
  expect(titlesAndDepths(await finish('c'))).toEqual(web.expected([0, 40, 80]));
});
