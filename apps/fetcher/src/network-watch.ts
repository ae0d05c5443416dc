import net from 'node:net';
import type { Clock } from './clock.ts';

/** A fetcher waits this long for its network, and after that counts failures against their hosts again. */
export const MAX_OUTAGE_MS = 15 * 60_000;
const QUIET_MS = 250;
const PROBE_TIMEOUT_MS = 3000;
const PROBE_EVERY_MS = 1000;
const KNOWN_SERVERS = { min: 2, max: 4 };

interface KnownServer {
  address: string;
  port: number;
}

/** Tells a dead host from an outage of this machine's network, in which no server that answered before can be reached. */
export class NetworkWatch {
  readonly #knownServers = new Map<string, KnownServer>();
  readonly #clock: Clock;
  readonly #stop: AbortSignal;
  readonly #onChange: (isDown: boolean) => void;
  #answeredAt = 0;
  #restoredAt = 0;
  #isDown = false;
  #checking: Promise<void> | undefined;

  constructor(clock: Clock, stop: AbortSignal, onChange: (isDown: boolean) => void) {
    this.#clock = clock;
    this.#stop = stop;
    this.#onChange = onChange;
  }

  recordResponse(domain: string, url: string, address: string | null): void {
    this.#answeredAt = this.#clock.monotonic();
    if (address === null || this.#knownServers.has(domain)) return;
    const { port, protocol } = new URL(url);
    this.#knownServers.set(domain, { address, port: Number(port || (protocol === 'https:' ? 443 : 80)) });
    const [oldest] = this.#knownServers.keys();
    if (oldest !== undefined && this.#knownServers.size > KNOWN_SERVERS.max) this.#knownServers.delete(oldest);
  }

  /** Whether the network was down at any time since then. Call it when a request has reached no server. */
  async wasDownSince(startedAt: number): Promise<boolean> {
    if (!this.#isDown && this.#knownServers.size >= KNOWN_SERVERS.min) {
      await (this.#checking ??= this.#check().finally(() => (this.#checking = undefined)));
    }
    return this.#isDown || startedAt < this.#restoredAt;
  }

  async #check(): Promise<void> {
    const start = this.#clock.monotonic();
    await this.#clock.sleep(QUIET_MS, this.#stop);
    // Any response that arrives meanwhile shows that the network is up, and saves the probes.
    if (this.#answeredAt > start + QUIET_MS / 2 || (await this.#reachesKnownServer())) return;
    this.#isDown = true;
    this.#onChange(true);
    void this.#waitForRecovery();
  }

  async #waitForRecovery(): Promise<void> {
    const end = this.#clock.monotonic() + MAX_OUTAGE_MS;
    do await this.#clock.sleep(PROBE_EVERY_MS, this.#stop);
    while (!this.#stop.aborted && this.#clock.monotonic() < end && !(await this.#reachesKnownServer()));
    if (this.#stop.aborted) return;
    if (this.#clock.monotonic() >= end) this.#knownServers.clear();
    this.#restoredAt = this.#clock.monotonic();
    this.#isDown = false;
    this.#onChange(false);
  }

  #reachesKnownServer(): Promise<boolean> {
    return Promise.any(Array.from(this.#knownServers.values(), connect)).then(
      () => true,
      () => false,
    );
  }
}

function connect({ address, port }: KnownServer): Promise<void> {
  return new Promise((resolve, reject) => {
    const socket = net.connect({ host: address, port, timeout: PROBE_TIMEOUT_MS });
    socket.on('error', reject).on('timeout', () => socket.destroy(new Error('No answer.')));
    socket.on('connect', () => {
      socket.destroy();
      resolve();
    });
  });
}
