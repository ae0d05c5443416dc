import type { Source } from '@crawlfleet/export';
import type { ReportRows } from '@crawlfleet/model';
import { titleDigests, urlFacts } from '@crawlfleet/queries';
import { inBatches } from './select.ts';
import type { Site } from './site.ts';

/** Pages with one title come together. Titles are sorted by 96 bits of a digest, so that none is held in memory. */
export async function* duplicateTitles(source: Source, site: Site): AsyncIterable<ReportRows['duplicate-titles'][]> {
  const { database, crawl, signal } = source;
  const [ids, highs, lows]: [number[], number[], number[]] = [[], [], []];
  for await (const pages of titleDigests(database, crawl.id)) {
    signal?.throwIfAborted();
    for (const { id, digest } of pages.filter((page) => site.urls.has(page.id))) {
      ids.push(id);
      highs.push(parseInt(digest.slice(0, 12), 16));
      lows.push(parseInt(digest.slice(12, 24), 16));
    }
  }
  const by = (values: number[]) => (one: number, other: number) => (values[one] ?? 0) - (values[other] ?? 0);
  const [byId, byHigh, byLow] = [by(ids), by(highs), by(lows)];
  const byTitle = (one: number, other: number): number => byHigh(one, other) || byLow(one, other);
  const order = Uint32Array.from(ids.keys()).sort((one, other) => byTitle(one, other) || byId(one, other));

  const sharers = new Uint32Array(ids.length);
  for (let start = 0, end = 0; start < order.length; start = end) {
    while (end < order.length && byTitle(order[start] ?? 0, order[end] ?? 0) === 0) end++;
    for (const at of order.subarray(start, end)) sharers[at] = end - start;
  }

  for (const batch of inBatches(order.filter((at) => sharers[at] !== 1))) {
    signal?.throwIfAborted();
    const sharersById = new Map(batch.map((at) => [ids[at] ?? 0, sharers[at] ?? 0]));
    const pages = await urlFacts(database, crawl.id, [...sharersById.keys()]);
    yield pages.flatMap(({ id, url, title, canonical }) =>
      title === null ? [] : { url, title, pages: sharersById.get(id) ?? 0, canonical },
    );
  }
}
