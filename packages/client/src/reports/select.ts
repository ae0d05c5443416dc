import type { Source } from '@crawlfleet/export';
import { IdSet, selectUrlIds, urlFacts, type UrlFacts, type UrlSelection } from '@crawlfleet/queries';

/** With the longest URLs and chains of redirects, a batch is still some tens of megabytes. */
const URLS_AT_ONCE = 250;

export function* inBatches(ids: Iterable<number>, size = URLS_AT_ONCE): Iterable<number[]> {
  let batch: number[] = [];
  for (const id of ids) {
    if (batch.push(id) < size) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}

export async function select(source: Source, selection: UrlSelection, among?: IdSet): Promise<IdSet> {
  const selected = new IdSet();
  for await (const ids of selectUrlIds(source.database, source.crawl.id, selection)) {
    source.signal?.throwIfAborted();
    for (const id of ids) if (among?.has(id) ?? true) selected.add(id);
  }
  return selected;
}

export async function* factsOf(source: Source, ids: Iterable<number>): AsyncIterable<UrlFacts[]> {
  for (const batch of inBatches(ids)) {
    source.signal?.throwIfAborted();
    yield await urlFacts(source.database, source.crawl.id, batch);
  }
}
