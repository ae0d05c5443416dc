import { randomUUID } from 'node:crypto';
import { packSegment } from '@crawlfleet/archive/segment';
import type { Capture } from '@crawlfleet/core/capture';
import { UnavailableError } from '@crawlfleet/core/errors';
import type { Outcome } from '@crawlfleet/core/outcome';
import { releaseLeases, type Delivery } from '@crawlfleet/store/leases/release';
import type { Services } from '@crawlfleet/telemetry/services';
import type { Shift } from '@crawlfleet/telemetry/shift';
import type { Harvest } from './visit.ts';

/** A segment is one parser's job, so it ends with the first batch that takes it past either. */
const SEGMENT = { bytes: 2 << 20, outcomes: 200 };
const MOST_WAITING_BYTES = 64 << 20;

interface Bundle {
  crawlId: number;
  outcomes: Outcome[];
  captures: [Outcome, Capture][];
  bytes: number;
}

function bytesOf({ captures }: Harvest): number {
  return [...captures.values()].reduce((total, { body }) => total + body.length, 0);
}

/** Stores and releases finished batches. All that finish during one commit share the next. */
export class Committer {
  readonly #services: Services;
  readonly #shift: Shift;
  readonly #onCommit: () => void;
  readonly #waiting: Harvest[] = [];
  #waitingBytes = 0;
  #working: Promise<void> | undefined;

  constructor(services: Services, shift: Shift, onCommit: () => void) {
    this.#services = services;
    this.#shift = shift;
    this.#onCommit = onCommit;
  }

  get isBehind(): boolean {
    return this.#waitingBytes > MOST_WAITING_BYTES;
  }

  add(harvest: Harvest): void {
    this.#waiting.push(harvest);
    this.#waitingBytes += bytesOf(harvest);
    this.#working ??= this.#work();
  }

  async drained(): Promise<void> {
    await this.#working;
  }

  async #work(): Promise<void> {
    while (this.#waiting.length > 0) {
      const harvests = this.#waiting.splice(0);
      await this.#commit(harvests).catch((error: unknown) => this.#shift.fail(error));
      for (const harvest of harvests) this.#waitingBytes -= bytesOf(harvest);
      this.#onCommit();
    }
    this.#working = undefined;
  }

  async #commit(harvests: Harvest[]): Promise<void> {
    const { database, queues } = this.#services;
    const deliveries = await Promise.all(bundle(harvests).map((each) => this.#store(each)));
    const releases = harvests.map(({ release }) => release);
    const urls = deliveries.reduce((total, { outcomes }) => total + outcomes.length, 0);
    const { entryIds, hasMore } = await this.#shift.commit(urls, () => releaseLeases(database, releases, deliveries));
    // Otherwise the scheduler has nothing to offer until a parser has found links.
    if (hasMore || entryIds.length === 0) queues.wake();
    if (entryIds.length === 0) return;
    // The scheduler sends again what does not arrive.
    queues
      .send(
        'parse',
        entryIds.map((id) => ({ segments: [id] })),
      )
      .catch((error: unknown) => {
        if (!(error instanceof UnavailableError)) this.#shift.fail(error);
      });
  }

  async #store({ crawlId, outcomes, captures }: Bundle): Promise<Delivery> {
    if (captures.length === 0) return { crawlId, outcomes, segment: null };
    const { bytes, spans } = packSegment(captures.map(([, capture]) => capture));
    for (const [index, [outcome]] of captures.entries()) outcome.span = spans[index];
    const key = `${crawlId}-${new Date().toISOString().slice(0, 13).replace('T', '-')}/${randomUUID()}.warc.gz`;
    const location = await this.#shift.patiently('archive', async () => {
      const archive = await this.#services.archives.writer();
      await archive.put(key, bytes);
      return archive.location;
    });
    return { crawlId, outcomes, segment: { location, key, bytes: bytes.length } };
  }
}

function bundle(harvests: Harvest[]): Bundle[] {
  const bundles: Bundle[] = [];
  for (const harvest of harvests) {
    const { crawlId, outcomes } = harvest.release;
    let open = bundles.findLast((each) => each.crawlId === crawlId);
    if (!open || open.bytes >= SEGMENT.bytes || open.outcomes.length >= SEGMENT.outcomes) {
      bundles.push((open = { crawlId, outcomes: [], captures: [], bytes: 0 }));
    }
    open.outcomes.push(...outcomes);
    open.captures.push(...harvest.captures);
    open.bytes += bytesOf(harvest);
  }
  return bundles;
}
