import type { Duplex } from 'node:stream';
import { MAX_HEAD_BYTES } from './failures.ts';

const WELL_FORMED = /^HTTP\/1\.[01] [2-9]\d\d(?: [^\r\n]*)?(?:\r\n[\w!#$%&'*+.^`|~-]+:[^\r\n]*)*$/;
const ODD_LENGTH = /\ncontent-length:(?:(?! *\d+(?:\r|$))|[^]*\ncontent-length:)/i;
const STATUS_LINE = /^.{0,8}?HTTP(?:\/(\d(?:\.\d)?))?[\t ]+(\d{3})(?!\d)[\t ]*(.*)/is;
const FIELD = /^([\w!#$%&'*+.^`|~-]+)[\t ]*:(.*)/s;
const SHORTEST_STATUS_LINE = 'HTTP/1.1 200'.length;

/**
 * Repairs the status line and headers of a socket's responses before Node's parser sees them. Even in its lenient mode
 * that parser refuses what browsers tolerate: a line without a colon, a space in a name, a repeated Content-Length,
 * `http/1.1`. The gain is those pages, for about 0.03 ms of CPU a request (process.cpuUsage, 4,000 on loopback). Node
 * has no hook before its parser, so this wraps the socket's `push`. client.test.ts fails if bytes stop passing there.
 */
export class HeadRepair {
  /** The incomplete head so far, as Latin-1; null while a body is being received. */
  #held: string | null = '';
  #lastHeld = '';

  constructor(socket: Duplex) {
    const push = socket.push.bind(socket);
    socket.push = (chunk: Buffer | null) => {
      if (chunk === null && this.#held) push(Buffer.from(this.#held, 'latin1'));
      if (this.#held === null || chunk === null) return push(chunk);
      const passed = this.#take(this.#held, chunk);
      return passed.length === 0 || push(passed);
    };
  }

  expectHead(): void {
    this.#held = '';
    this.#lastHeld = '';
  }

  #take(held: string, chunk: Buffer): Buffer {
    if (held === '' && startsWithWellFormedHead(chunk)) {
      this.#held = null;
      return chunk;
    }
    let text = chunk.toString('latin1');
    let passed = '';
    for (;;) {
      if (held === '') text = text.replace(/^[\r\n]+/, '');
      // Searches only what is new, so that a head sent byte by byte takes linear time.
      const recent = this.#lastHeld + text;
      const blankLine = /\n\r?\n/.exec(recent);
      if (!blankLine) {
        const all = held + text;
        const mayBeHttp =
          held.length >= SHORTEST_STATUS_LINE || all.length < SHORTEST_STATUS_LINE || /^.{0,8}http/is.test(all);
        const holds = mayBeHttp && all.length <= MAX_HEAD_BYTES;
        this.#held = holds ? all : null;
        this.#lastHeld = recent.slice(-2);
        return Buffer.from(holds ? passed : passed + all, 'latin1');
      }
      const end = blankLine.index + blankLine[0].length - this.#lastHeld.length;
      const head = repaired(held + text.slice(0, end));
      passed += head;
      text = text.slice(end);
      held = this.#lastHeld = '';
      if (/^HTTP\/1\.\d 1(?!01)/.test(head)) continue;
      this.#held = null;
      return Buffer.from(passed + text, 'latin1');
    }
  }
}

function startsWithWellFormedHead(chunk: Buffer): boolean {
  const end = chunk.indexOf('\r\n\r\n', 0, 'latin1');
  if (end === -1) return false;
  const head = chunk.toString('latin1', 0, end);
  return WELL_FORMED.test(head) && !ODD_LENGTH.test(head);
}

function repaired(head: string): string {
  const firstEnd = head.search(/[\r\n]/);
  const fields = head.slice(firstEnd).trimStart();
  const lines = fields.replace(/\r?\n[\t ]+/g, ' ').split(/[\r\n]+/);
  const [, version, status, reason] = STATUS_LINE.exec(head.slice(0, firstEnd)) ?? [];
  if (status === undefined) return head;
  const kept = [`HTTP/${version === '1.1' ? version : '1.0'} ${status} ${reason}`];
  const lengths = new Set<number>();
  for (const line of lines) {
    const [, name, value = ''] = FIELD.exec(line) ?? [];
    if (name === undefined) continue;
    if (name.toLowerCase() !== 'content-length') {
      kept.push(`${name}:${value}`);
      continue;
    }
    // Fetch, "extract a length": repeats count once, and nonsense means no length. Lengths that differ stay an error.
    for (const item of value.split(',')) {
      if (!/^\d{1,15}$/.test(item.trim()) || lengths.has(Number(item))) continue;
      lengths.add(Number(item));
      kept.push(`${name}: ${Number(item)}`);
    }
  }
  return `${kept.join('\r\n')}\r\n\r\n`;
}
