import { changeAt, type Source } from '@crawlfleet/export';
import { CrawlfleetError, maxSizeOf, UsageError } from '@crawlfleet/model';
import { contentOf } from '@crawlfleet/reader';

/** The body of a page before or after the change that has this cursor, without its content coding. */
export async function changeBytes(source: Source, cursor: string, version: 'before' | 'after'): Promise<Uint8Array> {
  const { archives, crawl } = source;
  const change = await changeAt(source, cursor).catch((error: unknown) => {
    throw error instanceof UsageError ? new UsageError(error.code, error.message) : error;
  });
  if (!change[version]) throw new CrawlfleetError('no_bytes', 'The page was new, so it has no earlier version.');
  const record = change[`${version}Record`];
  const capture = record && (await archives.read(record));
  if (capture) return contentOf(capture, Math.max(maxSizeOf(crawl.settings, capture), capture.body.length)).bytes;
  let cause = '--keep-bytes has dropped them.';
  if (record) cause = 'The archive no longer has their segment, so something else has removed it.';
  else if (typeof change[version].spanOffset !== 'number') cause = 'The body of its answer was not kept.';
  throw new CrawlfleetError('no_bytes', `No bytes of this version are stored. ${cause}`);
}
