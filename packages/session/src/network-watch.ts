import net from 'node:net';
import type { FetchFailure } from '@crawlfleet/http';
import { codeOf } from '@crawlfleet/model';
import type { Clock } from './clock.ts';

/** A fetcher waits this long for its network, and after that counts failures against their hosts again. */
export const MAX_OUTAGE_MS = 15 * 60_000;
const QUIET_MS = 250;
const PROBE_TIMEOUT_MS = 3000;
const PROBE_EVERY_MS = 1000;
/** A server that last answered longer ago may be gone for reasons of its own. */
const KNOWN_SERVERS = { min: 2, max: 4, maxAgeMs: 5 * 60_000 };
/** Any other error is an answer, such as a refusal or a reset, or says nothing of the network. */
const NO_NETWORK = new Set(['ETIMEDOUT', 'ENETDOWN', 'ENETUNREACH', 'EHOSTDOWN', 'EHOSTUNREACH', 'EADDRNOTAVAIL']);

/** Whether anything comes back from a server. */
export type Probe = (address: string, port: number) => Promise<boolean>;

/** Tells a dead host from an outage of this machine's network, in which no server that answered before can be reached. */
export class NetworkWatch {
  /** By address, since the names on one server all fall silent with it. */
  readonly #knownServers = new Map<string, { port: number; answeredAt: number }>();
  readonly #clock: Clock;
  readonly #stop: AbortSignal;
  readonly #onChange: (isDown: boolean) => void;
  readonly #probe: Probe;
  #answeredAt = 0;
  #restoredAt = 0;
  #isDown = false;
  #checking: Promise<void> | undefined;

  constructor(clock: Clock, stop: AbortSignal, onChange: (isDown: boolean) => void, probe: Probe = connect) {
    this.#clock = clock;
    this.#stop = stop;
    this.#onChange = onChange;
    this.#probe = probe;
  }

  recordResponse(url: string, address: string | null): void {
    const answeredAt = (this.#answeredAt = this.#clock.monotonic());
    if (address === null) return;
    const port = this.#knownServers.get(address)?.port ?? portOf(url);
    this.#knownServers.delete(address);
    this.#knownServers.set(address, { port, answeredAt });
    const [oldest] = this.#knownServers.keys();
    if (oldest !== undefined && this.#knownServers.size > KNOWN_SERVERS.max) this.#knownServers.delete(oldest);
  }

  /** Whether a request that began at this time failed because the network was down. */
  async isToBlameFor({ kind, code }: FetchFailure, startedAt: number): Promise<boolean> {
    // A refusal is an answer.
    if (kind !== 'unreachable' || code === 'connection_refused') return false;
    const recent = [...this.#knownServers.values()].filter(
      ({ answeredAt }) => startedAt - answeredAt <= KNOWN_SERVERS.maxAgeMs,
    );
    if (!this.#isDown && recent.length >= KNOWN_SERVERS.min) {
      await (this.#checking ??= this.#check().finally(() => (this.#checking = undefined)));
    }
    return this.#isDown || startedAt < this.#restoredAt;
  }

  async #check(): Promise<void> {
    const start = this.#clock.monotonic();
    await this.#clock.sleep(QUIET_MS, this.#stop);
    if (await this.#isUpSince(start + QUIET_MS / 2)) return;
    this.#isDown = true;
    this.#onChange(true);
    void this.#waitForRecovery();
  }

  async #waitForRecovery(): Promise<void> {
    const start = this.#clock.monotonic();
    const end = start + MAX_OUTAGE_MS;
    do await this.#clock.sleep(PROBE_EVERY_MS, this.#stop);
    while (!this.#stop.aborted && this.#clock.monotonic() < end && !(await this.#isUpSince(start)));
    if (this.#stop.aborted) return;
    if (this.#clock.monotonic() >= end) this.#knownServers.clear();
    this.#restoredAt = this.#clock.monotonic();
    this.#isDown = false;
    this.#onChange(false);
  }

  /** Any response since then shows that the network is up, and saves the probes. */
  async #isUpSince(time: number): Promise<boolean> {
    if (this.#answeredAt > time) return true;
    const isReached = await new Promise<boolean>((resolve) => {
      const probes = Array.from(this.#knownServers, async ([address, { port }]) => {
        if (await this.#probe(address, port)) resolve(true);
      });
      void Promise.all(probes).then(() => resolve(false));
    });
    return isReached || this.#answeredAt > time;
  }
}

function portOf(url: string): number {
  const { port, protocol } = new URL(url);
  return Number(port || (protocol === 'https:' ? 443 : 80));
}

function connect(address: string, port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = net.connect({ host: address, port, timeout: PROBE_TIMEOUT_MS });
    const end = (isReached: boolean): void => {
      socket.destroy();
      resolve(isReached);
    };
    socket.on('connect', () => end(true));
    socket.on('timeout', () => end(false));
    socket.on('error', (error) => end(!NO_NETWORK.has(codeOf(error) ?? '')));
  });
}
