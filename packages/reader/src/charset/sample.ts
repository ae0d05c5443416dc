// The part of a body that says something about its charset: the runs of text that hold bytes above 0x7F.
import { isAscii } from 'node:buffer';

export interface Sample {
  /** One run to a line, with no markup. */
  bytes: Buffer;
  highBytes: number;
}

const NEWLINE = 0x0a;
const SPACE = 0x20;
/** ASCII kept on each side of a high byte, so that its word is whole. */
const CONTEXT_BYTES = 24;
/** One lost byte garbles the rest of its run, so no run may fill a sample. */
const MAX_RUN_BYTES = 160;
const SCAN_BYTES = 512;
const BYTES_PER_HIGH_BYTE = 4;
/** No charset uses these inside a character. */
const ENDS_RUN = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(byte < SPACE || '<>"'.includes(String.fromCharCode(byte))),
);

/** Takes runs from the start of the body until it has about `wanted` high bytes. */
export function sampleOf(body: Uint8Array, wanted: number): Sample {
  const room = wanted * BYTES_PER_HIGH_BYTE;
  const bytes = Buffer.allocUnsafe(room + MAX_RUN_BYTES + 2);
  let length = 0;
  let highBytes = 0;
  let at = 0;
  while (highBytes < wanted && length < room) {
    const first = nextHighByte(body, at);
    if (first === body.length) break;
    const start = runStart(body, first, at);
    const end = runEnd(body, first, start + MAX_RUN_BYTES);
    for (at = start; at < end; at++) highBytes += (bytes[length++] = body[at]!) >> 7;
    bytes[length++] = NEWLINE;
    while (at < body.length && body[at] !== SPACE && ENDS_RUN[body[at]!] === 0) at++;
  }
  return { bytes: bytes.subarray(0, length), highBytes };
}

function nextHighByte(body: Uint8Array, from: number): number {
  for (let start = from; start < body.length; start += SCAN_BYTES) {
    const end = Math.min(start + SCAN_BYTES, body.length);
    if (start > from && isAscii(body.subarray(start, end))) continue;
    for (let at = start; at < end; at++) if (body[at]! > 0x7f) return at;
  }
  return body.length;
}

function runStart(body: Uint8Array, firstHigh: number, floor: number): number {
  const limit = Math.max(floor, firstHigh - CONTEXT_BYTES);
  let start = firstHigh;
  while (start > limit && ENDS_RUN[body[start - 1]!] === 0) start--;
  return start;
}

/** Steps over a high byte and the next byte together, so that the cut falls between double-byte characters. */
function runEnd(body: Uint8Array, firstHigh: number, limit: number): number {
  let lastHigh = firstHigh;
  let at = firstHigh;
  while (at < body.length && at < limit && at - lastHigh <= CONTEXT_BYTES && ENDS_RUN[body[at]!] === 0) {
    if (body[at]! > 0x7f) {
      // The body may have been cut inside this character.
      if (at + 1 === body.length) break;
      lastHigh = at;
      if (ENDS_RUN[body[at + 1]!] === 0) at++;
    }
    at++;
  }
  return at;
}
