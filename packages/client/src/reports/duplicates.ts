import { findDuplicates, notCompared, type Source } from '@crawlfleet/export';
import type { ReportRows } from '@crawlfleet/model';
import { factsOf } from './select.ts';
import type { Site } from './site.ts';

/** The site's duplicates in the order in which they were found. */
export async function duplicatePages(
  source: Source,
  site: Site,
): Promise<{ rows: AsyncIterable<ReportRows['duplicates'][]>; notes: string[] }> {
  const { duplicates, unread } = await findDuplicates(source, [...site.urls]);
  const ids = [...duplicates.keys()].sort((one, other) => one - other);
  async function* rows(): AsyncIterable<ReportRows['duplicates'][]> {
    for await (const pages of factsOf(source, ids)) yield pages.map(({ id, url }) => ({ url, ...duplicates.get(id)! }));
  }
  return { rows: rows(), notes: unread > 0 ? [notCompared(unread)] : [] };
}
