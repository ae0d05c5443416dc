import type { Span } from '@crawlfleet/model';

export interface StoredObject {
  key: string;
  storedAt: Date;
}

/** A store of segments. A key is `FOLDER/NAME`, of letters, digits, dots and hyphens. */
export interface Archive {
  /** `postgres`, `data-dir`, or a `file:` or `s3:` URL without credentials. Each segment records it. */
  readonly location: string;
  /** All of the bytes are durable when this resolves, and a crash never leaves a part under the key. */
  put(key: string, bytes: Uint8Array): Promise<void>;
  /** Null when there is no such key. The result owns its ArrayBuffer, so it can move to another thread. */
  get(key: string, span?: Span): Promise<Uint8Array | null>;
  delete(keys: string[]): Promise<void>;
  list(): AsyncIterable<StoredObject>;
}
