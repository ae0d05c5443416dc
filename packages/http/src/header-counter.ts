// RFC 9113 §4.1, §6.2 and §6.10
const FRAME_HEAD_SIZE = 9;
const HEADERS = 0x1;
const CONTINUATION = 0x9;
const END_HEADERS = 0x4;
const PADDED = 0x8;
const PRIORITY = 0x20;
const PRIORITY_SIZE = 5;
const EMPTY: Buffer = Buffer.alloc(0);

/**
 * Counts the headers in an HTTP/2 server's bytes. Node drops a header whose value begins or ends with a space, such
 * as `Set-Cookie: a=1; `, and says nothing. Only a count shows the loss. Malformed frames are left for Node to refuse.
 */
export class HeaderCounter {
  /** One for each block of headers, oldest first. */
  readonly counts: number[] = [];
  /** The start of a frame that is needed whole. */
  #held = EMPTY;
  #toSkip = 0;
  #fragments: Buffer[] = [];

  add(chunk: Buffer): void {
    const bytes = this.#held.length > 0 ? Buffer.concat([this.#held, chunk]) : chunk;
    let at = this.#toSkip;
    while (at + FRAME_HEAD_SIZE <= bytes.length) {
      const end = at + FRAME_HEAD_SIZE + bytes.readUIntBE(at, 3);
      const type = bytes.readUInt8(at + 3);
      if (type === HEADERS || type === CONTINUATION) {
        if (end > bytes.length) break;
        this.#addFrame(type, bytes.readUInt8(at + 4), bytes.subarray(at + FRAME_HEAD_SIZE, end));
      }
      at = end;
    }
    this.#toSkip = Math.max(at - bytes.length, 0);
    this.#held = at < bytes.length ? bytes.subarray(at) : EMPTY;
  }

  #addFrame(type: number, flags: number, payload: Buffer): void {
    const isPadded = type === HEADERS && (flags & PADDED) !== 0;
    const start = Number(isPadded) + (type === HEADERS && flags & PRIORITY ? PRIORITY_SIZE : 0);
    this.#fragments.push(payload.subarray(start, payload.length - (isPadded ? (payload[0] ?? 0) : 0)));
    if (flags & END_HEADERS) this.counts.push(countOf(Buffer.concat(this.#fragments.splice(0))));
  }
}

/** Steps over the representations of RFC 7541 §6, which needs neither its tables nor its Huffman code. */
function countOf(block: Buffer): number {
  let at = 0;
  const integer = (prefixMask: number): number => {
    let value = (block[at++] ?? 0) & prefixMask;
    for (let scale = 1, goesOn = value === prefixMask; goesOn; scale *= 128) {
      const byte = block[at++] ?? 0;
      value += (byte & 0x7f) * scale;
      goesOn = byte >= 0x80;
    }
    return value;
  };
  const skipString = (): void => {
    const length = integer(0x7f);
    at += length;
  };
  let count = 0;
  while (at < block.length) {
    const first = block[at] ?? 0;
    const isTableSize = (first & 0xe0) === 0x20;
    if (isTableSize) integer(0x1f);
    else if (first & 0x80) integer(0x7f);
    else {
      if (integer(first & 0x40 ? 0x3f : 0x0f) === 0) skipString();
      skipString();
    }
    if (!isTableSize) count++;
  }
  return count;
}
