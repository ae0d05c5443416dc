// A server without validators sends every page again in each recrawl. What the archive has already is not stored twice.
import pLimit from 'p-limit';
import { renewSegment } from '@crawlfleet/frontier';
import {
  CrawlfleetError,
  MAX_SITEMAP_BYTES,
  maxSizeOf,
  type Capture,
  type Fetched,
  type Settings,
} from '@crawlfleet/model';
import { decodeContent, digestOf } from '@crawlfleet/reader';
import { canStandFor, type StoredResponse } from '@crawlfleet/rules';
import type { Services } from '@crawlfleet/runtime';
import type { BatchResult } from './batch.ts';
import type { Lease } from './lease.ts';

const READS_AT_ONCE = 8;

/** Makes each response that repeats its stored one `unmodified`, as a 304 is. In any doubt the new bytes are kept. */
export async function dropRepeats(
  result: BatchResult,
  lease: Lease,
  { archives, database, log }: Pick<Services, 'archives' | 'database' | 'log'>,
): Promise<BatchResult> {
  const revisits = new Map(lease.batch.urls.filter(({ stored }) => stored).map((url) => [url.id, url]));
  if (revisits.size === 0) return result;
  const renewals = new Map<number, Promise<boolean>>();
  const renew = (id: number): Promise<boolean> =>
    renewals.get(id) ?? renewals.set(id, renewSegment(database, id)).get(id)!;

  await pLimit(READS_AT_ONCE).map(result.captures, async ([outcome, capture]) => {
    const { kind, stored } = revisits.get(outcome.urlId) ?? {};
    if (!stored || outcome.state !== 'done' || outcome.kind !== kind || !lease.covers(0)) return;
    try {
      if (!(await isRepeat(outcome, capture, stored, lease.settings, archives))) return;
      if (!(await renew(stored.segmentId))) return;
      Object.assign(outcome, { state: 'unmodified', repeats: stored.digest });
      result.captures.delete(outcome);
    } catch (error) {
      if (!(error instanceof CrawlfleetError)) throw error;
      log.debug({ key: stored.key, err: error.message }, 'A response could not be compared, so it is stored.');
    }
  });
  return result;
}

async function isRepeat(
  { kind }: Pick<Fetched, 'kind'>,
  fresh: Capture,
  stored: StoredResponse,
  settings: Settings,
  archives: Services['archives'],
): Promise<boolean> {
  const maxSize = kind === 'sitemap' ? MAX_SITEMAP_BYTES : maxSizeOf(settings, fresh);
  const content = decodeContent(fresh.body, fresh.headers, maxSize);
  const isCut = fresh.truncated || content.truncated;
  if (isCut !== stored.truncated || digestOf(content.bytes) !== stored.digest) return false;
  // An earlier archive may be given up, and inherited segments may be deleted by the database that wrote them.
  const archive = await archives.writer();
  if (stored.location !== archive.location || (await archive.owned([stored.key])).length === 0) return false;
  // Reading it gives its headers, and proves that it is neither lost nor damaged.
  const earlier = await archives.read(stored);
  if (!earlier || !canStandFor(earlier, fresh, settings)) return false;
  // The digest says nothing of what lies past the cut.
  return !isCut || Buffer.compare(earlier.body, fresh.body) === 0;
}
