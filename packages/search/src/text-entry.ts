// What the full-text index stores of a page. It is made on a parser's thread.
import { hash } from 'node:crypto';
import { weighPage, type PageText } from './bm25.ts';
import { packBody } from './body.ts';
import { titleKey } from './tokens.ts';
import type { PageWithUrl } from './urls.ts';

/** GIN knows nothing of weights, so a key is indexed again under these marks, by which the best candidates are found. */
export const KEY_MARKS = { inTitle: '^^', heavy: '^', any: '' };
const HEAVY_WEIGHT = 4;

/** A key's one position in the tsvector is its weight times this. */
export const WEIGHT_SCALE = 50;
const MAX_POSITION = 16_383;

/** A tsvector holds 1 MiB, which is some 60,000 different words. */
const MAX_VECTOR_BYTES = 1_000_000;

export interface TextEntry {
  /** A tsvector. */
  terms: string;
  sequence: string;
  /** For snippets: see `packBody`. In base64. */
  body: string;
  /** How many of its last keys the tsvector had no room for. */
  keysLeftOut: number;
}

export const exactTitleLexeme = (title: string): string => `'=${hash('sha1', titleKey(title)).slice(0, 12)}'`;

export function textEntryOf(page: PageWithUrl, content: PageText): TextEntry {
  const { weights, titleKeys, sequence } = weighPage(page, content);
  const lexemes = [exactTitleLexeme(page.title ?? '')];
  let [bytes, keysLeftOut] = [0, weights.size];
  for (const [key, weight] of weights) {
    const marks = titleKeys.has(key) ? 2 : Number(weight >= HEAVY_WEIGHT);
    bytes += (Buffer.byteLength(key) + 5) * (1 + marks);
    if (bytes > MAX_VECTOR_BYTES) break;
    keysLeftOut -= 1;
    lexemes.push(`'${key}':${Math.min(Math.ceil(weight * WEIGHT_SCALE), MAX_POSITION)}`);
    if (marks > 0) lexemes.push(`'${KEY_MARKS.heavy}${key}'`);
    if (marks > 1) lexemes.push(`'${KEY_MARKS.inTitle}${key}'`);
  }
  const body = packBody(content.text ?? '', content.sections).toString('base64');
  return { terms: lexemes.join(' '), sequence, body, keysLeftOut };
}
