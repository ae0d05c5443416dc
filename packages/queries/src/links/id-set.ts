/** A set of one crawl's URL ids, at a bit for each id up to the highest. A `Set` takes 300 times that, and ends at 2^24. */
export class IdSet {
  #bits = new Uint8Array(1024);
  #size = 0;
  /** No byte before this one has a bit set. */
  #first = 0;

  get size(): number {
    return this.#size;
  }

  has(id: number): boolean {
    return ((this.#bits[Math.floor(id / 8)] ?? 0) & (1 << (id % 8))) !== 0;
  }

  /** In ascending order. */
  *[Symbol.iterator](): Iterator<number> {
    for (let id = 0; id < 8 * this.#bits.length; id++) if (this.has(id)) yield id;
  }

  add(id: number): void {
    if (this.has(id)) return;
    const at = Math.floor(id / 8);
    if (at >= this.#bits.length) {
      const bits = new Uint8Array(2 * at);
      bits.set(this.#bits);
      this.#bits = bits;
    }
    this.#bits[at] = (this.#bits[at] ?? 0) | (1 << (id % 8));
    this.#size++;
    this.#first = Math.min(this.#first, at);
  }

  /** Removes the lowest ids, and gives them in ascending order. */
  takeLowest(limit: number): number[] {
    const taken: number[] = [];
    while (taken.length < limit && this.#size > 0) {
      while (this.#bits[this.#first] === 0) this.#first++;
      const byte = this.#bits[this.#first] ?? 0;
      const lowest = byte & -byte;
      taken.push(8 * this.#first + 31 - Math.clz32(lowest));
      this.#bits[this.#first] = byte ^ lowest;
      this.#size--;
    }
    return taken;
  }
}
