import type { Block } from '../write/blocks.ts';
import { printMarkdown } from '../write/markdown.ts';
import type { Anchors } from './anchors.ts';
import { groupBlocks } from './cut-blocks.ts';
import { cutAtHeadings, type Place } from './sections.ts';

export interface Chunk extends Place {
  markdown: string;
}

const levelOf = (block: Block | undefined): number => (block?.kind === 'heading' ? block.level : 0);

/** Markdown, cut at headings and then between blocks. `size` is in UTF-16 code units, and at least 100. */
export function chunksOf(blocks: Block[], size: number, anchors?: Anchors): Chunk[] {
  const chunks: Chunk[] = [];
  const sections = cutAtHeadings(blocks, anchors);
  let above: Block[] = [];
  for (const [index, { blocks: own, ...place }] of sections.entries()) {
    // A heading with nothing of its own goes with its first subsection.
    const isBare = own.length === 1 && levelOf(own[0]) > 0 && levelOf(sections[index + 1]?.blocks[0]) > levelOf(own[0]);
    const all = [...above, ...own];
    above = isBare ? all : [];
    if (isBare) continue;
    const whole = printMarkdown(all);
    const fits = (some: Block[]): boolean => printMarkdown(some).length <= size;
    for (const markdown of whole.length <= size ? [whole] : Array.from(groupBlocks(all, fits), printMarkdown)) {
      if (markdown !== '') chunks.push({ ...place, markdown });
    }
  }
  return chunks;
}
