// Machines, each in a network namespace, and the switch between them and this process's own namespace.
// The switch delays and drops IP packets itself, since not every kernel has netem. socat brings them from TUN devices.
import assert from 'node:assert/strict';
import { execFile, spawn, type ChildProcess } from 'node:child_process';
import dgram from 'node:dgram';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

export const ROUND_TRIP_MS = 20;

/** The generated web takes the addresses from 10.213.0.1 on. */
export const WEB_NETWORK = '10.213';
export const SERVERS = { scripts: '10.213.0.254', postgres: '10.213.1.1', redis: '10.213.1.2', s3: '10.213.1.3' };

/** What a machine can be cut off from, as the start of its addresses. */
const PEERS = { postgres: SERVERS.postgres, redis: SERVERS.redis, s3: SERVERS.s3, web: '10.213.0.', all: '' };
export type Peer = keyof typeof PEERS;
export type Direction = 'to' | 'from';

/** socat for machine N listens on this port plus N, and for the servers on this one. */
const FIRST_PORT = 9000;
const SWITCH_PORT = FIRST_PORT - 1;

const run = (...command: string[]) => promisify(execFile)(command[0], command.slice(1));
const addressAt = (packet: Buffer, offset: number) => packet.subarray(offset, offset + 4).join('.');

export class Machine {
  readonly address: string;
  /** Put before a command, runs it on this machine. */
  readonly enter: string[];
  /** Gives a process this machine's wall clock, through libfaketime. */
  readonly env: Record<string, string>;
  readonly #cuts = new Set<{ peer: Peer; directions: Direction[] }>();

  constructor(address: string, pid: number, clockFile: string) {
    this.address = address;
    this.enter = ['nsenter', `--target=${pid}`, '--net', '--uts'];
    this.env = {
      // The dynamic loader expands $LIB.
      LD_PRELOAD: '/usr/$LIB/faketime/libfaketimeMT.so.1',
      FAKETIME_TIMESTAMP_FILE: clockFile,
      FAKETIME_CACHE_DURATION: '1',
      FAKETIME_DONT_FAKE_MONOTONIC: '1',
      FAKETIME_FORCE_MONOTONIC_FIX: '0',
      FAKETIME_DISABLE_SHM: '1',
      NO_FAKE_STAT: '1',
    };
    this.setClock(0);
  }

  /** Running processes see the step within a second. */
  setClock(secondsAhead: number) {
    const file = this.env.FAKETIME_TIMESTAMP_FILE;
    fs.writeFileSync(`${file}.new`, `${secondsAhead < 0 ? '' : '+'}${secondsAhead}\n`);
    fs.renameSync(`${file}.new`, file);
  }

  /** Drops packets in silence for a while. The connections stay, and TCP sends again what was lost. */
  async cut(peer: Peer, directions: Direction[], ms: number) {
    const cut = { peer, directions };
    this.#cuts.add(cut);
    await sleep(ms);
    this.#cuts.delete(cut);
  }

  drops(direction: Direction, address: string) {
    return [...this.#cuts].some((cut) => cut.directions.includes(direction) && address.startsWith(PEERS[cut.peer]));
  }
}

export class Network {
  readonly machines: Machine[] = [];
  dropped = 0;
  readonly #switch = dgram.createSocket({ type: 'udp4', recvBufferSize: 1 << 22 });
  readonly #processes: ChildProcess[] = [];

  /** Changes the network that this process is in, so it refuses any but a new and empty one. */
  static async create(count: number, folder: string) {
    assert.ok(Object.keys(os.networkInterfaces()).length === 0, 'It needs a network namespace of its own.');
    const network = new Network();
    process.on('exit', () => network.#processes.forEach((child) => child.kill('SIGKILL')));
    await run('ip', 'link', 'set', 'lo', 'up');
    await run('ip', 'address', 'add', '10.213.0.0/23', 'dev', 'lo');
    await once(network.#switch.on('message', (packet) => network.#forward(packet)).bind(SWITCH_PORT), 'listening');
    await run('ip', 'link', 'set', await network.#addDevice(0), 'up');
    await run('ip', 'route', 'add', '10.213.2.0/24', 'dev', 'tun0');
    for (let number = 1; number <= count; number++) await network.#addMachine(number, folder);
    return network;
  }

  /** A host name of its own keeps a scheduler from seeing that its processes have died. */
  async #addMachine(number: number, folder: string) {
    const holder = spawn('unshare', ['--net', '--uts', 'sh', '-c', `hostname machine-${number} && echo && exec cat`]);
    this.#processes.push(holder);
    await once(holder.stdout, 'data');
    const machine = new Machine(`10.213.2.${number}`, holder.pid!, path.join(folder, `clock-${number}`));
    const device = await this.#addDevice(number);
    await run('ip', 'link', 'set', device, 'netns', String(holder.pid));
    await run(...machine.enter, 'ip', 'address', 'add', `${machine.address}/16`, 'dev', device);
    for (const link of ['lo', device]) await run(...machine.enter, 'ip', 'link', 'set', link, 'up');
    this.machines.push(machine);
  }

  async #addDevice(number: number) {
    const device = `tun${number}`;
    const ends = [`TUN,tun-name=${device},iff-no-pi`, `UDP:127.0.0.1:${SWITCH_PORT},sourceport=${FIRST_PORT + number}`];
    const socat = spawn('socat', ends, { stdio: ['ignore', 'ignore', 'inherit'] });
    this.#processes.push(socat);
    while (!fs.readFileSync('/proc/net/dev', 'utf8').includes(`${device}:`)) {
      assert.equal(socat.exitCode, null, 'socat could not make a TUN device.');
      await sleep(10);
    }
    return device;
  }

  #forward(packet: Buffer) {
    if (packet[0] >> 4 !== 4) return;
    const [from, to] = [addressAt(packet, 12), addressAt(packet, 16)];
    const [sender, receiver] = [from, to].map((end) => this.machines.findIndex(({ address }) => address === end));
    if (this.machines[sender]?.drops('to', to) || this.machines[receiver]?.drops('from', from)) this.dropped++;
    else setTimeout(() => this.#switch.send(packet, FIRST_PORT + receiver + 1, '127.0.0.1'), ROUND_TRIP_MS / 2);
  }
}
