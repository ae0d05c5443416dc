// JavaScript's engine backtracks, so a site's URL can make an innocent --exclude run for years. RE2, re2js and V8's
// linear engine refuse lookahead, which such patterns often use, and a time limit would give no answer. So a pattern
// that may backtrack is parsed by regexpp and matched here, by following all of its paths at once.
import { parseRegExpLiteral, visitRegExpAST, type AST } from '@eslint-community/regexpp';
import { pathOf } from './scope.ts';

type Positions = Set<number>;
/** The positions from which each loop has been tried. What follows a loop is the same each time, so once is enough. */
type Tried = Map<AST.Quantifier, Positions>;

interface Shape {
  pattern: AST.Pattern;
  quantifiers: number;
  /** Repeats that may end in many places. Each multiplies the time of backtracking by the URL's length. */
  openRepeats: number;
  /** A repeated group can match one text in several ways, which is what takes exponential time. */
  repeatsChoice: boolean;
  /** It has a backreference or inline flags. */
  needsNative: boolean;
}

function isRepeated({ parent }: AST.Node): boolean {
  return parent !== null && ((parent.type === 'Quantifier' && parent.max > 3) || isRepeated(parent));
}

/** The literal character that every match of this starts with, if there is one. */
function firstCharacter(node: AST.Element | undefined): AST.Character | undefined {
  if (node?.type === 'Quantifier') return node.min > 0 ? firstCharacter(node.element) : undefined;
  if (node?.type === 'Group' || node?.type === 'CapturingGroup')
    return node.alternatives.length === 1 ? firstCharacter(node.alternatives[0]?.elements[0]) : undefined;
  return node?.type === 'Character' ? node : undefined;
}

/** Undefined at the end of the pattern. */
function elementAfter(node: AST.Element): AST.Element | undefined {
  const { parent } = node;
  if (parent.type === 'Quantifier') return elementAfter(parent);
  if (parent.type !== 'Alternative') return undefined;
  const next = parent.elements[parent.elements.indexOf(node) + 1];
  return next ?? (parent.parent.type === 'Pattern' ? undefined : elementAfter(parent.parent));
}

/** `[^/]+` before a slash can end in one place only, and what ends the pattern never has to give anything back. */
function isOpen(repeat: AST.Quantifier): boolean {
  const { element, max } = repeat;
  const next = elementAfter(repeat);
  if (max <= 3 || !next || element.type === 'Backreference') return false;
  const stop = firstCharacter(next.type === 'Backreference' ? [next.resolved].flat()[0] : next);
  return !stop || 'alternatives' in element || new RegExp(element.raw).test(String.fromCharCode(stop.value));
}

function shapeOf(native: RegExp): Shape {
  const { pattern } = parseRegExpLiteral(native);
  const shape = { pattern, quantifiers: 0, openRepeats: 0, repeatsChoice: false, needsNative: false };
  visitRegExpAST(pattern, {
    onQuantifierEnter(node) {
      if (node.min === node.max) return;
      shape.quantifiers += 1;
      if (isOpen(node)) shape.openRepeats += 1;
      shape.repeatsChoice ||= isRepeated(node);
    },
    onAlternativeEnter: (node) =>
      void (shape.repeatsChoice ||= node.parent.alternatives.length > 1 && isRepeated(node)),
    onBackreferenceEnter: () => void (shape.needsNative = true),
    onModifiersEnter: () => void (shape.needsNative = true),
  });
  return shape;
}

/** Whether only the backtracking engine can run this pattern, and might take too long. */
export function mayNeverEnd(source: string): boolean {
  const { needsNative, repeatsChoice, openRepeats } = shapeOf(new RegExp(source));
  return needsNative && (repeatsChoice || openRepeats > 2);
}

/** Before a pattern, it has that matched against the path alone. No regular expression starts this way. */
export const ON_PATH = '(?path)';

export const expressionOf = (source: string): string =>
  source.startsWith(ON_PATH) ? source.slice(ON_PATH.length) : source;

