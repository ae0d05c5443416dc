// Pages whose text is yet to be indexed wait in the backlog, in entries of their own. So they are claimed, sent again
// after a crash and waited for at the crawl's end as any other entry is.
import type { Outcome } from '@crawlfleet/model';
import { addEntries, insertEntries, RESEND_AFTER, type NewEntry } from '../backlog/entries.ts';
import type { Range } from '../bulk-tasks/ranges.ts';
import type { Statement } from '../database/database.ts';
import type { CrawlTransaction } from '../transaction/crawl-transaction.ts';

export interface StoredPage {
  urlId: number;
  url: string;
  /** Null if its bytes were dropped. */
  segmentId: number | null;
}

function entriesOf(crawlId: number, pages: StoredPage[]): NewEntry[] {
  const bySegment = new Map<number | null, Outcome[]>();
  for (const { urlId, url, segmentId } of pages) {
    const outcomes = bySegment.get(segmentId) ?? [];
    outcomes.push({ urlId, url, kind: 'page', state: 'index', attempts: 0, revisit: true });
    bySegment.set(segmentId, outcomes);
  }
  return Array.from(bySegment, ([segmentId, outcomes]) => ({ crawlId, segmentId, outcomes }));
}

/** Part of the pages' commit. It gives the entries' ids, for the parser to send. */
export function queueTexts(crawlId: number, pages: StoredPage[]): Statement[] {
  return pages.length > 0 ? [insertEntries(entriesOf(crawlId, pages), 0, RESEND_AFTER)] : [];
}

/** Follows a change of `--full-text`, or of what counts as content. */
export async function indexRange({ sql, crawl }: CrawlTransaction, range: Range): Promise<void> {
  const inRange = 'crawl_id = $1 AND url_id > $2 AND url_id <= $3';
  if (!crawl.settings.fullText) {
    await sql.query(`DELETE FROM text_entries WHERE ${inRange}`, range);
    return;
  }
  const pages = await sql.query<StoredPage>(
    `SELECT url_id AS "urlId", (SELECT url FROM urls WHERE crawl_id = $1 AND id = p.url_id),
       (SELECT id FROM segments WHERE id = p.segment_id) AS "segmentId"
     FROM pages p WHERE ${inRange} AND state = 'done'`,
    range,
  );
  await addEntries(sql, entriesOf(crawl.id, pages));
}
