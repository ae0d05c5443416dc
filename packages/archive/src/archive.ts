import type { Span } from '@crawlfleet/model';

export interface StoredObject {
  key: string;
  storedAt: Date;
}

/** A store of segments. A key is `FOLDER/NAME`, of letters, digits, dots and hyphens. */
export interface SegmentStore {
  /** `postgres`, `data-dir`, or a `file:` or `s3:` URL without credentials. Each segment records it. */
  readonly location: string;
  /** All of the bytes are durable when this resolves, and a crash never leaves a part under the key. */
  put(key: string, bytes: Uint8Array): Promise<void>;
  /** Null when there is no such key. The result owns its ArrayBuffer, so it can move to another thread. */
  get(key: string, span?: Span): Promise<Uint8Array | null>;
  delete(keys: string[]): Promise<void>;
  list(): AsyncIterable<StoredObject>;
}

/** Which segments this database may delete. Its copies may use the same storage. */
export interface Ownership {
  newKey(crawlId: number): Promise<string>;
  /** Of keys that the database has recorded, those that it wrote itself. */
  owned(keys: string[]): Promise<string[]>;
  /** Of keys that it has not recorded, those that no other database can have recorded either. */
  sweepable(keys: string[]): Promise<string[]>;
}

export interface Archive extends SegmentStore, Ownership {}
