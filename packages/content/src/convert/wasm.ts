import { readFileSync } from 'node:fs';
import { MAX_MEMORY_MB } from './conversion.ts';

const HEADER_BYTES = 8;
const MEMORY_SECTION = 5;
const PAGES_IN_MB = 16;

/** A number in five bytes of LEB128, which allows padding. */
const encode = (value: number): number[] =>
  [0, 1, 2, 3, 4].map((index) => ((value >>> (7 * index)) & 0x7f) | (index < 4 ? 0x80 : 0));

/**
 * A module whose memory cannot grow past the limit. The engine enforces the maximum that a module declares (WebAssembly
 * 2.0, section 5.5.8), and Node has no way to set one for a single thread. So the declaration is replaced.
 */
export function withMemoryLimit(url: string): Uint8Array<ArrayBuffer> {
  const bytes = readFileSync(new URL(url));
  let at = HEADER_BYTES;
  const readNumber = (): number => {
    for (let [value, shift] = [0, 0]; ; shift += 7) {
      const byte = bytes.readUInt8(at++);
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
  };
  for (;;) {
    const [start, id, size] = [at, readNumber(), readNumber()];
    const end = at + size;
    if (id === MEMORY_SECTION) {
      const [, , initialPages] = [readNumber(), readNumber(), readNumber()];
      const [count, hasMaximum] = [1, 1];
      const memories = [count, hasMaximum, ...encode(initialPages), ...encode(MAX_MEMORY_MB * PAGES_IN_MB)];
      const section = Buffer.from([id, memories.length, ...memories]);
      return Buffer.concat([bytes.subarray(0, start), section, bytes.subarray(end)]);
    }
    at = end;
  }
}
