import { LRUCache } from 'lru-cache';
import type { Archive } from './archive.ts';

const MAX_BYTES = 48 << 20;
/** In a fleet another process may get the job, and then nobody here asks for the segment. */
const MAX_AGE_MS = 20_000;

/**
 * For a process that fetches and parses: a segment that it has just stored is handed to its first reader from memory.
 * What is put must not be used again, since the reader may move it to another thread.
 */
export function withHandOver(archive: Archive): Archive {
  const recent = new LRUCache<string, Uint8Array>({
    maxSize: MAX_BYTES,
    sizeCalculation: (bytes) => bytes.length,
    ttl: MAX_AGE_MS,
    ttlAutopurge: true,
  });
  return {
    ...archive,
    async put(key, bytes) {
      await archive.put(key, bytes);
      // When the cache is full, skip the new segment and evict nothing: the oldest ones are read next.
      const fits = bytes.length > 0 && recent.calculatedSize + bytes.length <= MAX_BYTES;
      if (fits) recent.set(key, bytes.length === bytes.buffer.byteLength ? bytes : new Uint8Array(bytes));
    },
    async get(key, span) {
      const bytes = span ? undefined : recent.get(key);
      if (!bytes) return archive.get(key, span);
      recent.delete(key);
      return bytes;
    },
  };
}