/** What `RegExp(source).test` gives. */
export function urlFilter(source: string): (url: string) => boolean {
  if (source.startsWith(ON_PATH)) {
    const matches = urlFilter(expressionOf(source));
    return (url) => matches(pathOf(url));
  }
  const native = new RegExp(source);
  const { pattern, quantifiers, repeatsChoice, needsNative } = shapeOf(native);
  if (needsNative || (quantifiers <= 1 && !repeatsChoice)) return (url) => native.test(url);
  return (url) => new Matcher(url).endsAnywhere(pattern).size > 0;
}

const characterTests = new WeakMap<AST.Node, RegExp>();

const isWordCharacter = (character = ''): boolean => /\w/.test(character);

class Matcher {
  readonly #text: string;
  readonly #lookarounds = new Map<AST.Node, (at: number) => boolean>();

  constructor(text: string) {
    this.#text = text;
  }

  /** Where matches end that start at any position. */
  endsAnywhere({ alternatives }: { alternatives: AST.Alternative[] }): Positions {
    return this.#choice(alternatives, new Set(Array(this.#text.length + 1).keys()), new Map());
  }

  #choice(alternatives: AST.Alternative[], starts: Positions, tried: Tried): Positions {
    const ends = alternatives.map(({ elements }) => elements.reduce((at, node) => this.#ends(node, at, tried), starts));
    return ends.length === 1 ? ends[0]! : new Set(ends.flatMap((positions) => [...positions]));
  }

  #ends(node: AST.Element, starts: Positions, tried: Tried): Positions {
    if (starts.size === 0) return starts;
    if (node.type === 'Group' || node.type === 'CapturingGroup') return this.#choice(node.alternatives, starts, tried);
    if (node.type === 'Quantifier') return this.#repeat(node, starts, tried);
    const ends: Positions = new Set();
    for (const at of starts) {
      if (node.type === 'Assertion') {
        if (this.#holds(node, at)) ends.add(at);
      } else if (this.#isCharacter(node, at)) ends.add(at + 1);
    }
    return ends;
  }

  #repeat(node: AST.Quantifier, starts: Positions, tried: Tried): Positions {
    const { element, min, max } = node;
    // Rounds beyond the text's length can only match nothing.
    const required = Math.min(min, this.#text.length + 1);
    let next = starts;
    for (let round = 0; round < required; round++) next = this.#ends(element, next, new Map());
    const isLoop = max === Infinity;
    const seen = (isLoop && tried.get(node)) || new Set();
    if (isLoop) tried.set(node, seen);
    const ends: Positions = new Set();
    for (let round = min; next.size > 0; round++) {
      const fresh = new Set([...next].filter((at) => !seen.has(at)));
      for (const at of fresh) {
        seen.add(at);
        ends.add(at);
      }
      if (round === max) break;
      next = this.#ends(element, fresh, isLoop ? tried : new Map());
    }
    return ends;
  }

  #isCharacter(node: AST.Element, at: number): boolean {
    if (node.type === 'Character') return this.#text.charCodeAt(at) === node.value;
    if (!characterTests.has(node)) characterTests.set(node, new RegExp(node.raw));
    return characterTests.get(node)!.test(this.#text.charAt(at));
  }

  #holds(node: AST.Assertion, at: number): boolean {
    switch (node.kind) {
      case 'start':
        return at === 0;
      case 'end':
        return at === this.#text.length;
      case 'word':
        return (isWordCharacter(this.#text[at - 1]) !== isWordCharacter(this.#text[at])) !== node.negate;
      default:
        if (!this.#lookarounds.has(node)) this.#lookarounds.set(node, this.#lookaround(node));
        return this.#lookarounds.get(node)!(at) !== node.negate;
    }
  }

  #lookaround(node: AST.LookaroundAssertion): (at: number) => boolean {
    if (node.kind === 'lookbehind') {
      const ends = this.endsAnywhere(node);
      return (at) => ends.has(at);
    }
    const answers: boolean[] = [];
    return (at) => (answers[at] ??= this.#choice(node.alternatives, new Set([at]), new Map()).size > 0);
  }
}
