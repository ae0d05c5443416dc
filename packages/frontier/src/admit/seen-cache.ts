import type { LinkHint } from '@crawlfleet/model';
import { LRUCache } from 'lru-cache';

export interface Seen {
  id: number;
  /** As a link, and as a page's embed: never less than is stored, since depths only drop. Infinity if it is not one. */
  linkDepth: number;
  embedDepth: number;
  /** Only near-identical pages were known to link to it. */
  isViaTrap: boolean;
  /** The stored hint may have been outweighed since. */
  hint: LinkHint | null;
}

/** Bounded by size and not by count, since a URL may have 8 KiB. */
const MAX_BYTES = 24_000_000;
const ENTRY_OVERHEAD_BYTES = 120;

/** URLs that are known to be stored, so that most links need no lookup. Fill it only after a commit. */
export class SeenCache extends LRUCache<string, Seen> {
  #server: string | undefined;

  constructor() {
    super({ maxSize: MAX_BYTES, sizeCalculation: (_seen, url) => url.length + ENTRY_OVERHEAD_BYTES });
  }

  /** Empties it when the server has changed, since a promoted standby or a restored backup may lack URLs that it knows. */
  useServer(server: string): void {
    if (server !== this.#server) this.clear();
    this.#server = server;
  }
}
