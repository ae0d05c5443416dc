// A page as a list of passages: paragraphs, headings, tables and plain lists, each with what surrounds it.
import { isTag, isText, type Element } from 'domhandler';
import { BLOCKS, HEADINGS, NOT_TEXT, names } from '../tree/elements.ts';
import type { Box } from './boxes.ts';
import type { Page } from './page.ts';
import { markupOf } from './series.ts';
import { partsOf, topicOf, type Part, type Topic } from './vocabulary.ts';

interface Surroundings {
  /** What the markup calls the boxes that hold it. */
  parts: readonly Part[];
  /** The item of a list of products or teasers that holds it. */
  card: Box | undefined;
  /** The smallest boxes around it that hold a few sentences, and a few paragraphs. */
  near: Box;
  far: Box;
}

export interface Passage extends Surroundings {
  box: Box;
  text: string;
  size: number;
  linkSize: number;
  /** The text of its buttons, labels and options. */
  controlSize: number;
  /** Whether it is all of its box, and not just the text outside the blocks there. */
  isWhole: boolean;
  /** What the heading above it announces. */
  topic: Topic | undefined;
}

const NEAR_SIZE = 150;
const FAR_SIZE = 800;
const MAX_CARD_SIZE = 1000;
const MIN_CARDS = 3;
/** Only the start of a passage is read. */
const MAX_TEXT = 1000;
const LISTS = names('dl ol ul');
const CONTROLS = names('button label select textarea');

/** In the page's order. */
export function passagesOf({ root, headline }: Page): Passage[] {
  const passages: Passage[] = [];
  let section: { topic: Topic; heading: Box; scope: Box } | undefined;

  const add = (box: Box, isWhole: boolean, { parts, card, near, far }: Surroundings): void => {
    const text = textOf(box.element, isWhole)
      .trim()
      .slice(0, MAX_TEXT)
      .replace(/\s{2,}|[\t\n]/g, ' ');
    const [size, linkSize] = isWhole ? [box.size, box.linkSize] : [box.ownSize, box.ownLinkSize];
    const isHeading = HEADINGS.has(box.tag);
    if (section && (!section.scope.contains(box) || (isHeading && box.tag <= section.heading.tag))) section = undefined;
    const topic = isHeading && box !== headline && !card && size < 60 ? topicOf(text) : undefined;
    if (topic) section = { topic, heading: box, scope: near };
    let controlSize = 0;
    const readInline = (outer: Box): void => {
      for (const child of outer.children) {
        if (CONTROLS.has(child.tag)) controlSize += child.size;
        else if (!BLOCKS.has(child.tag)) {
          if (child.size > size / 2) parts = partsOf(child, parts);
          readInline(child);
        }
      }
    };
    readInline(box);
    passages.push({ box, text, size, linkSize, controlSize, isWhole, topic: section?.topic, parts, card, near, far });
  };

  const visit = (box: Box, outer: Surroundings, isCard: boolean): void => {
    // The names of the page's frame, such as "sidebar-layout", say nothing of what is in it.
    const isFrame = box.contains(headline) || box.size > 0.7 * root.size;
    const surroundings = {
      parts: isFrame ? outer.parts : partsOf(box, outer.parts),
      card: isCard && !isFrame ? box : outer.card,
      near: box.size >= NEAR_SIZE ? box : outer.near,
      far: box.size >= FAR_SIZE ? box : outer.far,
    };
    const isWhole = isIndivisible(box);
    if (isWhole || box.ownSize > 0) add(box, isWhole, surroundings);
    if (isWhole) return;
    const cards = cardsOf(box);
    for (const child of box.children) if (child.size > 0) visit(child, surroundings, cards?.has(child) ?? false);
  };
  if (root.size > 0) visit(root, { parts: [], card: undefined, near: root, far: root }, false);
  return passages;
}

/** A table or a list of plain items would mislead with a row missing. */
function isIndivisible(box: Box): boolean {
  if (box.headings > 0) return false;
  if (box.tag === 'table') return box.tables === 1;
  const isPlain = (item: Box): boolean => item.ownSize === item.size || item.links + item.images === 0;
  return box.tag === 'pre' || (LISTS.has(box.tag) && box.children.every(isPlain));
}

/** A link, with a picture, a heading or some words about it. */
const mayBeCard = (box: Box): boolean =>
  box.links > 0 &&
  box.ownSize < box.size &&
  box.size < MAX_CARD_SIZE &&
  (box.images + box.headings > 0 || box.plainSize > 40);

function cardsOf({ children }: Box): Set<Box> | undefined {
  if (children.length < MIN_CARDS) return undefined;
  const series = new Map<string, Box[]>();
  for (const box of children.filter(mayBeCard)) {
    const key = markupOf(box) ?? box.tag;
    if (!series.get(key)?.push(box)) series.set(key, [box]);
  }
  return new Set([...series.values()].filter((boxes) => boxes.length >= MIN_CARDS).flat());
}

function textOf(element: Element, isWhole: boolean): string {
  let text = '';
  for (const node of element.children) {
    if (isText(node)) text += node.data;
    else if (isTag(node) && !NOT_TEXT.has(node.name)) {
      const isBlock = BLOCKS.has(node.name);
      if (isWhole || !isBlock) text += textOf(node, isWhole);
      if (isBlock || node.name === 'br' || node.name === 'option' || CONTROLS.has(node.name)) text += ' ';
    }
  }
  return text;
}
