// Browsers take selectors that cheerio does not, and learn new ones. So this finds only faults that are one in any browser:
// it passes unknown pseudo-classes, and whatever stands in parentheses. `querySelector` also closes what is left open.
import { tokenize, tokenTypes as token } from 'css-tree/tokenizer';

/** Of jQuery, cheerio, Scrapy and Playwright. */
const NOT_CSS = /^(?:i?contains|has-text|text|text-is|attr|visible|hidden|first|last|eq|gt|lt|even|odd)$/;

const LETTERS = new Map([
  [token.Ident, 'n'],
  [token.Function, 'f'],
  [token.Hash, 'h'],
  [token.String, 's'],
  [token.WhiteSpace, ' '],
  [token.Comment, ''],
]);
const CLOSERS = new Map([
  [token.Function, token.RightParenthesis],
  [token.LeftParenthesis, token.RightParenthesis],
  [token.LeftSquareBracket, token.RightSquareBracket],
  [token.LeftCurlyBracket, token.RightCurlyBracket],
]);

// The grammar of Selectors Level 4, loosened, over the letters above.
const ATTRIBUTE = String.raw`\[ *(?:(?:[n*] *)?\| *)?n *(?:(?:[~|^$*] *)?= *[ns] *(?:n *)?)?(?:\]|$)`;
const COMPOUND = String.raw`(?:[nh*&|]|\.n|::?[nf]|${ATTRIBUTE})+`;
const SELECTORS = new RegExp(`^ *${COMPOUND}(?: *[ >+~,] *${COMPOUND})* *$`);

/** Why no browser takes this selector, or null if one may. */
export function browserSelectorFault(selector: string): string | null {
  const open: number[] = [];
  let letters = '';
  let foreign: string | undefined;
  tokenize(selector, (type, start, end) => {
    const [text, closer] = [selector.slice(start, end), CLOSERS.get(type)];
    if (open.length > 0) {
      if (type === open.at(-1)) open.pop();
      else if (closer !== undefined) open.push(closer);
      return;
    }
    if (type === token.Function) open.push(token.RightParenthesis);
    const name = text.replace(/\($/, '').toLowerCase();
    if (letters.endsWith(':') && NOT_CSS.test(name)) foreign ??= name;
    if (type === token.WhiteSpace && letters.endsWith(' ')) return;
    const isBadId = type === token.Hash && /^#-?(?:\d|$)/.test(text);
    letters += isBadId ? '?' : (LETTERS.get(type) ?? (text.length === 1 ? text : '?'));
  });
  if (foreign) return `browsers have no :${foreign}`;
  return SELECTORS.test(letters) ? null : 'a browser cannot parse it';
}
