import type { AnyNode } from 'domhandler';
import type { Block, Run } from './blocks.ts';
import { print, type Leaf } from './print.ts';
import { readBlocks } from './read.ts';

const linesOf = (runs: Run[]): string => runs.map(({ gap, text }, index) => (index > 0 ? gap + text : text)).join('');
const lineOf = (runs: Run[]): string => linesOf(runs).replace(/[\t\n]/g, ' ');

function leaf(block: Leaf): string {
  switch (block.kind) {
    case 'paragraph':
      return linesOf(block.runs);
    case 'heading':
      return lineOf(block.runs);
    case 'code':
      return block.text;
    case 'rule':
      return '';
    case 'table': {
      const rows = block.header ? [block.header, ...block.rows] : block.rows;
      return rows.map((row) => row.map(lineOf).join('\t').trimEnd()).join('\n');
    }
  }
}

/** Plain text, with no URLs or images. A table has a line for each row, with tabs between its cells. */
export const toText = (nodes: readonly AnyNode[]): string => printText(textBlocks(nodes));

export const textBlocks = (nodes: readonly AnyNode[]): Block[] => readBlocks(nodes, () => null);

export const printText = (blocks: Block[]): string => print(blocks, { quotePrefix: '', items: (items) => items, leaf });
