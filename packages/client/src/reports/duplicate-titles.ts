import { findDuplicates, type Source } from '@crawlfleet/export';
import type { ReportRows } from '@crawlfleet/model';
import { titleDigests, urlFacts } from '@crawlfleet/queries';
import { inBatches } from './select.ts';
import type { Site } from './site.ts';

/** The ids of the pages of each shared title. Titles are sorted by 96 bits of a digest, so that none is held in memory. */
async function sharersOfTitles({ database, crawl, signal }: Source, site: Site): Promise<number[][]> {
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

  const groups: number[][] = [];
  for (let start = 0, end = 0; start < order.length; start = end) {
    while (end < order.length && byTitle(order[start] ?? 0, order[end] ?? 0) === 0) end++;
    if (end - start > 1) groups.push(Array.from(order.subarray(start, end), (at) => ids[at] ?? 0));
  }
  return groups;
}

/** Pages with one title come together. A page that has several URLs counts once, and `count` is of titles. */
export async function duplicateTitles(
  source: Source,
  site: Site,
): Promise<{ rows: AsyncIterable<ReportRows['duplicate-titles'][]>; count: number }> {
  const sharers = await sharersOfTitles(source, site);
  const candidates = sharers.flat().sort((one, other) => one - other);
  const { duplicates } = await findDuplicates(source, candidates);
  const groups = sharers.map((ids) => ids.filter((id) => !duplicates.has(id))).filter((ids) => ids.length > 1);
  const sizes = new Map(groups.flatMap((ids) => ids.map((id) => [id, ids.length])));
  async function* rows(): AsyncIterable<ReportRows['duplicate-titles'][]> {
    for (const batch of inBatches(sizes.keys())) {
      source.signal?.throwIfAborted();
      const pages = await urlFacts(source.database, source.crawl.id, batch);
      yield pages.flatMap(({ id, url, title, canonical }) =>
        title === null ? [] : { url, title, pages: sizes.get(id) ?? 0, canonical },
      );
    }
  }
  return { rows: rows(), count: groups.length };
}
