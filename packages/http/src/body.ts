// A server can send a byte at a time, and each chunk costs a hundred bytes or more to hold.
const MAX_LOOSE_CHUNKS = 256;

/** A response's bytes as they arrive. */
export class Body {
  size = 0;
  readonly #chunks: Buffer[] = [];
  #joined = 0;

  add(chunk: Buffer): void {
    this.size += chunk.length;
    this.#chunks.push(chunk);
    if (this.#chunks.length - this.#joined < MAX_LOOSE_CHUNKS) return;
    this.#chunks.push(Buffer.concat(this.#chunks.splice(this.#joined)));
    this.#joined++;
  }

  bytes(maxSize: number): Buffer {
    const [first] = this.#chunks;
    if (first?.length === this.size && this.size <= maxSize) return first;
    return Buffer.concat(this.#chunks, Math.min(this.size, maxSize));
  }
}
