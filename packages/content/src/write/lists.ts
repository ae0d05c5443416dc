// The numbers of a list's items.
import { isTag, type Element } from 'domhandler';
import { appendRuns, plainRun, type Block, type Item } from './blocks.ts';

export function integer(value: string | undefined, otherwise: number, least = 0): number {
  const number = Number.parseInt(value ?? '', 10);
  return number >= least && Math.abs(number) < 1e8 ? number : otherwise;
}

const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});

function roman(number: number): string {
  const numeral = ROMAN.find(([, value]) => value <= number);
  return numeral ? numeral[0] + roman(number - numeral[1]) : '';
}

const letters = (number: number): string =>
  number < 1 ? '' : letters(Math.floor((number - 1) / 26)) + String.fromCharCode(97 + ((number - 1) % 26));

/** As a browser shows it in a list of that `type`. */
function labelOf(number: number, type: string): string {
  if (number < 1 || type === '1' || (number > 3999 && /i/i.test(type))) return String(number);
  const label = /i/i.test(type) ? roman(number) : letters(number);
  return type === type.toUpperCase() ? label.toUpperCase() : label;
}

/** A list that is being read. */
export class List {
  readonly items: Item[] = [];
  #next: number | null = null;
  readonly #step: number;
  readonly #type: string;

  constructor({ name, attribs, children }: Element) {
    this.#step = 'reversed' in attribs ? -1 : 1;
    this.#type = /^[ai]$/i.exec(attribs['type'] ?? '')?.[0] ?? '1';
    if (name !== 'ol') return;
    const first = this.#step > 0 ? 1 : children.filter((child) => isTag(child) && child.name === 'li').length;
    this.#next = integer(attribs['start'], first, -Infinity);
  }

  /** Gives the place for the item's blocks. */
  add({ attribs }: Element): Block[] {
    const number = this.#next === null ? null : integer(attribs['value'], this.#next, -Infinity);
    if (number !== null) this.#next = number + this.#step;
    const blocks: Block[] = [];
    this.items.push({ number, blocks });
    return blocks;
  }

  /** A list whose items all begin with a heading is a series of sections. */
  finish(): Block[] {
    const items = this.items.filter((item) => item.blocks.length > 0);
    const labelled = (item: Item): Block[] => withNumberInText(item, this.#type);
    if (items.every((item) => item.blocks[0]?.kind === 'heading')) return items.flatMap(labelled);
    if (this.#type === '1') return [{ kind: 'list', items }];
    // Markdown has no letters or Roman numerals, and the text may cite them.
    return [{ kind: 'list', items: items.map((item) => ({ number: null, blocks: labelled(item) })) }];
  }
}

function withNumberInText({ number, blocks }: Item, type = '1'): Block[] {
  if (number === null) return blocks;
  const [first, ...rest] = blocks;
  const runs = [plainRun(`${labelOf(number, type)}.`)];
  if (first && 'runs' in first) return [{ ...first, runs: appendRuns(runs, first.runs) }, ...rest];
  return [{ kind: 'paragraph', runs }, ...blocks];
}

/** Markdown counts up from a list's first number, whatever the others say. Any other series goes in the text. */
export function withLiteralNumbers(items: Item[]): Item[] {
  const first = items[0]?.number ?? null;
  if (first === null || (first >= 0 && items.every(({ number }, index) => number === first + index))) return items;
  return items.map((item) => ({ number: null, blocks: withNumberInText(item) }));
}
