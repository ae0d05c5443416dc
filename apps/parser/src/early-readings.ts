import { LRUCache } from 'lru-cache';
import type { Outcome } from '@crawlfleet/model';
import { commitSizeOf, MAX_COMMIT_SIZE } from '@crawlfleet/threads';
import type { PageRead } from './read-entry.ts';

const keyOf = (crawlId: number, readWith: string, outcome: Outcome): string =>
  `${crawlId} ${readWith} ${outcome.url} ${'answer' in outcome ? outcome.answer?.fetchedAt : ''}`;

/** Pages that were read for a fetcher, kept until their entry comes. One that is dropped meanwhile is read again. */
export class EarlyReadings {
  readonly #pages = new LRUCache<string, PageRead>({
    maxSize: MAX_COMMIT_SIZE,
    sizeCalculation: ({ reading }) => (reading && 'page' in reading ? Math.ceil(commitSizeOf(reading.page)) : 1),
  });

  keep(crawlId: number, readWith: string, pages: Map<Outcome, PageRead>): void {
    for (const [outcome, page] of pages) this.#pages.set(keyOf(crawlId, readWith, outcome), page);
  }

  take(crawlId: number, readWith: string, outcomes: Outcome[]): Map<Outcome, PageRead> {
    const pages = new Map<Outcome, PageRead>();
    for (const outcome of this.#pages.size > 0 ? outcomes : []) {
      const key = keyOf(crawlId, readWith, outcome);
      const page = this.#pages.get(key);
      if (page && !outcome.rendering) pages.set(outcome, page);
      this.#pages.delete(key);
    }
    return pages;
  }
}
