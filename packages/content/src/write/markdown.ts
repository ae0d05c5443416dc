import type { AnyNode } from 'domhandler';
import type { Block, Grid, Run } from './blocks.ts';
import { escapeLineStart } from './escape.ts';
import { withLiteralNumbers } from './lists.ts';
import { inlineMarkdown } from './markdown-inline.ts';
import { print, type Leaf } from './print.ts';
import { readBlocks } from './read.ts';
import { resolverFor } from './urls.ts';

function paragraph(runs: Run[]): string {
  const text = inlineMarkdown(runs, '\n');
  // Two spaces make a line break.
  return text.split('\n').map(escapeLineStart).join('  \n');
}

export function fenced(code: string, language = ''): string {
  const length = (code.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3);
  const fence = '`'.repeat(length);
  return `${fence}${language}\n${code}\n${fence}`;
}

function table(header: Run[][], rows: Grid): string {
  const width = rows.reduce((most, row) => Math.max(most, row.length), header.length);
  const cell = (runs: Run[]): string => inlineMarkdown(runs, ' ').replaceAll('|', '\\|');
  const line = (row: Run[][]): string => `| ${row.map(cell).join(' | ')} |`;
  const padded = Array.from({ length: width }, (_, column) => header[column] ?? []);
  return [line(padded), `|${' --- |'.repeat(width)}`, ...rows.map(line)].join('\n');
}

function leaf(block: Leaf): string {
  switch (block.kind) {
    case 'paragraph':
      return paragraph(block.runs);
    case 'heading':
      // Hashes at the end would be read as the heading's closing sequence.
      return `${'#'.repeat(block.level)} ${inlineMarkdown(block.runs, ' ').replace(/(?<=^| )#+$/, '\\$&')}`;
    case 'code':
      return fenced(block.text, block.language);
    case 'rule':
      return '---';
    case 'table':
      return table(block.header ?? [], block.rows);
  }
}

/** CommonMark, with GitHub's tables, strikethrough and math. It holds no HTML, and its URLs are absolute. */
export const toMarkdown = (nodes: readonly AnyNode[], baseUrl: string): string =>
  printMarkdown(markdownBlocks(nodes, baseUrl));

export const markdownBlocks = (nodes: readonly AnyNode[], baseUrl: string): Block[] =>
  readBlocks(nodes, resolverFor(baseUrl));

export const printMarkdown = (blocks: Block[]): string =>
  print(blocks, { quotePrefix: '> ', items: withLiteralNumbers, leaf });
