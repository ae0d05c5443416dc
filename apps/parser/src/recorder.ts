import { LRUCache } from 'lru-cache';
import { commitEntries, SeenCache, type ParsedEntry } from '@crawlfleet/frontier';
import type { Services, WorkerRuntime } from '@crawlfleet/runtime';
import { commitSizeOf, MAX_COMMIT_SIZE } from '@crawlfleet/threads';
import { sendEntries } from './send-entries.ts';

interface Waiting {
  crawlId: number;
  entry: ParsedEntry;
  /** It may be what failed before, so it must not take others with it. */
  alone: boolean;
  resolve(isRecorded: boolean): void;
  reject(error: unknown): void;
}

/** Of different crawls at once, so that a small crawl does not wait for another's sitemaps. */
const MAX_COMMITS = 3;

/** Commits parsed entries. Those of one crawl that are ready during a commit share the next. */
export class Recorder {
  readonly #services: Services;
  readonly #runtime: WorkerRuntime;
  readonly #caches = new LRUCache<number, SeenCache>({ max: 8, memoMethod: () => new SeenCache() });
  readonly #committing = new Set<number>();
  #waiting: Waiting[] = [];

  constructor(services: Services, runtime: WorkerRuntime) {
    this.#services = services;
    this.#runtime = runtime;
  }

  /** False if the entry is no longer this parser's to record. */
  record(crawlId: number, entry: ParsedEntry, alone: boolean): Promise<boolean> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ crawlId, entry, alone, resolve, reject });
      this.#startCommits();
    });
  }

  #startCommits(): void {
    while (this.#committing.size < MAX_COMMITS) {
      const first = this.#waiting.find(({ crawlId }) => !this.#committing.has(crawlId));
      if (!first) return;
      this.#committing.add(first.crawlId);
      void this.#commit(first).then(() => this.#endTurn(first.crawlId));
    }
  }

  /** The crawl's other entries go behind those of other crawls. */
  #endTurn(served: number): void {
    this.#committing.delete(served);
    this.#waiting.sort((a, b) => Number(a.crawlId === served) - Number(b.crawlId === served));
    this.#startCommits();
  }

  async #commit(first: Waiting): Promise<void> {
    const { database, queues } = this.#services;
    const { crawlId } = first;
    const { group, urls } = this.#takeGroup(first);
    const entries = group.map(({ entry }) => entry);
    try {
      const cache = this.#caches.memo(crawlId);
      const { ids, toIndex } = await this.#runtime.commit(urls, () =>
        commitEntries(database, crawlId, entries, cache, () => queues.wake()),
      );
      for (const waiting of group) waiting.resolve(ids.includes(waiting.entry.id));
      await sendEntries(queues, toIndex);
    } catch (error) {
      for (const waiting of group) waiting.reject(error);
    }
  }

  #takeGroup(first: Waiting): { group: Waiting[]; urls: number } {
    const group: Waiting[] = [];
    const urlIds = new Set<number>();
    let work = 0;
    for (const waiting of this.#waiting) {
      const { results } = waiting.entry;
      const mayJoin = waiting.crawlId === first.crawlId && !waiting.alone && !first.alone && work < MAX_COMMIT_SIZE;
      // A reparse and a recrawl may name the same URL.
      if (waiting !== first && (!mayJoin || results.some(({ outcome }) => urlIds.has(outcome.urlId)))) continue;
      group.push(waiting);
      for (const { outcome, parsed } of results) {
        urlIds.add(outcome.urlId);
        work += parsed && parsed !== 'missing' ? commitSizeOf(parsed) : 1;
      }
    }
    this.#waiting = this.#waiting.filter((waiting) => !group.includes(waiting));
    return { group, urls: urlIds.size };
  }
}
