import net from 'node:net';
import { sleep } from '@crawlfleet/runtime';

/** A fetcher waits this long for its network, and then believes the failures. */
export const MAX_OUTAGE_MS = 15 * 60_000;
const QUIET_MS = 250;
const PROBE_TIMEOUT_MS = 3000;
const PROBE_EVERY_MS = 1000;
const KNOWN_SERVERS = { least: 2, most: 4 };

interface KnownServer {
  address: string;
  port: number;
}

/** Tells dead hosts from a dead network: if unrelated hosts that just answered all take no connection, it is ours. */
export class NetworkWatch {
  readonly #knownServers = new Map<string, KnownServer>();
  readonly #stop: AbortSignal;
  readonly #onChange: (isDown: boolean) => void;
  #answeredAt = 0;
  #restoredAt = 0;
  #isDown = false;
  #checking: Promise<void> | undefined;

  constructor(stop: AbortSignal, onChange: (isDown: boolean) => void) {
    this.#stop = stop;
    this.#onChange = onChange;
  }

  answered(domain: string, url: string, address: string | null): void {
    this.#answeredAt = performance.now();
    if (address === null || this.#knownServers.has(domain)) return;
    const { port, protocol } = new URL(url);
    this.#knownServers.set(domain, { address, port: Number(port || (protocol === 'https:' ? 443 : 80)) });
    const [oldest] = this.#knownServers.keys();
    if (oldest !== undefined && this.#knownServers.size > KNOWN_SERVERS.most) this.#knownServers.delete(oldest);
  }

  /** Whether a request that began then and reached nobody may have failed by our own fault. */
  async excuses(startedAt: number): Promise<boolean> {
    if (!this.#isDown && this.#knownServers.size >= KNOWN_SERVERS.least) {
      await (this.#checking ??= this.#check().finally(() => (this.#checking = undefined)));
    }
    return this.#isDown || startedAt < this.#restoredAt;
  }

  async #check(): Promise<void> {
    const start = performance.now();
    await sleep(QUIET_MS, this.#stop);
    if (this.#answeredAt > start + QUIET_MS / 2 || (await this.#reachesAnyone())) return;
    this.#isDown = true;
    this.#onChange(true);
    void this.#waitOut();
  }

  async #waitOut(): Promise<void> {
    const end = performance.now() + MAX_OUTAGE_MS;
    do await sleep(PROBE_EVERY_MS, this.#stop);
    while (!this.#stop.aborted && performance.now() < end && !(await this.#reachesAnyone()));
    if (this.#stop.aborted) return;
    if (performance.now() >= end) this.#knownServers.clear();
    this.#restoredAt = performance.now();
    this.#isDown = false;
    this.#onChange(false);
  }

  #reachesAnyone(): Promise<boolean> {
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
