// The order of evidence is set out in docs/charsets.md.
import { isAscii, isUtf8 } from 'node:buffer';
import type { CharsetSource } from '@crawlfleet/model';
import { isAsciiTransparent } from '../decode.ts';
import { metaCharset, xmlCharset } from './declarations.ts';
import { detect, LATIN_1, plausibleLabel } from './detect.ts';
import { charsetOfLabel } from './labels.ts';
import { sampleOf } from './sample.ts';
import { charsetOfBom, hasJisEscape, utf16Order } from './signatures.ts';
import { isDamagedUtf8, isUtf8ByChance, withoutCutCharacter } from './utf8.ts';

export interface CharsetHints {
  /** The user's choice, as a label. */
  override: string | null;
  /** The label in Content-Type, as sent. */
  header: string | null;
  /** The body is XML, whose own declaration comes before a meta and whose default is UTF-8. */
  xml: boolean;
}

export interface CharsetDecision {
  /** The Encoding Standard's name, or UTF-32LE or UTF-32BE. */
  charset: string;
  source: CharsetSource;
}

/** How many bytes above 0x7F are sampled to detect a legacy charset. */
const SAMPLE_BYTES = 256;

export function decideCharset(bytes: Uint8Array, { override, header, xml }: CharsetHints): CharsetDecision {
  const chosen = override === null ? null : charsetOfLabel(override);
  if (chosen) return { charset: chosen, source: 'override' };
  const marked = charsetOfBom(bytes);
  if (marked) return { charset: marked, source: 'bom' };

  const body = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const sent = header === null ? null : charsetOfLabel(header);
  const sentUtf16 = sent?.startsWith('UTF-16') ?? false;
  const utf16 = utf16Order(body, sentUtf16 ? sent : null);
  if (utf16) return { charset: utf16, source: sentUtf16 ? 'header' : 'detected' };

  const whole = withoutCutCharacter(body);
  const valid = isUtf8(whole);
  const escaped = hasJisEscape(body);
  if (sent === 'UTF-8' && valid && !escaped) return { charset: sent, source: 'header' };

  const labels = labelsOf(body, sentUtf16 ? null : sent, xml);
  const fallback: CharsetDecision = { charset: xml ? 'UTF-8' : LATIN_1, source: 'default' };
  const ascii = valid && isAscii(whole);
  if (escaped && (ascii || labels.some(({ charset }) => charset === 'ISO-2022-JP')))
    return withSource('ISO-2022-JP', labels);
  if (ascii) return labels[0] ?? fallback;
  if (valid) return labels.find(({ charset }) => isUtf8ByChance(whole, charset)) ?? withSource('UTF-8', labels);
  return withSource(charsetOfInvalidUtf8(body, labels), labels);
}

function labelsOf(body: Buffer, sent: string | null, xml: boolean): CharsetDecision[] {
  const declared = { header: sent, meta: metaCharset(body), xml: xmlCharset(body) };
  const order = xml ? (['header', 'xml', 'meta'] as const) : (['header', 'meta', 'xml'] as const);
  return order.flatMap((source) => (declared[source] === null ? [] : { charset: declared[source], source }));
}

/** The source is the first label that names this charset, or else detection. */
function withSource(charset: string, labels: CharsetDecision[]): CharsetDecision {
  return labels.find((label) => label.charset === charset) ?? { charset, source: 'detected' };
}

function charsetOfInvalidUtf8(body: Buffer, labels: CharsetDecision[]): string {
  const labelled = new Set(labels.map(({ charset }) => charset));
  const saysUtf8 = labelled.delete('UTF-8');
  if (saysUtf8 && isDamagedUtf8(body, true)) return 'UTF-8';
  const legacy = [...labelled].filter(isAsciiTransparent);
  const sample = sampleOf(body, SAMPLE_BYTES);
  const plausible = plausibleLabel(sample, legacy);
  if (plausible) return plausible;
  return !saysUtf8 && isDamagedUtf8(body, false) ? 'UTF-8' : detect(sample, legacy);
}
