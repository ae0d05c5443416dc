import { constants, crc32, gunzipSync, gzipSync } from 'node:zlib';

// RFC 1952: magic, deflate, no flags, no time, no extra flags, unknown system.
const HEADER = Buffer.from([0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 255]);
const TRAILER_LENGTH = 8;
// zlib sets the extra flags to 4 at its fastest level, which tells its members from the stored ones.
const EXTRA_FLAGS_AT = 8;
// RFC 1951, section 3.2.4: a byte for "last block", the length, and the length's complement.
const BLOCK_HEADER_LENGTH = 5;
const MAX_BLOCK = 0xffff;
// Deflate cannot shrink anything further, so a greater size in a trailer is damage.
const MAX_RATIO = 1032;

/** A gzip member that holds `parts` uncompressed, as pieces to be joined. It copies nothing and needs no zlib stream. */
export function storedMember(parts: Uint8Array[]): Uint8Array[] {
  const size = parts.reduce((sum, part) => sum + part.length, 0);
  const pieces: Uint8Array[] = [HEADER];
  let written = 0;
  let checksum = 0;
  for (const part of parts) {
    for (let at = 0; at < part.length;) {
      const used = written % MAX_BLOCK;
      if (used === 0) pieces.push(blockHeader(size - written));
      const piece = part.subarray(at, at + MAX_BLOCK - used);
      pieces.push(piece);
      checksum = crc32(piece, checksum);
      at += piece.length;
      written += piece.length;
    }
  }
  const trailer = Buffer.allocUnsafe(TRAILER_LENGTH);
  trailer.writeUInt32LE(checksum, 0);
  trailer.writeUInt32LE(size % 2 ** 32, 4);
  pieces.push(trailer);
  return pieces;
}

function blockHeader(remaining: number): Buffer {
  const length = Math.min(remaining, MAX_BLOCK);
  const header = Buffer.allocUnsafe(BLOCK_HEADER_LENGTH);
  header[0] = length === remaining ? 1 : 0;
  header.writeUInt16LE(length, 1);
  header.writeUInt16LE(length ^ 0xffff, 3);
  return header;
}

export function deflatedMember(parts: Uint8Array[]): Uint8Array[] {
  return [gzipSync(Buffer.concat(parts), { level: constants.Z_BEST_SPEED })];
}

/**
 * Reads the member at the start of `bytes`, and throws if it is damaged. A deflated member is read with all after it.
 * The content of a stored member of one block is a view of `bytes`.
 */
export function readMember(bytes: Buffer): { content: Buffer; rest: Buffer } {
  if (bytes.readUInt16BE(0) !== 0x1f8b) throw new Error('no gzip header');
  if (bytes[EXTRA_FLAGS_AT] === 0) return readStoredMember(bytes);
  // One chunk that fits the whole content spares zlib from joining several.
  const size = Math.min(bytes.readUInt32LE(bytes.length - 4), bytes.length * MAX_RATIO);
  const content = gunzipSync(bytes, { chunkSize: size + constants.Z_MIN_CHUNK });
  return { content, rest: bytes.subarray(bytes.length) };
}

function readStoredMember(bytes: Buffer): { content: Buffer; rest: Buffer } {
  const blocks: Buffer[] = [];
  let at = HEADER.length;
  for (let isLast = false; !isLast;) {
    isLast = bytes[at] === 1;
    const start = at + BLOCK_HEADER_LENGTH;
    at = start + bytes.readUInt16LE(at + 1);
    blocks.push(bytes.subarray(start, at));
  }
  const content = blocks.length === 1 && blocks[0] ? blocks[0] : Buffer.concat(blocks);
  if (crc32(content) !== bytes.readUInt32LE(at)) throw new Error('wrong checksum');
  return { content, rest: bytes.subarray(at + TRAILER_LENGTH) };
}
