// The Chrome DevTools Protocol over a pair of pipes: JSON messages, each ended by a NUL.
// No client library fits: chrome-remote-interface needs a debugging port, which any local program could use, and
// puppeteer-core needs Node 22. The types are devtools-protocol's, and split2 finds the messages.
import { EventEmitter } from 'node:events';
import { pipeline, type Readable, type Writable } from 'node:stream';
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js';
import split from 'split2';
import { MAX_DOM_LENGTH } from './limits.ts';

type Commands = ProtocolMapping.Commands;
type Events = { [Name in keyof ProtocolMapping.Events]: ProtocolMapping.Events[Name] };

interface Message {
  id?: number;
  sessionId?: string;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { message: string };
}

/** JSON may spend six characters on one of the DOM. */
const MAX_MESSAGE_LENGTH = 7 * MAX_DOM_LENGTH;

/** The commands and events of one target, or of the browser itself. */
export class Session extends EventEmitter<Events> {
  readonly #write: (message: Message) => void;
  readonly #calls = new Map<number, { resolve(result: never): void; reject(error: unknown): void }>();
  readonly #ended = new AbortController();
  #lastId = 0;

  constructor(write: (message: Message) => void) {
    super();
    this.#write = write;
  }

  /** Its reason is what every command rejects with from then on. */
  get ended(): AbortSignal {
    return this.#ended.signal;
  }

  send<Name extends keyof Commands>(
    method: Name,
    ...[params]: Commands[Name]['paramsType']
  ): Promise<Commands[Name]['returnType']> {
    return new Promise((resolve, reject) => {
      this.ended.throwIfAborted();
      this.#calls.set(++this.#lastId, { resolve, reject });
      this.#write({ id: this.#lastId, method, params });
    });
  }

  /** For a command about a request, dialog or target that may be gone by the time it arrives. */
  tell<Name extends keyof Commands>(method: Name, ...params: Commands[Name]['paramsType']): void {
    this.send(method, ...params).catch(() => {});
  }

  receive({ id, method, params, result, error }: Message): void {
    if (id === undefined) return void (this as EventEmitter).emit(method!, params);
    const call = this.#calls.get(id);
    this.#calls.delete(id);
    if (error) call?.reject(new Error(error.message));
    else call?.resolve(result as never);
  }

  end(reason: unknown): void {
    this.#ended.abort(reason);
    for (const call of this.#calls.values()) call.reject(this.ended.reason);
    this.#calls.clear();
  }
}

export class Connection {
  readonly #output: Writable;
  readonly #sessions = new Map<string | undefined, Session>();
  readonly root: Session;

  constructor(input: Readable, output: Writable, onBroken: () => void) {
    this.#output = output.on('error', onBroken);
    this.root = this.session(undefined);
    const messages = split('\0', JSON.parse, { maxLength: MAX_MESSAGE_LENGTH });
    messages.on('data', (message: Message) => this.#sessions.get(message.sessionId)?.receive(message));
    pipeline(input, messages, onBroken);
  }

  session(sessionId: string | undefined): Session {
    const session = new Session((message) => this.#output.write(`${JSON.stringify({ ...message, sessionId })}\0`));
    this.#sessions.set(sessionId, session);
    session.ended.addEventListener('abort', () => this.#sessions.delete(sessionId));
    return session;
  }

  /** Chromium exits when this pipe closes, which it also does if this process is killed. */
  close(reason: unknown): void {
    for (const session of this.#sessions.values()) session.end(reason);
    this.#output.destroy();
  }
}
