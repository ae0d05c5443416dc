// Telling UTF-8 from legacy bytes that happen to pass for it, and from UTF-8 that has been damaged.
import { isAscii, isUtf8 } from 'node:buffer';
import { titleBytes } from './declarations.ts';
import { isEastAsian, oddness } from './oddness.ts';
import { sampleOf } from './sample.ts';

/** Past this many high bytes, legacy text is never valid UTF-8 by chance. */
const CHANCE_BYTES = 16;
const DAMAGE_SAMPLE_BYTES = 4096;
const REPLACEMENT = 0xfffd;

/** Drops a last UTF-8 character that the end of the body has cut. */
export function withoutCutCharacter(body: Buffer): Buffer {
  for (let kept = 1; kept <= 3 && kept <= body.length; kept++) {
    const byte = body[body.length - kept]!;
    if (byte < 0x80) break;
    if (byte < 0xc0) continue;
    const needed = byte < 0xe0 ? 2 : byte < 0xf0 ? 3 : 4;
    return kept < needed ? body.subarray(0, -kept) : body;
  }
  return body;
}

/** For valid UTF-8: whether its few high bytes read better in this charset, as GBK's 学校 does (in UTF-8, ѧУ). */
export function isUtf8ByChance(body: Buffer, charset: string): boolean {
  if (!isEastAsian(charset)) return false;
  const { bytes, highBytes } = sampleOf(body, 4 * CHANCE_BYTES);
  if (highBytes > CHANCE_BYTES) return false;
  const rival = oddness(bytes, charset);
  return rival <= 1 && rival < oddness(bytes, 'UTF-8');
}

/** In legacy text, errors outnumber the characters that are valid by chance about three to one. */
export function isDamagedUtf8(body: Buffer, labelled: boolean): boolean {
  const text = sampleOf(body, DAMAGE_SAMPLE_BYTES).bytes.toString();
  let valid = 0;
  let broken = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === REPLACEMENT) broken++;
    else if (code > 0x7f) valid++;
  }
  if (valid >= 2 * broken + 4) return true;
  if (valid === 0 || (!labelled && valid < broken)) return false;
  const title = titleBytes(body);
  if (title && !isAscii(title)) return isUtf8(title) && oddness(sampleOf(title, 64).bytes, 'UTF-8') < 1 + valid / 4;
  return valid >= broken && labelled;
}
