import { deletedError } from '@crawlfleet/database';
import type { Job, JobResult } from '@crawlfleet/frontier';
import { renderingNotes } from '@crawlfleet/model';
import { linksById, renderingById, rowsById } from '@crawlfleet/queries';
import { documentOf, type DocumentOptions, type FirecrawlDocument } from './firecrawl-document.ts';
import type { Source } from './source.ts';

export async function jobDocumentOf(
  { database, archives, crawl, signal }: Source,
  job: Job,
  { urlId, sourceUrl }: JobResult,
): Promise<FirecrawlDocument> {
  const options = job.options as DocumentOptions;
  const [stored] = urlId === null ? [] : await rowsById(database, [{ crawlId: crawl.id, urlId }]);
  if (!stored) throw deletedError(crawl);
  const [capture, links, rendering] = await Promise.all([
    stored.record && archives.read(stored.record),
    linksById(database, crawl.id, [stored.urlId]),
    renderingById(database, crawl.id, stored.urlId),
  ]);
  const page = { row: stored.row, capture, links: links.get(stored.urlId) ?? [], sourceUrl };
  return documentOf({ ...page, notes: renderingNotes(rendering) }, options, crawl.settings, signal);
}
