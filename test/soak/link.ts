import { once } from 'node:events';
import net from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

/** One worker's way to one server: a TCP relay that can fail as networks do. */
export class Link {
  url = '';
  readonly #server = net.createServer({ noDelay: true }, (near) => this.#relay(near));
  readonly #sockets = new Set<net.Socket>();
  readonly #target: URL;
  #state: 'up' | 'cut' | 'stalled' | 'deaf' = 'up';
  #held: (() => void)[] = [];

  constructor(serverUrl: string) {
    this.#target = new URL(serverUrl);
  }

  async listen() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    const url = new URL(this.#target);
    url.port = String((this.#server.address() as net.AddressInfo).port);
    this.url = url.href;
    return this;
  }

  /** Ends every connection, and takes no new one for a while. */
  async cut(ms: number) {
    this.#disconnect();
    await this.#stay('cut', ms);
  }

  /** Passes nothing for a while, and then all that was sent, however late. */
  async stall(ms: number) {
    await this.#stay('stalled', ms);
    for (const pass of this.#held.splice(0)) pass();
  }

  /** Passes requests but no answers, and then ends every connection: the worker cannot know what was committed. */
  async loseAnswers(ms: number) {
    await this.#stay('deaf', ms);
    this.#disconnect();
  }

  close() {
    this.#server.close();
    this.#disconnect();
  }

  async #stay(state: 'cut' | 'stalled' | 'deaf', ms: number) {
    this.#state = state;
    await sleep(ms);
    this.#state = 'up';
  }

  #disconnect() {
    for (const socket of this.#sockets) socket.destroy();
  }

  #relay(near: net.Socket) {
    if (this.#state === 'cut') return void near.destroy();
    const far = net.connect({ host: this.#target.hostname, port: Number(this.#target.port), noDelay: true });
    const pass = (step: () => void) => (this.#state === 'stalled' ? this.#held.push(step) : step());
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      this.#sockets.add(from);
      from.on('error', () => {});
      from.on('data', (data) => {
        if (from === near || this.#state !== 'deaf') pass(() => to.write(data));
      });
      from.on('close', () => {
        this.#sockets.delete(from);
        pass(() => to.destroySoon());
      });
    }
  }
}
