import { SettingsCache } from '@crawlfleet/database';
import {
  CLAIM_MS,
  claimEntries,
  hookFactsOf,
  handBackClaims,
  renewClaims,
  splitEntry,
  type BacklogEntry,
} from '@crawlfleet/frontier';
import { CrawlfleetError, messageOf, UnavailableError, type Running } from '@crawlfleet/model';
import { parseQueueOf } from '@crawlfleet/queue';
import type { FreshPages, ReadAhead, Result } from '@crawlfleet/rules';
import { sleep, WorkerRuntime, type Services } from '@crawlfleet/runtime';
import { SPARE_CORES, ThreadPool, type LoadedPlugin, type ThreadLimits } from '@crawlfleet/threads';
import { readEarlierVersions } from './earlier-versions.ts';
import { EarlyReadings } from './early-readings.ts';
import { indexEntry } from './index-entry.ts';
import { hasBytesToRead, readEntry, readPages, readWithFor, resultsOf, type ReadContext } from './read-entry.ts';
import { Recorder } from './recorder.ts';
import { sendEntries } from './send-entries.ts';
import { takeTextThreads, type TextThreads } from './text-threads.ts';

export interface ParserOptions {
  threads?: number;
  /** Ends after so many jobs. */
  maxJobs?: number;
  /** It takes the work of crawls that have one of these, or none. */
  plugins?: LoadedPlugin[];
  limits?: Partial<ThreadLimits>;
}

/** An entry that outlives so many parsers is split into single pages, and a page that goes on doing so fails. */
const ATTEMPTS = { split: 4, fail: 8 };

class Parser {
  readonly #services: Services;
  readonly #runtime: WorkerRuntime;
  readonly #threads: ThreadPool;
  readonly #settings: SettingsCache;
  readonly #recorder: Recorder;
  readonly #early = new EarlyReadings();
  readonly #claimed = new Set<number>();
  readonly #plugins: LoadedPlugin[];
  readonly #givingUp = new AbortController();
  readonly #textThreads: TextThreads;
  #jobsLeft: number;

