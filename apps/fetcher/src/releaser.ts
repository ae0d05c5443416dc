import { packSegment } from '@crawlfleet/archive';
import { releaseLeases, type Delivery } from '@crawlfleet/frontier';
import { UnavailableError, type Capture, type Outcome } from '@crawlfleet/model';
import { sendToParsers } from '@crawlfleet/queue';
import type { Services, WorkerRuntime } from '@crawlfleet/runtime';
import type { BatchResult } from './batch.ts';

/** A segment is one job for a parser, so it takes no further batch once it has reached either size. */
const SEGMENT = { bytes: 2 << 20, outcomes: 200 };
const MAX_WAITING_BYTES = 64 << 20;

interface Bundle {
  crawlId: number;
  outcomes: Outcome[];
  captures: [Outcome, Capture][];
  bytes: number;
}

function bytesOf({ captures }: BatchResult): number {
  return [...captures.values()]
    .flatMap(({ body, dom = '', attachments = [] }) => [body, dom, ...attachments.map(({ bytes }) => bytes)])
    .reduce((total, { length }) => total + length, 0);
}

/** Stores and releases finished batches. All that finish during one commit share the next. */
export class Releaser {
  readonly #services: Services;
  readonly #runtime: WorkerRuntime;
  readonly #onCommit: () => void;
  readonly #waiting: BatchResult[] = [];
  #waitingBytes = 0;
  #working: Promise<void> | undefined;

  constructor(services: Services, runtime: WorkerRuntime, onCommit: () => void) {
    this.#services = services;
    this.#runtime = runtime;
    this.#onCommit = onCommit;
  }

  get isBehind(): boolean {
    return this.#waitingBytes > MAX_WAITING_BYTES;
  }

  add(result: BatchResult): void {
    this.#waiting.push(result);
    this.#waitingBytes += bytesOf(result);
    this.#working ??= this.#work();
  }

  async drained(): Promise<void> {
    await this.#working;
  }

  async #work(): Promise<void> {
    while (this.#waiting.length > 0) {
      const results = this.#waiting.splice(0);
      await this.#commit(results).catch((error: unknown) => this.#runtime.fail(error));
      for (const result of results) this.#waitingBytes -= bytesOf(result);
      this.#onCommit();
    }
    this.#working = undefined;
  }

  async #commit(results: BatchResult[]): Promise<void> {
    const { database, queues } = this.#services;
    const deliveries = await Promise.all(bundle(results).map((each) => this.#store(each)));
    const releases = results.map(({ release }) => release);
    const urls = deliveries.reduce((total, { outcomes }) => total + outcomes.length, 0);
    const { entries, hasMore } = await this.#runtime.commit(urls, () => releaseLeases(database, releases, deliveries));
    // With only backlog entries to show for it, the scheduler has nothing to do until a parser wakes it.
    if (hasMore || entries.length === 0) queues.wake();
    if (entries.length === 0) return;
    // A job that is lost here is sent again by the scheduler.
    sendToParsers(queues, entries).catch((error: unknown) => {
      if (!(error instanceof UnavailableError)) this.#runtime.fail(error);
    });
  }

  async #store({ crawlId, outcomes, captures }: Bundle): Promise<Delivery> {
    if (captures.length === 0) return { crawlId, outcomes, segment: null };
    const { bytes, spans } = packSegment(captures.map(([, capture]) => capture));
    for (const [index, [outcome]] of captures.entries()) outcome.span = spans[index];
    let key: string | undefined;
    const stored = await this.#runtime.retryWhileUnavailable('archive', async () => {
      const archive = await this.#services.archives.writer();
      key ??= await archive.newKey(crawlId);
      await archive.put(key, bytes);
      return { location: archive.location, key };
    });
    return { crawlId, outcomes, segment: { ...stored, bytes: bytes.length } };
  }
}

function bundle(results: BatchResult[]): Bundle[] {
  const bundles: Bundle[] = [];
  for (const result of results) {
    const { crawlId, outcomes } = result.release;
    let open = bundles.findLast((each) => each.crawlId === crawlId);
    if (!open || open.bytes >= SEGMENT.bytes || open.outcomes.length >= SEGMENT.outcomes) {
      bundles.push((open = { crawlId, outcomes: [], captures: [], bytes: 0 }));
    }
    open.outcomes.push(...outcomes);
    open.captures.push(...result.captures);
    open.bytes += bytesOf(result);
  }
  return bundles;
}
