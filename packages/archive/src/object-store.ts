import type { SegmentStore } from './archive.ts';

/** What a kind of storage provides. Keys are trusted, errors are raw, and `list` may show other things than segments. */
export type ObjectStore = Omit<SegmentStore, 'location'>;

/** A folder or a bucket, which other databases and the user's own files may share. */
export interface SharedSpace {
  /** An expiry rule may empty it. An empty folder is more likely a volume that is not mounted. */
  readonly expires?: boolean;
  /** The part of the space under one name. */
  part(name: string): ObjectStore;
  create(name: string): Promise<void>;
  /** Removes a part that holds nothing. */
  remove(name: string): Promise<void>;
  close(): void;
}

/** Small Buffers share a pool, which must not be moved to another thread. */
export function owned(bytes: Uint8Array): Uint8Array {
  return bytes.byteLength === bytes.buffer.byteLength ? bytes : new Uint8Array(bytes);
}
