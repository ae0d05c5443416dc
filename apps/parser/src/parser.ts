import { availableParallelism } from 'node:os';
import { builtFile } from '@crawlfleet/core/build';
import { CrawlfleetError, messageOf } from '@crawlfleet/core/errors';
import { pause } from '@crawlfleet/core/patience';
import type { Running } from '@crawlfleet/core/workers';
import {
  CLAIM_MS,
  claimEntries,
  handBackClaims,
  renewClaims,
  splitEntry,
  type BacklogEntry,
} from '@crawlfleet/store/backlog/entries';
import { SettingsCache } from '@crawlfleet/store/settings-cache';
import type { Services } from '@crawlfleet/telemetry/services';
import { Shift } from '@crawlfleet/telemetry/shift';
import { crashProblem, readEntry, resultsOf } from './read-entry.ts';
import { Recorder } from './recorder.ts';
import { Threads, type ThreadLimits } from './threads.ts';

export interface ParserOptions {
  threads?: number;
  /** Ends after so many jobs. */
  maxJobs?: number;
  limits?: Partial<ThreadLimits>;
}

/** An entry that outlives so many parsers is split into single pages, and a page that goes on doing so fails. */
const ATTEMPTS = { split: 4, fail: 8 };

class Parser {
  readonly #services: Services;
  readonly #shift: Shift;
  readonly #threads: Threads;
  readonly #settings: SettingsCache;
  readonly #recorder: Recorder;
  readonly #claimed = new Set<number>();
  #jobsLeft: number;

  constructor(services: Services, shift: Shift, { maxJobs = Infinity, limits }: ParserOptions) {
    this.#services = services;
    this.#shift = shift;
    this.#jobsLeft = maxJobs;
    const usual = { script: builtFile('parser-thread.js'), timeoutMs: 60_000, heapMb: 1536 };
    this.#threads = new Threads(shift.identity.capacity, { ...usual, ...limits });
    this.#settings = new SettingsCache(services.database);
    this.#recorder = new Recorder(services, shift);
  }

  async run(): Promise<void> {
    const { database, queues } = this.#services;
    const shift = this.#shift;
    const { id, capacity } = shift.identity;
    // Enough in hand to keep the threads busy while a commit waits.
    const consumer = queues.consume('parse', 2 * capacity + 6, ({ segments }) => this.#take(segments));
    const renew = async (): Promise<void> => {
      if (this.#claimed.size > 0) await renewClaims(database, id, [...this.#claimed]);
    };
    await shift.repeat('claims', renew, () => pause(CLAIM_MS / 3, shift.stopping));
    await consumer.stop();
    await this.#threads.close();
    await handBackClaims(database, id);
  }

  async #take(entryIds: string[]): Promise<void> {
    const { database, log } = this.#services;
    const shift = this.#shift;
    let entries: BacklogEntry[] = [];
    if (shift.stopping.aborted) return;
    try {
      entries = await shift.patiently('claim', () => claimEntries(database, shift.identity.id, entryIds));
      if (entries.length > 0 && --this.#jobsLeft <= 0) shift.stop();
      for (const { id } of entries) this.#claimed.add(id);
      for (const entry of entries) await this.#parse(entry);
    } catch (error) {
      // Our own errors are about this worker. Any other may be the entry's fault: its claim runs out, and that counts.
      if (error instanceof CrawlfleetError) shift.fail(error);
      else
        log.error(
          { entries: entryIds, err: messageOf(error) },
          'Pages could not be recorded, and will be tried again.',
        );
    } finally {
      for (const { id } of entries) this.#claimed.delete(id);
    }
  }

  async #parse(entry: BacklogEntry): Promise<void> {
    const { database, archives, meter } = this.#services;
    const shift = this.#shift;
    const { crawlId, attempts, outcomes, segment } = entry;
    if (attempts >= ATTEMPTS.split && outcomes.length > 1) {
      return shift.patiently('claim', () => splitEntry(database, shift.identity.id, entry));
    }
    if (attempts >= ATTEMPTS.fail) {
      const problem = crashProblem(`${attempts - 1} attempts came to nothing`);
      return this.#recorder.record(
        crawlId,
        resultsOf(entry, new Map(outcomes.map((each) => [each, { problem }]))),
        true,
      );
    }
    const settings = await shift.patiently('claim', () => this.#settings.of(crawlId, entry.settingsVersion));
    if (!settings) return;
    const load = async (): Promise<Uint8Array | null> =>
      segment && (await archives.at(segment.location)).get(segment.key);
    const parsed = await readEntry(entry, settings, this.#threads, () => shift.patiently('archive', load));
    meter.parsed(outcomes.length, parsed.seconds);
    shift.worked(parsed.seconds);
    await this.#recorder.record(crawlId, parsed, attempts > 1);
  }
}

export function startParser(services: Services, options: ParserOptions = {}): Promise<Running> {
  const threads = options.threads ?? Math.min(Math.max(availableParallelism() - 1, 1), 8);
  const shift = new Shift(services.database, services.log, 'parser', threads);
  return shift.run(() => new Parser(services, shift, options).run());
}
