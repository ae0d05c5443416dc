// Cutting what is too long. Markdown's escapes and indentation make lengths hard to foresee, so each piece is tried.

export type Fits<Piece> = (piece: Piece) => boolean;

/** A count that fits while the next does not, found in steps that double. */
export function mostThatFit(total: number, fits: Fits<number>): number {
  let [good, bad] = [0, 1];
  while (bad <= total && fits(bad)) [good, bad] = [bad, bad === total ? bad + 1 : Math.min(2 * bad, total)];
  while (bad - good > 1) {
    const middle = (good + bad) >>> 1;
    if (fits(middle)) good = middle;
    else bad = middle;
  }
  return good;
}

const graphemes = new Intl.Segmenter();

/** The best place at or before `most`: a line's end, a word's, a character's, or else a code point's. */
function breakIn(text: string, most: number): number {
  const line = text.lastIndexOf('\n', most);
  if (line > 0) return line;
  const space = text.lastIndexOf(' ', most);
  if (space > most / 2) return space;
  const { index } = graphemes.segment(text).containing(most)!;
  return index || (text.codePointAt(most - 1)! > 0xffff ? most - 1 : most);
}

/** One code point must fit. A line break at a cut is dropped. */
export function* cutText(text: string, fits: Fits<string>): Iterable<string> {
  for (let start = 0; start < text.length;) {
    const prefix = (length: number): string => text.slice(start, start + length);
    let length = mostThatFit(text.length - start, (count) => fits(prefix(count)));
    if (start + length < text.length) {
      // A piece can grow by being cut, since what stands at its end may need an escape.
      length = breakIn(prefix(length + 2), length);
      while (length > 2 && !fits(prefix(length))) length = breakIn(prefix(length + 1), length - 1);
    }
    if (length <= 0) throw new Error('not one character fits in a chunk');
    yield prefix(length);
    start += length + (text[start + length] === '\n' ? 1 : 0);
  }
}
