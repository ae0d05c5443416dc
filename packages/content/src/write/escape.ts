// Backslashes, only where a Markdown parser could take text for markup. The ends of a text may meet anything.

const MAYBE_MARKUP = /[\\`<&[\]]|\*+|_+|~+|(?<=\])\(/g;
const ASCII_PUNCTUATION = /[!-/:-@[-`{-~]/;
const ENTITY = /^&#?\w{1,32};/;

export const isWordCharacter = (character: string): boolean => /[\p{L}\p{N}]/u.test(character);

function isMarkup(found: string, text: string, at: number, isLabel: boolean): boolean {
  const before = text.charAt(at - 1);
  const after = text.charAt(at + found.length);
  const standsAlone = before === ' ' && after === ' ';
  switch (found[0]) {
    case '\\':
      return after === '' || after === '\n' || ASCII_PUNCTUATION.test(after);
    case '*':
      return !standsAlone;
    case '_':
      return !standsAlone && !(isWordCharacter(before) && isWordCharacter(after));
    case '~':
      return before !== ' ' || after === '' || found.length > 1;
    case '<':
      return !/^<[=>]? /.test(text.slice(at, at + 3));
    case '&':
      return ENTITY.test(text.slice(at, at + 35));
    // Elsewhere brackets make a link only before a parenthesis, or by a definition, and both are escaped.
    case '[':
    case ']':
      return isLabel;
    default:
      return true;
  }
}

/** `isLabel` is for the text of a link or an image. */
export function escapeText(text: string, isLabel: boolean): string {
  return text.replace(MAYBE_MARKUP, (found, at: number) =>
    isMarkup(found, text, at, isLabel) ? `\\${found[0]}`.repeat(found.length) : found,
  );
}

/** A heading, a quote, a bullet, a rule, or the line under a heading or a table's header. */
const BLOCK_START = /^(?:#{1,6}(?: |$)|>|[-+](?: |$)|[-|:][-|: ]*$|=+$)/;

export function escapeLineStart(line: string): string {
  return BLOCK_START.test(line) ? `\\${line}` : line.replace(/^(\d{1,9})([.)])(?= |$)/, '$1\\$2');
}

/** A pair of parentheses may stay as it is. */
export function escapeUrl(url: string): string {
  return url
    .replace(/[ <>]/g, encodeURIComponent)
    .replace(/\([^()\\&]*\)|[()\\]|&(?=#?\w{1,32};)/g, (found) => (found.length > 1 ? found : `\\${found}`));
}

export function codeSpan(code: string): string {
  if (!code.includes('`')) return `\`${code}\``;
  const taken = new Set(code.match(/`+/g));
  let fence = '`';
  while (taken.has(fence)) fence += '`';
  const padding = code.startsWith('`') || code.endsWith('`') ? ' ' : '';
  return fence + padding + code + padding + fence;
}
