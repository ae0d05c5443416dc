// Presentation MathML as TeX. Symbols stay as their Unicode characters, which MathJax and KaTeX both read.
import { isTag, isText, type AnyNode, type Element } from 'domhandler';
import { names } from '../tree/elements.ts';
import { collapseSpace, isNotText } from './walk.ts';

const FUNCTIONS = names('arccos arcsin arctan cos cosh cot csc det exp gcd lim ln log max min sec sin sinh tan tanh');
const ACCENTS = new Map(
  Object.entries({
    '^': 'hat',
    ˆ: 'hat',
    '~': 'tilde',
    '˜': 'tilde',
    '¯': 'overline',
    '‾': 'overline',
    '→': 'vec',
    '⃗': 'vec',
    '˙': 'dot',
    '¨': 'ddot',
  }),
);
/** Operators whose limits are written as scripts. */
const TAKES_LIMITS = /^(?:[∑∏∐∫∮⋃⋂⋁⋀]|\\?(?:lim|max|min) ?)$/;
const INVISIBLE_OPERATORS = /[\u2061-\u2064]/g;

const escapeTex = (text: string): string =>
  text.replace(/[\\{}%#&$_]/g, (sign) => (sign === '\\' ? '\\backslash ' : `\\${sign}`));

/** A script belongs to the whole of its base. */
const grouped = (tex: string): string => (/^(?:.|[\d.]+|\\[a-z]+ )$/u.test(tex) ? tex.trim() : `{${tex}}`);

function row(parts: string[]): string {
  // Two numbers side by side are not one.
  const isDigit = (character = ''): boolean => /\d/.test(character);
  return parts.map((part, at) => (isDigit(part[0]) && isDigit(parts[at - 1]?.at(-1)) ? `\\,${part}` : part)).join('');
}

function limits(base: string, under: string, over: string): string {
  if (TAKES_LIMITS.test(base)) return scripts(base, under, over);
  const accent = ACCENTS.get(over);
  const top = accent ? `\\${accent}{${base}}` : over ? `\\overset{${over}}{${base}}` : base;
  return under ? `\\underset{${under}}{${top}}` : top;
}

const scripts = (base: string, sub: string, sup: string): string =>
  `${grouped(base)}${sub && `_{${sub}}`}${sup && `^{${sup}}`}`;

/** A base, pairs of scripts after it, and from `mprescripts` on, pairs before it. */
function multiscripts({ children }: Element, [base = '', ...rest]: string[]): string {
  const divider = children.filter(isTag).findIndex(({ name }) => name === 'mprescripts');
  const pairs = (parts: string[]): string[] =>
    parts.flatMap((sub, at) => (at % 2 === 0 ? scripts('', sub, parts[at + 1] ?? '') : []));
  if (divider < 1) return base + pairs(rest).join('');
  return pairs(rest.slice(divider)).join('') + base + pairs(rest.slice(0, divider - 1)).join('');
}

/** Its recursion is bounded by the depth of the tree. */
export function texOf(node: AnyNode): string {
  if (isText(node)) return escapeTex(collapseSpace(node.data.replace(INVISIBLE_OPERATORS, '')));
  if (!isTag(node) || isNotText(node)) return '';
  const { name, attribs, children } = node;
  if (name === 'mtext' || name === 'ms') return `\\text{${children.map(texOf).join('')}}`;
  const parts = children.filter((child) => isTag(child) || (isText(child) && child.data.trim() !== '')).map(texOf);
  const [first = '', second = '', third = ''] = parts;
  switch (name) {
    case 'mi':
    case 'mn':
    case 'mo': {
      const token = parts.join('').trim();
      if (FUNCTIONS.has(token)) return `\\${token} `;
      return /^[A-Za-z]{2,}$/.test(token) ? `\\mathrm{${token}}` : token;
    }
    case 'mfrac':
      if (Number.parseFloat(attribs['linethickness'] ?? '') === 0) return `{${first} \\atop ${second}}`;
      return `\\frac{${first}}{${row(parts.slice(1))}}`;
    case 'msqrt':
      return `\\sqrt{${row(parts)}}`;
    case 'mroot':
      return `\\sqrt[${second}]{${first}}`;
    case 'msub':
    case 'msubsup':
      return scripts(first, second, third);
    case 'msup':
      return scripts(first, '', second);
    case 'munder':
    case 'munderover':
      return limits(first, second, third);
    case 'mover':
      return limits(first, '', second);
    case 'mmultiscripts':
      return multiscripts(node, parts);
    case 'mfenced': {
      const { open = '(', close = ')', separators = ',' } = attribs;
      return escapeTex(open) + parts.join(escapeTex(separators.trim().charAt(0)) || '\\,') + escapeTex(close);
    }
    case 'mtable':
      return `\\begin{matrix}${parts.join(' \\\\ ')}\\end{matrix}`;
    case 'mtr':
    case 'mlabeledtr':
      return parts.join(' & ');
    case 'mspace':
      return '\\,';
    case 'mphantom':
      return '';
    case 'maction':
      return first;
    default:
      return row(parts);
  }
}
