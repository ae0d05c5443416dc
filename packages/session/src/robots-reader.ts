import type { FetchResult } from '@crawlfleet/http';
import { MAX_RETRY_AFTER_MS, type Origin } from '@crawlfleet/rules';
import { fetchRobots, ROBOTS_MAX_SIZE, type RobotsFile } from './fetch-robots.ts';
import type { HostGate } from './host-gate.ts';
import { speaksHttps, speaksNoHttp, withHttps } from './https-fallback.ts';
import { STOPPED } from './sender.ts';
import { SingleFlight } from './single-flight.ts';
import { MAX_PAUSE_MS } from './throttle.ts';
import type { HostRequest, PageOptions, SendResult, SessionTools } from './types.ts';

/** What reading robots.txt needs of a host's session. */
interface Session {
  gate: HostGate;
  /** A leased batch ends where others would wait. */
  isLeased: boolean;
  share: PageOptions['shareRobots'] | undefined;
  now(): number;
  originOf(url: string): Origin;
  send(request: HostRequest): Promise<SendResult>;
  extendLease(waitMs: number): Promise<boolean> | true;
}

/** Gets each origin's robots.txt once, and notes what it says in the origin and in the host's pace. */
export class RobotsReader {
  readonly #session: Session;
  readonly #tools: SessionTools;
  readonly #reading = new SingleFlight();

  constructor(session: Session, tools: SessionTools) {
    this.#session = session;
    this.#tools = tools;
  }

  read(origin: Origin, { mayTryHttps, signal }: { mayTryHttps?: boolean; signal?: AbortSignal }): Promise<void> {
    return this.#reading.run(origin.name, async () => {
      if (!origin.needsRobots(this.#session.now())) return;
      if (this.#session.isLeased && !(await this.#session.gate.waitForTurn(this.#session.gate.newConnection()))) return;
      const { file, first } = await this.#request(origin.name, signal);
      if (mayTryHttps && speaksNoHttp(origin.name, first)) {
        const secure = await this.#request(withHttps(origin.name), signal);
        if ('failure' in secure.first && secure.first.failure.kind === 'aborted') return this.#session.gate.close();
        if (speaksHttps(origin.name, secure.first, origin.isOnLastTry)) {
          origin.recordHttpsOnly(this.#session.now());
          return this.#record(this.#session.originOf(`${withHttps(origin.name)}/`), secure.file);
        }
      }
      this.#record(origin, file);
    });
  }

  /** `first` is the origin's own answer, before any redirect. */
  async #request(origin: string, signal?: AbortSignal): Promise<{ file: RobotsFile; first: FetchResult }> {
    let first: FetchResult | undefined;
    const get = async (url: string, waitMs: number): Promise<FetchResult> => {
      if (waitMs > 0 && !(await this.#session.extendLease(waitMs))) return STOPPED;
      if (waitMs > 0) await this.#tools.clock.sleep(waitMs, signal ?? this.#tools.stopping);
      const request = { url, signal, maxSize: ROBOTS_MAX_SIZE, wantsBody: (status: number) => status < 300 };
      const result = await this.#session.send(request);
      first ??= result;
      return result;
    };
    const read = (): Promise<RobotsFile> =>
      fetchRobots(origin, get, this.#session.isLeased ? MAX_RETRY_AFTER_MS : MAX_PAUSE_MS);
    const file = await (this.#session.share?.(origin, read) ?? read());
    return { file, first: first ?? STOPPED };
  }

  #record(origin: Origin, file: RobotsFile): void {
    if ('text' in file) origin.recordRobots(file.text, this.#session.now());
    else if (file.failure.kind !== 'aborted') {
      origin.recordRobotsFailure(file.failure, this.#session.now());
      if (file.retryAfter !== null && this.#session.isLeased)
        this.#session.gate.slowDown(file.retryAfter, this.#session.now());
    } else if (this.#session.isLeased) this.#session.gate.close();
    this.#session.gate.crawlDelay = Math.max(this.#session.gate.crawlDelay, origin.crawlDelay);
  }
}
