import { fold } from './fold.ts';

// Scripts that put no spaces between words, or that glue particles to them, with the marks that they share.
const UNSPACED = String.raw`[[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}\p{sc=Bopo}ーｰﾞﾟ〆\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]--\p{P}]`;
const LETTER = String.raw`[[\p{L}\p{N}]--${UNSPACED}]`;
// Soft hyphens and joiners stand inside words without being seen.
const ATTACHED = String.raw`\p{M}\u00ad\u200c\u200d\u2060`;
const WORD = `${LETTER}[${LETTER}${ATTACHED}]*`;
// C++, g++, C# and F#.
const LETTER_WITH_SIGN = '[A-Za-zＡ-Ｚａ-ｚ](?:[+＋]{2}|[#＃](?![A-Za-z]))';
const PIECE = new RegExp(
  String.raw`(${UNSPACED}[${UNSPACED}${ATTACHED}]*)|${LETTER_WITH_SIGN}|${WORD}(?:_+${WORD})*|\p{Extended_Pictographic}`,
  'gv',
);
// What folding may join into one character: a base with its marks, or a Korean syllable spelled in parts.
const CLUSTER = /.[\p{M}\p{Default_Ignorable_Code_Point}ﾞﾟ\u1161-\u11ff]*/gu;
const IDEOGRAPH = /^[\u4e00-\u9fff]$/;

/** A word, or a run of characters in a script such as Chinese, whose every part can be searched for. */
export interface Piece {
  text: string;
  isRun: boolean;
  start: number;
}

export function* piecesOf(text: string): Iterable<Piece> {
  // `matchAll` would copy the long expression for each text.
  for (let from = 0; ;) {
    PIECE.lastIndex = from;
    const match = PIECE.exec(text);
    if (!match) return;
    from = PIECE.lastIndex;
    yield { text: match[0], isRun: match[1] !== undefined, start: match.index };
  }
}

/** The words that `snake_case` joins. */
export function partsOf({ text, start }: Piece): Piece[] {
  const parts: Piece[] = [];
  for (const part of text.split('_')) {
    if (part) parts.push({ text: part, isRun: false, start });
    start += part.length + 1;
  }
  return parts;
}

/** A run's characters, folded, each with its place in the text. */
export function* charactersOf(run: Piece): Iterable<{ form: string; start: number; end: number }> {
  for (const { 0: cluster, index } of run.text.matchAll(CLUSTER)) {
    const start = run.start + index;
    // Most are common ideographs, which folding would take long to leave as they are.
    for (const form of IDEOGRAPH.test(cluster) ? cluster : fold(cluster)) {
      yield { form, start, end: start + cluster.length };
    }
  }
}
