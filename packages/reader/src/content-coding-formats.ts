// gzip, deflate and brotli, read as far as they go. The output may run past `maxSize` by a bounded amount.
import zlib from 'node:zlib';
import { codeOf } from '@crawlfleet/model';

export interface Unpacked {
  bytes: Uint8Array;
  /** The stream was read to its end. */
  whole: boolean;
}

interface Format {
  unpack: (packed: Uint8Array, options: zlib.ZlibOptions) => Buffer;
  /** The flush mode under which a stream may stop short. */
  partialFlush: number;
  /** More than one further byte of input can add to the output. */
  largestStep: number;
}

const DEFLATE: Format = {
  unpack: zlib.inflateRawSync,
  partialFlush: zlib.constants.Z_SYNC_FLUSH,
  largestStep: 2 ** 16,
};
const BROTLI: Format = {
  unpack: zlib.brotliDecompressSync,
  partialFlush: zlib.constants.BROTLI_OPERATION_FLUSH,
  largestStep: 2 ** 25,
};

const MAX_MEMBERS = 10_000;
const LARGEST_CHUNK = 2 ** 20;
const GZIP_HEADER_BYTES = 10;
const GZIP_TRAILER_BYTES = 8;
const GZIP_FLAGS = { headerCrc: 2, extra: 4, name: 8, comment: 16 };

export function isGzip(bytes: Uint8Array): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b;
}

/** RFC 1950, section 2.2: method 8, no preset dictionary, and a header that divides by 31. */
export function isZlib([method = 0, flags = 0]: Uint8Array): boolean {
  return (method & 0x8f) === 8 && (flags & 0x20) === 0 && (method * 256 + flags) % 31 === 0;
}

/** Ignores checksums, and whatever follows the last member. */
export function gunzip(packed: Uint8Array, maxSize: number): Unpacked {
  const members: Uint8Array[] = [];
  let rest = packed;
  let size = 0;
  while (isGzip(rest) && members.length < MAX_MEMBERS) {
    const isFirst = members.length === 0;
    const chunkSize = isFirst ? chunkSizeFor(packed) : undefined;
    rest = rest.subarray(gzipHeaderLength(rest));
    const { bytes, whole, read } = unpackStream(DEFLATE, rest, maxSize - size, chunkSize);
    // Copied, so that many tiny members do not each hold on to a whole chunk.
    members.push(isFirst ? bytes : Buffer.from(bytes));
    size += bytes.length;
    if (!whole || size > maxSize) return { bytes: joined(members), whole: false };
    rest = rest.subarray(read + GZIP_TRAILER_BYTES);
  }
  if (!isGzip(rest)) return { bytes: joined(members), whole: true };
  return gunzipSound(packed, maxSize) ?? { bytes: joined(members), whole: false };
}

/** zlib reads any number of members in one quick call, but only if nothing is wrong with them. */
function gunzipSound(packed: Uint8Array, maxSize: number): Unpacked | null {
  try {
    return { bytes: zlib.gunzipSync(packed, { maxOutputLength: maxSize }), whole: true };
  } catch {
    return null;
  }
}

const joined = (members: Uint8Array[]): Uint8Array => (members.length === 1 ? members[0]! : Buffer.concat(members));

export function inflate(packed: Uint8Array, maxSize: number): Unpacked {
  return unpackStream(DEFLATE, packed, maxSize);
}

export function unbrotli(packed: Uint8Array, maxSize: number): Unpacked {
  return unpackStream(BROTLI, packed, maxSize);
}

/** The trailer states the size. A chunk one byte larger takes the whole output with no copy and no second chunk. */
function chunkSizeFor(packed: Uint8Array): number {
  const stated = packed.subarray(-4).reduceRight((size, byte) => 256 * size + byte, 0);
  return Math.min(Math.max(stated + 1, packed.length, zlib.constants.Z_MIN_CHUNK), LARGEST_CHUNK);
}

/** RFC 1952, section 2.3. */
function gzipHeaderLength(member: Uint8Array): number {
  const flags = member[3] ?? 0;
  let length = GZIP_HEADER_BYTES;
  if (flags & GZIP_FLAGS.extra) length += 2 + (member[length] ?? 0) + 256 * (member[length + 1] ?? 0);
  if (flags & GZIP_FLAGS.name) length = member.indexOf(0, length) + 1 || member.length;
  if (flags & GZIP_FLAGS.comment) length = member.indexOf(0, length) + 1 || member.length;
  return flags & GZIP_FLAGS.headerCrc ? length + 2 : length;
}

function unpackStream(
  format: Format,
  packed: Uint8Array,
  maxSize: number,
  chunkSize?: number,
): Unpacked & { read: number } {
  try {
    // Node's types do not know that `info` changes the result.
    const result: unknown = format.unpack(packed, { info: true, chunkSize, maxOutputLength: maxSize + 1 });
    const { buffer, engine } = result as { buffer: Buffer; engine: zlib.Zlib };
    return { bytes: buffer, whole: true, read: engine.bytesWritten };
  } catch (error) {
    const endsEarly = codeOf(error) === 'Z_BUF_ERROR';
    const bytes = (endsEarly && unpackStart(format, packed, maxSize)) || salvage(format, packed, maxSize);
    return { bytes, whole: false, read: packed.length };
  }
}

/**
 * zlib's synchronous calls drop their output on any error, a full buffer included. So search for the longest start of
 * the input that unpacks. It grows by doubling, which finds a bomb's first `maxSize` bytes without unpacking the rest.
 */
function salvage(format: Format, packed: Uint8Array, maxSize: number): Uint8Array {
  let best: Uint8Array = new Uint8Array();
  let sound = 0;
  let failing = packed.length + 1;
  while (failing - sound > 1 && best.length <= maxSize) {
    const length = Math.min(2 * sound + 16, Math.floor((sound + failing) / 2));
    const bytes = unpackStart(format, packed.subarray(0, length), maxSize);
    if (bytes) [best, sound] = [bytes, length];
    else failing = length;
  }
  return best;
}

function unpackStart(format: Format, start: Uint8Array, maxSize: number): Uint8Array | null {
  try {
    return format.unpack(start, {
      finishFlush: format.partialFlush,
      maxOutputLength: 2 * maxSize + format.largestStep,
    });
  } catch {
    return null;
  }
}
