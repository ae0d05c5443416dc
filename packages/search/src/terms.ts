import { UsageError } from '@crawlfleet/model';
import { parseSeed } from '@crawlfleet/url';
import { hanVariants } from './han-variants.ts';
import { fold, foldWord, type Piece, piecesOf, searchableUrl } from './tokens.ts';

export const MAX_QUERY_LENGTH = 500;

/** One thing that a page must hold: a whole word, or characters in a row, each in any of its forms. */
export type Term = { word: string } | { characters: string[][] };

export type Range = [start: number, end: number];

/** A query has no operators: punctuation only separates its terms. */
export function termsOf(query: string): Term[] {
  if (query.length > MAX_QUERY_LENGTH) {
    throw new UsageError('query_too_long', `A query has at most ${MAX_QUERY_LENGTH} characters.`, 'query');
  }
  return piecesOf(query.replace(/(?:https?:\/\/|(?<!\S)(?=\S*(?:xn--|\/\S*%)))\S+/gi, asSearchableUrl))
    .map(({ text, isRun }) => (isRun ? { characters: Array.from(fold(text), hanVariants) } : { word: foldWord(text) }))
    .filter((term: Term) => ('word' in term ? term.word : term.characters).length > 0);
}

/** A pasted URL finds its page, in normal or in readable form. */
function asSearchableUrl(typed: string): string {
  const url = parseSeed(typed);
  return typeof url === 'string' ? searchableUrl(url) : typed;
}

/** Where the query's terms stand in `text`, as arguments for `slice`: in order, and never overlapping. */
export function matchRanges(text: string, query: string): Range[] {
  const terms = termsOf(query);
  const words = new Set(terms.flatMap((term) => ('word' in term ? term.word : [])));
  const runs = terms.flatMap((term) => ('characters' in term ? [term.characters] : []));
  // In `my%20file`, the word is `file`.
  const ranges = piecesOf(text.replace(/%[\dA-F]{2}/g, '   ')).flatMap((piece): Range[] => {
    if (piece.isRun) return rangesInRun(piece, runs);
    return words.has(foldWord(piece.text)) ? [[piece.start, piece.start + piece.text.length]] : [];
  });
  return merged(ranges);
}

// What folding may join into one character: a base with its marks, or a Korean syllable spelled in parts.
const CLUSTER = /.[\p{M}\p{Default_Ignorable_Code_Point}ﾞﾟ\u1161-\u11ff]*/gu;

function rangesInRun(piece: Piece, runs: string[][][]): Range[] {
  const characters = Array.from(piece.text.matchAll(CLUSTER)).flatMap(({ 0: cluster, index }) =>
    Array.from(fold(cluster), (character) => ({
      character,
      start: piece.start + index,
      end: piece.start + index + cluster.length,
    })),
  );
  return characters.flatMap(({ start }, at) =>
    runs.flatMap((run): Range[] => {
      const last = characters[at + run.length - 1];
      const matches = last && run.every((forms, offset) => forms.includes(characters[at + offset]?.character ?? ''));
      return matches ? [[start, last.end]] : [];
    }),
  );
}

function merged(byStart: Range[]): Range[] {
  const ranges: Range[] = [];
  for (const [start, end] of byStart) {
    const last = ranges.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else ranges.push([start, end]);
  }
  return ranges;
}
