// Pages whose text is yet to be indexed wait in the backlog, in entries of their own. So they are claimed, sent again
// after a crash and waited for at the crawl's end as any other entry is.
import type { Statement } from '@crawlfleet/database';
import { insertEntries, RESEND_AFTER, type EntryAddress, type NewEntry } from './entries.ts';

export interface StoredPage {
  urlId: number;
  /** Null if its bytes were dropped. */
  segmentId: number | null;
}

export function textEntriesOf(crawlId: number, pages: StoredPage[]): NewEntry[] {
  const bySegment = new Map<number | null, { urlId: number }[]>();
  for (const { urlId, segmentId } of pages) {
    const items = bySegment.get(segmentId) ?? [];
    items.push({ urlId });
    bySegment.set(segmentId, items);
  }
  return Array.from(bySegment, ([segmentId, items]) => ({ crawlId, segmentId, type: 'text', items }));
}

/** Part of the pages' commit. It gives the entries' ids, for the parser to send. */
export function queueTexts(crawlId: number, pages: StoredPage[]): Statement<EntryAddress>[] {
  return pages.length > 0 ? [insertEntries(textEntriesOf(crawlId, pages), 0, RESEND_AFTER)] : [];
}