  constructor(services: Services, runtime: WorkerRuntime, { maxJobs = Infinity, limits, plugins = [] }: ParserOptions) {
    this.#plugins = plugins;
    this.#services = services;
    this.#runtime = runtime;
    this.#jobsLeft = maxJobs;
    this.#threads = new ThreadPool(runtime.identity.capacity, { ...limits, queuesAhead: true }).warmUp();
    this.#textThreads = takeTextThreads(runtime.identity.capacity, limits);
    runtime.givingUp.addEventListener('abort', () =>
      this.#givingUp.abort(
        new UnavailableError('parser_stopped', 'The parser stopped before it had read these pages.'),
      ),
    );
    this.#settings = new SettingsCache(services.database);
    this.#recorder = new Recorder(services, runtime);
  }

  async run(): Promise<void> {
    const { database, queues } = this.#services;
    const runtime = this.#runtime;
    const { id, capacity, plugins } = runtime.identity;
    // Enough in hand to keep the threads busy while a commit waits.
    const consumers = [null, ...plugins].map((plugin) =>
      queues.consume(parseQueueOf(plugin), 2 * capacity + 6, ({ entries }) => this.#take(entries)),
    );
    const renew = async (): Promise<void> => {
      if (this.#claimed.size > 0) await renewClaims(database, id, [...this.#claimed]);
    };
    await runtime.repeat('claims', renew, () => sleep(CLAIM_MS / 3, runtime.stopping));
    await Promise.all(consumers.map((consumer) => consumer.stop()));
    await Promise.all([this.#threads.close(), this.#textThreads.texts.close(), this.#textThreads.entries.close()]);
    await handBackClaims(database, id);
  }

  async readAhead({ crawlId, settings, outcomes, hookFacts, segment }: FreshPages): Promise<Result[] | null> {
    const plugin = this.#plugins.find(({ id }) => id === settings.plugin) ?? null;
    if ((plugin?.id ?? null) !== settings.plugin || this.#runtime.stopping.aborted) return null;
    const { signal } = this.#givingUp;
    const context = {
      settings,
      plugin,
      hookFacts,
      threads: this.#threads,
      signal,
      loadSegment: async () => new Uint8Array(segment),
    };
    const unread = outcomes.filter(hasBytesToRead);
    // The entry will meet the same error, and report it.
    const read = await readPages(crawlId, unread, context).catch(() => null);
    if (!read) return null;
    this.#early.keep(crawlId, readWithFor(context), read);
    return read.size < unread.length ? null : resultsOf({ id: 0, segment: null, items: outcomes }, read).results;
  }

  async #take(entryIds: string[]): Promise<void> {
    const { database, queues, log } = this.#services;
    const runtime = this.#runtime;
    let entries: BacklogEntry[] = [];
    const unfinished: { id: string; plugin: string | null }[] = [];
    if (runtime.stopping.aborted) return;
    try {
      entries = await runtime.retryWhileUnavailable('claim', () => claimEntries(database, runtime.identity, entryIds));
      if (entries.length > 0 && --this.#jobsLeft <= 0) runtime.stop();
      for (const { id } of entries) this.#claimed.add(id);
      for (const entry of entries) {
        if (!(await this.#parse(entry))) continue;
        await runtime.retryWhileUnavailable('claim', () => handBackClaims(database, runtime.identity.id, entry.id));
        unfinished.push({ id: String(entry.id), plugin: entry.plugin });
      }
    } catch (error) {
      // Our own errors are about this worker. Any other may be the entry's fault: its claim runs out, and that counts.
      if (error instanceof CrawlfleetError) runtime.fail(error);
      else
        log.error(
          { entries: entryIds, err: messageOf(error) },
          'Pages could not be recorded, and will be tried again.',
        );
    } finally {
      for (const { id } of entries) this.#claimed.delete(id);
    }
    // The rest of a large entry goes to the back of the queue, so that other crawls get their turn.
    await sendEntries(queues, unfinished);
  }

  /** True if only a part was recorded, and the entry still holds the rest. */
  async #parse(entry: BacklogEntry): Promise<boolean> {
    const { database, archives, meter } = this.#services;
    const runtime = this.#runtime;
    const { crawlId, attempts, segment } = entry;
    if (attempts >= ATTEMPTS.split && entry.items.length > 1) {
      await runtime.retryWhileUnavailable('claim', () => splitEntry(database, runtime.identity.id, entry));
      return false;
    }
    if (attempts >= ATTEMPTS.fail && entry.type === 'pages') {
      const message = `Reading this page stopped the parser (${attempts - 1} attempts came to nothing).`;
      const problem = { code: 'parser_crashed', message };
      await this.#recorder.record(
        crawlId,
        resultsOf(entry, new Map(entry.items.map((each) => [each, { reading: { problem }, traps: [], seconds: 0 }]))),
        true,
      );
      return false;
    }
    const settings = await runtime.retryWhileUnavailable('claim', () =>
      this.#settings.of(crawlId, entry.settingsVersion),
    );
    if (!settings) return false;
    const load = async (): Promise<Uint8Array | null> =>
      segment && (await archives.at(segment.location)).get(segment.key);
    const loadSegment = (): Promise<Uint8Array | null> => runtime.retryWhileUnavailable('archive', load);
    const { signal } = this.#givingUp;
    if (entry.type === 'text') {
      // A text that goes on ending parsers is left out, and its page is indexed by title and URL.
      const reading = {
        settings,
        threads: this.#textThreads,
        signal,
        loadSegment: attempts < ATTEMPTS.fail ? loadSegment : async () => null,
      };
      return !(await indexEntry(entry, reading, this.#services, runtime));
    }
    const plugin = this.#plugins.find(({ id }) => id === entry.plugin) ?? null;
    const context: ReadContext = {
      settings,
      plugin,
      hookFacts: plugin ? await runtime.retryWhileUnavailable('claim', () => hookFactsOf(database, entry)) : new Map(),
      threads: this.#threads,
      signal,
      loadSegment,
    };
    const parsed = await readEntry(entry, context, this.#early.take(crawlId, readWithFor(context), entry.items));
    await readEarlierVersions(entry, parsed, context, this.#services, runtime);
    meter.parsed(parsed.results.length, parsed.seconds);
    runtime.worked(parsed.seconds);
    const isRecorded = await this.#recorder.record(crawlId, parsed, attempts > 1);
    return isRecorded && parsed.rest.length > 0;
  }
}

export async function startParser(
  services: Services,
  options: ParserOptions = {},
): Promise<Running & { readAhead: ReadAhead }> {
  const threads = options.threads ?? SPARE_CORES;
  const plugins = [...new Set(options.plugins?.map(({ id }) => id))];
  const runtime = new WorkerRuntime(services.database, services.log, 'parser', threads, { plugins });
  let parser: Parser | undefined;
  const running = await runtime.run(() => (parser = new Parser(services, runtime, options)).run());
  return { ...running, readAhead: async (pages) => parser?.readAhead(pages) ?? null };
}
