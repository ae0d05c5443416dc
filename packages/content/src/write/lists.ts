// The numbers of a list's items.
import { isTag, type Element } from 'domhandler';
import { appendRuns, plainRun, type Block, type Item } from './blocks.ts';

export function integer(value: string | undefined, otherwise: number, least = 0): number {
  const number = Number.parseInt(value ?? '', 10);
  return number >= least && Math.abs(number) < 1e8 ? number : otherwise;
}

/** A list that is being read. */
export class List {
  readonly items: Item[] = [];
  #next: number | null = null;
  readonly #step: number;

  constructor({ name, attribs, children }: Element) {
    this.#step = 'reversed' in attribs ? -1 : 1;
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
    if (!items.every((item) => item.blocks[0]?.kind === 'heading')) return [{ kind: 'list', items }];
    return items.flatMap(withNumberInText);
  }
}

function withNumberInText({ number, blocks }: Item): Block[] {
  if (number === null) return blocks;
  const [first, ...rest] = blocks;
  const runs = [plainRun(`${number}.`)];
  if (first && 'runs' in first) return [{ ...first, runs: appendRuns(runs, first.runs) }, ...rest];
  return [{ kind: 'paragraph', runs }, ...blocks];
}

/** Markdown counts up from a list's first number, whatever the others say. Any other series goes in the text. */
export function withLiteralNumbers(items: Item[]): Item[] {
  const first = items[0]?.number ?? null;
  if (first === null || (first >= 0 && items.every(({ number }, index) => number === first + index))) return items;
  return items.map((item) => ({ number: null, blocks: withNumberInText(item) }));
}
