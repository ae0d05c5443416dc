// The layout that text and Markdown share: blank lines between blocks, and the indentation of lists and quotes.
import type { Block, Item } from './blocks.ts';

export type Leaf = Exclude<Block, { kind: 'list' | 'quote' }>;

export interface Syntax {
  quotePrefix: string;
  /** A list's items, as they are to be written. */
  items(items: Item[]): Item[];
  /** One line or more. An empty string writes nothing. */
  leaf(block: Leaf): string;
}

/** CommonMark lets only a bullet or the number 1 follow a paragraph without a blank line. */
const canFollowText = (block: Block): boolean => block.kind === 'list' && (block.items[0]?.number ?? 1) === 1;

const isCompact = ({ blocks }: Item): boolean =>
  blocks.length === 1 || (blocks.length === 2 && canFollowText(blocks[1]!));

export function print(page: Block[], syntax: Syntax): string {
  const lines: string[] = [];

  /** `first` comes before the first line, and `rest` before the others. */
  function printBlocks(blocks: Block[], first: string, rest: string, isTight: boolean): void {
    const start = lines.length;
    for (const [index, block] of blocks.entries()) {
      const isFirst = lines.length === start;
      // A rule is written only between two other blocks.
      if (block.kind === 'rule' && (isFirst || (blocks[index + 1]?.kind ?? 'rule') === 'rule')) continue;
      const before = lines.length;
      if (!isFirst && !isTight) lines.push(rest.trimEnd());
      const separated = lines.length;
      printBlock(block, isFirst ? first : rest, rest);
      if (lines.length === separated) lines.length = before;
    }
  }

  function printBlock(block: Block, first: string, rest: string): void {
    const start = lines.length;
    if (block.kind === 'quote') {
      printBlocks(block.blocks, first + syntax.quotePrefix, rest + syntax.quotePrefix, false);
    } else if (block.kind === 'list') {
      const items = syntax.items(block.items);
      const isTight = items.every(isCompact);
      for (const { number, blocks } of items) {
        const marker = number === null ? '- ' : `${number}. `;
        const isFirst = lines.length === start;
        if (!isFirst && !isTight) lines.push(rest.trimEnd());
        printBlocks(blocks, (isFirst ? first : rest) + marker, rest + ' '.repeat(marker.length), isTight);
      }
    } else {
      const text = syntax.leaf(block);
      if (text === '') return;
      // Without prefixes, its lines need no cutting apart.
      for (const line of first + rest === '' ? [text] : text.split('\n')) {
        const prefix = lines.length === start ? first : rest;
        lines.push(line === '' ? prefix.trimEnd() : prefix + line);
      }
    }
  }

  printBlocks(page, '', '', false);
  return lines.join('\n');
}
