// Charsets that a few bytes identify: byte order marks, UTF-16's zero bytes and ISO-2022-JP's escapes.

/** UTF-32LE's mark begins with UTF-16LE's, so it is tried first. */
const BOMS: [charset: string, mark: number[]][] = [
  ['UTF-8', [0xef, 0xbb, 0xbf]],
  ['UTF-32LE', [0xff, 0xfe, 0, 0]],
  ['UTF-32BE', [0, 0, 0xfe, 0xff]],
  ['UTF-16LE', [0xff, 0xfe]],
  ['UTF-16BE', [0xfe, 0xff]],
];

const ESCAPE = 0x1b;
const UTF_16_SEARCH_BYTES = 1024;
const OPENS_AS_UTF_16LE = /^(?:\s\0)*<\0[!?a-z]\0/i;
const OPENS_AS_UTF_16BE = /^(?:\0\s)*\0<\0[!?a-z]/i;

export function charsetOfBom(bytes: Uint8Array): string | null {
  return BOMS.find(([, mark]) => mark.every((byte, index) => bytes[index] === byte))?.[0] ?? null;
}

/** UTF-16 with no BOM. Markup in it is full of zero bytes, so a label on a body with none is false. */
export function utf16Order(body: Buffer, labelled: string | null): string | null {
  if (labelled === null && body[0] !== 0 && body[1] !== 0) return null;
  const start = body.toString('latin1', 0, UTF_16_SEARCH_BYTES);
  if (OPENS_AS_UTF_16LE.test(start)) return 'UTF-16LE';
  if (OPENS_AS_UTF_16BE.test(start)) return 'UTF-16BE';
  return start.includes('\0') ? labelled : null;
}

/** ISO-2022-JP's switch to its double-byte set. */
export function hasJisEscape(body: Buffer): boolean {
  const first = body.indexOf(ESCAPE);
  return first >= 0 && (body.includes('\x1b$B', first) || body.includes('\x1b$@', first));
}
