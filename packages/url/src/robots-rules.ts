import { withoutFragment } from './url.ts';

export interface RobotsLine {
  line: number;
  text: string;
}

export interface RuleLine extends RobotsLine {
  allows: boolean;
  pattern: string;
}

interface Rule {
  source: RuleLine;
  /** The literal runs between wildcards. */
  pieces: string[];
  isAnchored: boolean;
  namesQuery: boolean;
  /** The longest match wins, and Allow wins a tie (RFC 9309 §2.2.2). */
  rank: number;
}

const MAX_SHOWN_LENGTH = 200;
// Each wildcard rule may scan the whole URL. This allows 500 of them for the longest URL, and a full file for a typical one.
const MAX_SCANNED_CHARACTERS = 4_200_000;
// `*`, `$` and `'` are escaped on both sides: §2.2.3 for the first two, and URL parsers escape the last in a query.
const NOT_CANONICAL = /%[\da-f]{2}|[^\w.~:/?@!&()+,;=[\]%-]+/gi;
const UTF8 = new TextEncoder();

/** One group's Allow and Disallow lines, indexed by their literal start so that a URL meets only those that may match. */
export class RobotsRules {
  readonly #byPrefix = new Map<string, Rule[]>();
  readonly #prefixLengths: number[];

  constructor(lines: RuleLine[]) {
    const rules = lines.filter(({ pattern }) => /^[/*]/.test(pattern)).map(compile);
    for (const rule of rules.sort((a, b) => b.rank - a.rank)) {
      const prefix = rule.pieces[0] ?? '';
      const others = this.#byPrefix.get(prefix);
      if (others) others.push(rule);
      else this.#byPrefix.set(prefix, [rule]);
    }
    this.#prefixLengths = [...new Set([...this.#byPrefix.keys()].map(({ length }) => length))].sort((a, b) => a - b);
  }

  disallows(url: string): RobotsLine | null {
    if (this.#byPrefix.size === 0) return null;
    const target = canonical(withoutFragment(url).slice(url.indexOf('/', 'https://'.length)));
    if (target === '/robots.txt') return null;
    const queryTarget = withEscapedQuery(target);
    let best: Rule | undefined;
    let scanned = 0;
    for (const length of this.#prefixLengths) {
      if (length > queryTarget.length) break;
      for (const rule of this.#byPrefix.get(queryTarget.slice(0, length)) ?? []) {
        if (best && rule.rank <= best.rank) break;
        if (rule.pieces.length > 1) scanned += target.length;
        if (scanned > MAX_SCANNED_CHARACTERS) return shown(rule, ' (too many wildcard rules for a URL this long)');
        if (matches(rule, rule.namesQuery ? queryTarget : target)) best = rule;
      }
    }
    return best && !best.source.allows ? shown(best) : null;
  }
}

function compile(source: RuleLine): Rule {
  const isAnchored = source.pattern.endsWith('$');
  const written = isAnchored ? source.pattern.slice(0, -1) : source.pattern;
  const pattern = withEscapedQuery(written.split('*').map(canonical).join('*'));
  const rank = 2 * (pattern.length + Number(isAnchored)) + Number(source.allows);
  return { source, pieces: pattern.split(/\*+/), isAnchored, namesQuery: pattern.includes('?'), rank };
}

/** For a target that starts with the first piece. The earliest place for each piece is the best, so nothing backtracks. */
function matches({ pieces, isAnchored }: Rule, target: string): boolean {
  let position = pieces[0]?.length ?? 0;
  if (pieces.length === 1) return !isAnchored || position === target.length;
  for (let index = 1; index < pieces.length; index++) {
    const piece = pieces[index] ?? '';
    if (isAnchored && index === pieces.length - 1) {
      return target.length - piece.length >= position && target.endsWith(piece);
    }
    const found = target.indexOf(piece, position);
    if (found === -1) return false;
    position = found + piece.length;
  }
  return true;
}

/** §2.2.2: unreserved characters unescaped, reserved ones as written, and all others as escaped UTF-8. */
function canonical(text: string): string {
  return text.replace(NOT_CANONICAL, (found) => {
    if (!found.startsWith('%')) return Array.from(UTF8.encode(found), escapeByte).join('');
    const character = String.fromCharCode(parseInt(found.slice(1), 16));
    return /[\w.~-]/.test(character) ? character : found.toUpperCase();
  });
}

/** §2.2.2, figure 4: `?baz=https://foo.bar` and `?baz=https%3A%2F%2Ffoo.bar` are one query. */
function withEscapedQuery(target: string): string {
  const mark = target.indexOf('?');
  return mark === -1 ? target : target.slice(0, mark) + target.slice(mark).replace(/[:/]/g, encodeURIComponent);
}

function escapeByte(byte: number): string {
  return `%${byte.toString(16).toUpperCase().padStart(2, '0')}`;
}

function shown({ source: { line, text } }: Rule, remark = ''): RobotsLine {
  const start =
    text.length > MAX_SHOWN_LENGTH ? `${text.slice(0, MAX_SHOWN_LENGTH).replace(/[\ud800-\udbff]$/, '')}…` : text;
  return { line, text: start + remark };
}
