import { transferCrawl, type CopyProgress, type Crawl } from '@crawlfleet/database';
import { setCrawlState } from '@crawlfleet/frontier';
import { UsageError, type CrawlState } from '@crawlfleet/model';
import { readCounters } from '@crawlfleet/queries';
import { changeCrawl } from './change-crawl.ts';
import { openContext, type Context } from './context.ts';
import { getCrawl } from './crawls.ts';

export interface CopyOptions {
  /** The URL of a Postgres database. */
  to: string;
  /** A `file:` or `s3:` URL for the copy's raw bytes. Without one they go into that database. */
  toArchiveUrl?: string;
  onProgress?: (progress: CopyProgress) => void;
  /** Stops the copy, which the same call then goes on with. */
  signal?: AbortSignal;
}

export interface CopyResult {
  /** The state of the copy. */
  state: CrawlState;
  storedBytes: number;
  /** Segments that this call did not find in the source's archive. */
  missingSegments: number;
}

/** Copies a crawl with its frontier and bytes. A running one is paused here, and runs there. */
export async function copyCrawl(context: Context, crawl: Crawl, options: CopyOptions): Promise<CopyResult> {
  const { to, toArchiveUrl, onProgress, signal } = options;
  // An empty URL would open a data folder.
  if (!to) throw new UsageError('bad_database_url', 'Give the URL of the Postgres database to copy to.', 'to');
  const target = await openContext({ databaseUrl: to, archiveUrl: toArchiveUrl }, { log: context.log }).catch(
    blameOption,
  );
  try {
    const archive = await target.archives.writer();
    let missingSegments = 0;
    const id = await transferCrawl(context.database, crawl, target.database, {
      onProgress,
      signal,
      pauseSource: () =>
        changeCrawl(context, crawl, async (transaction) => {
          if (transaction.crawl.state === 'running') await setCrawlState(transaction, 'paused');
        }),
      async copyBytes(segment, crawlId) {
        const bytes = await (await context.archives.at(segment.location)).get(segment.key);
        const key = await archive.newKey(crawlId);
        if (bytes) await archive.put(key, bytes);
        else missingSegments++;
        return { location: archive.location, key };
      },
    });
    const { storedBytes = 0 } = (await readCounters(target.database, id)).total;
    return { state: (await getCrawl(target, crawl.name)).state, storedBytes, missingSegments };
  } finally {
    await target.close();
  }
}

/** The fault is in the target's options, not in those of the source, which the error would name. */
function blameOption(error: unknown): never {
  if (!(error instanceof UsageError)) throw error;
  throw new UsageError(error.code, error.message, error.code === 'bad_archive_url' ? 'toArchiveUrl' : 'to');
}
