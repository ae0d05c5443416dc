// A PDF holds only placed characters. Paragraphs, headings and code are inferred from fonts and gaps.

export interface Line {
  html: string;
  /** In characters. */
  length: number;
  /** Where it starts, and its font's size, in points. `y` grows upwards. */
  x: number;
  y: number;
  size: number;
  isCode: boolean;
  /** Its last word goes on in the next line. */
  isHyphenated: boolean;
}

/** Multiples of the size of the body's text. */
const HEADING_SIZE = 1.15;
const MAX_HEADING_LENGTH = 200;
/** A gap between lines of so many times the usual one parts paragraphs. */
const PARAGRAPH_GAP = 1.25;
/** Of a fixed-width font's size. */
const CHARACTER_WIDTH = 0.6;

const BULLET = /^[•◦▪■●‣\uf0b7\uf0a7]\s*/;
const NUMBERED = /^(?:\d{1,3}[.)]|\(\w{1,3}\)|[-–*]) /;
/** Scripts that put no space between words. */
const UNSPACED_END = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}、。，]$/u;

/** The value with the greatest weight in all. */
function commonest(weighted: [value: number, weight: number][]): number | undefined {
  const totals = new Map<number, number>();
  for (const [value, weight] of weighted) totals.set(value, (totals.get(value) ?? 0) + weight);
  return [...totals].sort(([, one], [, other]) => other - one)[0]?.[0];
}

/** From the line before, in multiples of the font's size. */
const gapOf = (before: Line, line: Line): number => Math.round((20 * (before.y - line.y)) / line.size) / 20;

export function layOut(pages: Line[][]): string {
  const lines = pages.flat();
  const prose = lines.filter(({ isCode }) => !isCode);
  const bodySize = commonest((prose.length > 0 ? prose : lines).map(({ size, length }) => [size, length])) ?? 0;
  const gaps = lines.slice(1).map((line, index) => gapOf(lines[index]!, line));
  const usualGap = commonest(gaps.filter((gap) => gap > 0.8 && gap < 2.5).map((gap) => [gap, 1])) ?? 1.2;
  const continues = (before: Line, line: Line): boolean => {
    if (before.isHyphenated) return true;
    const gap = gapOf(before, line);
    // A superscript can break a line in two.
    if (Math.abs(gap) < 0.6 && line.x > before.x) return true;
    if (line.size !== before.size || line.isCode !== before.isCode || gap < 0) return false;
    if (line.isCode) return gap < 3 * usualGap;
    return gap <= usualGap * PARAGRAPH_GAP && !BULLET.test(line.html) && !NUMBERED.test(line.html);
  };
  const blocks = pages.flatMap((page, index) => {
    const groups: Line[][] = [];
    for (const [at, line] of page.entries()) {
      if (at > 0 && continues(page[at - 1]!, line)) groups.at(-1)!.push(line);
      else groups.push([line]);
    }
    return groups.map((group) => {
      const { size } = group[0]!;
      const length = group.reduce((sum, line) => sum + line.length, 0);
      return {
        group,
        size,
        page: index + 1,
        isHeading: size >= bodySize * HEADING_SIZE && length <= MAX_HEADING_LENGTH,
      };
    });
  });
  const levelOf = levelsOf(blocks.flatMap(({ isHeading, size }) => (isHeading ? size : [])));
  return blocks
    .map(({ group, size, page, isHeading }) => {
      if (!isHeading && group.every(({ isCode }) => isCode)) return `<pre>${codeOf(group)}</pre>`;
      const html = group
        .map((line) => line.html + (joinsNext(line) ? '' : ' '))
        .join('')
        .trimEnd();
      const level = levelOf(size);
      // Viewers open `#page=N` at that page (RFC 8118, section 3).
      if (isHeading) return `<h${level} id="page=${page}">${html}</h${level}>`;
      return BULLET.test(html) ? `<ul><li>${html.replace(BULLET, '')}</li></ul>` : `<p>${html}</p>`;
    })
    .join('')
    .replaceAll('</ul><ul>', '');
}

/** A cover has sizes of its own, which must not push the chapters down. So only the largest, and those that recur, make a level. */
function levelsOf(sizes: number[]): (size: number) => number {
  const sorted = sizes.toSorted((one, other) => other - one);
  const levels = [...new Set(sorted.filter((size, index) => index === 0 || size === sorted[index - 1]))].slice(0, 5);
  return (size) => 1 + levels.filter((level) => level > size).length;
}

const joinsNext = ({ isHyphenated, html }: Line): boolean => isHyphenated || UNSPACED_END.test(html.slice(-2));

function codeOf(lines: Line[]): string {
  const left = lines.reduce((least, { x }) => Math.min(least, x), Infinity);
  const indentOf = ({ x, size }: Line): number => Math.min(Math.round((x - left) / (size * CHARACTER_WIDTH)) || 0, 80);
  return lines.map((line) => ' '.repeat(indentOf(line)) + line.html + (line.isHyphenated ? '-' : '')).join('\n');
}
