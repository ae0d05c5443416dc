// Zstandard (RFC 8878), which Node 20's zlib lacks. fzstd trusts its input, so its memory and time are bounded here.
import vm from 'node:vm';
import { Decompress } from 'fzstd';
import type { Unpacked } from './content-coding-formats.ts';
import { asBuffer } from './markup/markup.ts';

const MAGIC = Buffer.of(0x28, 0xb5, 0x2f, 0xfd);
/** RFC 9659: the most that HTTP allows. */
const MAX_WINDOW = 8 * 2 ** 20;
const MAX_TIME_MS = 20_000;

let context: vm.Context | undefined;

export const isZstd = (bytes: Uint8Array): boolean => MAGIC.equals(bytes.subarray(0, MAGIC.length));

/** Reads as far as it goes. The output may run past `maxSize` by one block. */
export function unzstd(packed: Uint8Array, maxSize: number): Unpacked {
  const usable = beforeLargeWindow(asBuffer(packed));
  const blocks: Uint8Array[] = [];
  let size = 0;
  const decoder = new Decompress((block) => {
    if (block.length > 0) blocks.push(block);
    size += block.length;
    if (size > maxSize) throw new RangeError('The content is over the size limit.');
  });
  // A few crafted bytes can keep fzstd busy for minutes, and `vm` is the one way to interrupt synchronous code.
  const timeout = Math.min(1000 + Math.ceil(maxSize / 1000), MAX_TIME_MS);
  context ??= vm.createContext();
  context['work'] = () => decoder.push(usable, true);
  try {
    vm.runInContext('work()', context, { timeout });
    return { bytes: Buffer.concat(blocks), whole: usable.length === packed.length };
  } catch {
    return { bytes: Buffer.concat(blocks), whole: false };
  } finally {
    context['work'] = null;
  }
}

/** fzstd allocates whatever window a frame asks for, up to 2 GB. */
function beforeLargeWindow(packed: Buffer): Buffer {
  for (let at = packed.indexOf(MAGIC); at >= 0; at = packed.indexOf(MAGIC, at + MAGIC.length)) {
    if (windowSize(packed.subarray(at + MAGIC.length)) > MAX_WINDOW) return packed.subarray(0, at);
  }
  return packed;
}

/** RFC 8878, section 3.1.1.1. A frame of a single segment has its content's size for a window. */
function windowSize(header: Uint8Array): number {
  const [flags = 0, descriptor = 0] = header;
  if ((flags & 0x20) === 0) return 2 ** (10 + (descriptor >> 3)) * (1 + (descriptor & 7) / 8);
  const start = 1 + ((1 << (flags & 3)) >> 1);
  return header.subarray(start, start + (1 << (flags >> 6))).reduceRight((size, byte) => size * 256 + byte, 0);
}
