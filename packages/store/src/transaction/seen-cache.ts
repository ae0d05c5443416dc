export interface Seen {
  id: number;
  /** Never less than the stored depth, since depths only drop. */
  depth: number;
}

/** Bounds the characters of each of the two generations. */
const GENERATION_SIZE = 12_000_000;
const ENTRY_OVERHEAD = 80;

/** URLs that are known to be stored, so that most links need no lookup. Fill it only after a commit. */
export class SeenCache {
  #young = new Map<string, Seen>();
  #old = new Map<string, Seen>();
  #size = 0;

  get(url: string): Seen | undefined {
    const young = this.#young.get(url);
    if (young) return young;
    const old = this.#old.get(url);
    if (old) this.set(url, old);
    return old;
  }

  set(url: string, seen: Seen): void {
    this.#young.set(url, seen);
    this.#size += url.length + ENTRY_OVERHEAD;
    if (this.#size < GENERATION_SIZE) return;
    this.#old = this.#young;
    this.#young = new Map();
    this.#size = 0;
  }
}
