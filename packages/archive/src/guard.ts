import { CrawlfleetError, messageOf, UnavailableError } from '@crawlfleet/model';
import type { SegmentStore } from './archive.ts';
import type { ObjectStore } from './object-store.ts';

const KEY = /^(?!\.)[a-z\d.-]+\/(?!\.)[a-z\d.-]+$/i;

/** Wraps a store as a SegmentStore: it validates keys, lists only segments, and gives all failures one form. */
export function guard(location: string, store: ObjectStore): SegmentStore {
  const fail = (cause: unknown): never => {
    throw archiveFailure(location, cause);
  };
  return {
    location,
    put: async (key, bytes) => store.put(checked(key), bytes).catch(fail),
    get: async (key, span) => store.get(checked(key), span).catch(fail),
    delete: async (keys) => store.delete(keys.map(checked)).catch(fail),
    async *list() {
      try {
        for await (const object of store.list()) if (KEY.test(object.key)) yield object;
      } catch (cause) {
        fail(cause);
      }
    },
  };
}

export function archiveFailure(location: string, cause: unknown): CrawlfleetError {
  if (cause instanceof CrawlfleetError) return cause;
  const reason = messageOf(cause).replace(/\.$/, '');
  return new UnavailableError('archive_unavailable', `Cannot use the archive (${location}): ${reason}.`, { cause });
}

function checked(key: string): string {
  if (KEY.test(key)) return key;
  throw new CrawlfleetError('bad_segment_key', `${JSON.stringify(key)} is not the key of a segment.`);
}
