import { readableUrl } from '@crawlfleet/url';

// The tokenizer, shared by the index and queries. After a change here, every page must be indexed again.

// Scripts that put no spaces between words, or that glue particles to them, with the marks that they share.
const UNSPACED = String.raw`[[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}\p{sc=Bopo}ーｰﾞﾟ〆\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]--\p{P}]`;
const LETTER = String.raw`[[\p{L}\p{N}]--${UNSPACED}]`;
// Soft hyphens and joiners stand inside words without being seen.
const ATTACHED = String.raw`\p{M}\u00ad\u200c\u200d\u2060`;
const PIECE = new RegExp(
  String.raw`(${UNSPACED}[${UNSPACED}${ATTACHED}]*)|${LETTER}[${LETTER}${ATTACHED}]*|\p{Extended_Pictographic}`,
  'gv',
);
const NOT_ASCII = /[^ -~]/;
const NOT_SEARCHABLE = /[\p{Default_Ignorable_Code_Point}\p{Z}\p{P}]/gu;
// Postgres refuses a lexeme of 2 KB. A longer word is truncated.
const MAX_WORD_LENGTH = 100;

/** A word, or a run of characters in a script such as Chinese, whose every part can be searched for. */
export interface Piece {
  text: string;
  isRun: boolean;
  start: number;
}

export function piecesOf(text: string): Piece[] {
  return Array.from(text.matchAll(PIECE), (match) => ({
    text: match[0],
    isRun: match[1] !== undefined,
    start: match.index,
  }));
}

/** Removes differences of case, width and composition. Going through upper case makes `ß` equal `ss`, and `ı` equal `i`. */
export function fold(text: string): string {
  if (!NOT_ASCII.test(text)) return text.toLowerCase();
  const lower = text.normalize('NFKC').toLowerCase().toUpperCase().toLowerCase();
  return lower.replace(NOT_SEARCHABLE, '').replaceAll('i\u0307', 'i').normalize('NFC');
}

export function foldWord(word: string): string {
  const folded = fold(word);
  return folded.length > MAX_WORD_LENGTH ? Array.from(folded).slice(0, MAX_WORD_LENGTH).join('') : folded;
}

/** What is searched of a URL: its readable form without scheme and userinfo. Remaining escapes separate words. */
export function searchableUrl(normalUrl: string): string {
  return readableUrl(normalUrl)
    .replace(/^https?:\/\/(?:[^/]*@)?/, '')
    .replace(/%[\dA-F]{2}/g, ' ');
}
