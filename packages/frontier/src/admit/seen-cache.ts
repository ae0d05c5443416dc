import type { LinkHint } from '@crawlfleet/model';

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

/** A key may be in any slot of one bucket. */
const WAYS = 8;
/** At 29 bytes a slot, the most is 1.6 million URLs in 46 MB. */
const BUCKETS = { first: 3 << 6, most: 3 << 16 };
/** Stands for Infinity, which errs on the safe side for a greater depth too. */
const FAR = 0xffff;

const wordsOf = (key: string): number[] => [0, 8, 16, 24].map((at) => Number.parseInt(key.slice(at, at + 8), 16));
const depthOf = (stored: number): number => (stored === FAR ? Infinity : stored);

function tableOf(buckets: number) {
  const slots = buckets * WAYS;
  return {
    buckets,
    keys: new Uint32Array(4 * slots),
    /** 0 in an empty slot. */
    ids: new Float64Array(slots),
    depths: new Uint16Array(2 * slots),
    /** Twice the hint's number, plus one for `isViaTrap`. */
    flags: new Uint8Array(slots),
  };
}

/**
 * URLs that are known to be stored, by their `urlKey`, so that most links need no lookup. Fill it only after a commit.
 * Typed arrays hold five times as many as a map would, and give the garbage collector nothing to do.
 */
export class SeenCache {
  readonly #hints: Seen['hint'][] = [];
  #table = tableOf(BUCKETS.first);
  #size = 0;
  #server: string | undefined;

  get(key: string): Seen | undefined {
    const slot = this.#slotOf(wordsOf(key));
    const { ids, depths, flags } = this.#table;
    const id = ids[slot];
    if (!id) return undefined;
    return {
      id,
      linkDepth: depthOf(depths[2 * slot]!),
      embedDepth: depthOf(depths[2 * slot + 1]!),
      isViaTrap: flags[slot]! % 2 === 1,
      hint: this.#hints[flags[slot]! >> 1] ?? null,
    };
  }

  set(key: string, { id, linkDepth, embedDepth, isViaTrap, hint }: Seen): void {
    const { buckets } = this.#table;
    if (this.#size > (buckets * WAYS) / 2 && buckets < BUCKETS.most) this.#grow();
    if (!this.#hints.includes(hint)) this.#hints.push(hint);
    const flags = 2 * this.#hints.indexOf(hint) + Number(isViaTrap);
    this.#put(wordsOf(key), id, Math.min(linkDepth, FAR), Math.min(embedDepth, FAR), flags);
  }

  /** Empties it when the server has changed, since a promoted standby or a restored backup may lack URLs that it knows. */
  useServer(server: string): void {
    if (server !== this.#server) [this.#table, this.#size] = [tableOf(BUCKETS.first), 0];
    this.#server = server;
  }

  /** The slot that holds the key, or else an empty one in its bucket, or else -1. */
  #slotOf(words: ArrayLike<number>): number {
    const { buckets, keys, ids } = this.#table;
    const first = (words[0]! % buckets) * WAYS;
    for (let slot = first; slot < first + WAYS; slot++) {
      let same = 0;
      while (same < 4 && keys[4 * slot + same] === words[same]) same++;
      if (same === 4 || ids[slot] === 0) return slot;
    }
    return -1;
  }

  #put(words: ArrayLike<number>, id: number, linkDepth: number, embedDepth: number, flags: number): void {
    const table = this.#table;
    let slot = this.#slotOf(words);
    // Keys are hashes, so the one that gives way is as good as a random one.
    if (slot < 0) slot = (words[0]! % table.buckets) * WAYS + (words[1]! % WAYS);
    if (table.ids[slot] === 0) this.#size++;
    table.keys.set(words, 4 * slot);
    table.ids[slot] = id;
    table.depths[2 * slot] = linkDepth;
    table.depths[2 * slot + 1] = embedDepth;
    table.flags[slot] = flags;
  }

  #grow(): void {
    const { buckets, keys, ids, depths, flags } = this.#table;
    [this.#table, this.#size] = [tableOf(2 * buckets), 0];
    ids.forEach((id, slot) => {
      if (id > 0)
        this.#put(keys.subarray(4 * slot, 4 * slot + 4), id, depths[2 * slot]!, depths[2 * slot + 1]!, flags[slot]!);
    });
  }
}
