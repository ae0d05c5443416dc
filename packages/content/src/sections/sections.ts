// Content, cut before each heading that is not within a list, quote or table.
import type { Block } from '../write/blocks.ts';
import { printText } from '../write/text.ts';
import type { Anchors } from './anchors.ts';

/** A heading is repeated for everything under it, and one that was never closed holds a whole page. */
const MAX_HEADING_LENGTH = 300;

export interface Place {
  /** A URL's fragment, without the `#`: of the nearest of `headings` that has one. */
  anchor: string | null;
  /** Those that it lies under, outermost first. */
  headings: string[];
}

export interface Section extends Place {
  /** Begins with its heading. Joined by blank lines, the sections' texts are the content's text. */
  text: string;
}

export interface SectionBlocks extends Place {
  blocks: Block[];
}

const shortened = (text: string): string =>
  text.length > MAX_HEADING_LENGTH ? `${text.slice(0, MAX_HEADING_LENGTH).replace(/\p{Cs}$/u, '')}…` : text;

export function cutAtHeadings(blocks: Block[], anchors?: Anchors): SectionBlocks[] {
  const sections: SectionBlocks[] = [];
  let open: { level: number; text: string; anchor: string | undefined }[] = [];
  for (const block of blocks) {
    if (block.kind === 'heading') {
      const anchor = block.element && anchors?.get(block.element);
      const text = shortened(printText([{ ...block, runs: block.runs.filter((run) => run.kind !== 'image') }]));
      open = [...open.filter(({ level }) => level < block.level), { level: block.level, text, anchor }];
    }
    if (block.kind === 'heading' || sections.length === 0) {
      const anchor = open.findLast((heading) => heading.anchor)?.anchor ?? null;
      sections.push({ anchor, headings: open.flatMap(({ text }) => text || []), blocks: [] });
    }
    sections.at(-1)!.blocks.push(block);
  }
  return sections;
}

/** `title` is the first of the headings, but no part of the text. */
export function textSections(title: Block[], body: Block[], anchors?: Anchors): Section[] {
  return cutAtHeadings([...title, ...body], anchors)
    .map(({ blocks, ...place }) => ({ ...place, text: printText(blocks.filter((block) => !title.includes(block))) }))
    .filter(({ text }) => text !== '');
}
