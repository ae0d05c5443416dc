// What each element holds, counted in one pass, so that no rule has to walk the tree again.
import { isTag, isText, type AnyNode, type Element } from 'domhandler';
import { BLOCKS, HEADINGS, NOT_TEXT } from '../tree/elements.ts';
import { MAX_TREE_DEPTH, PageLimitError } from '../tree/parse.ts';

/** A shorter block is a label, a date or an item, and no sentence. */
const MIN_PROSE = 45;
/** Mending misnested tags can deepen a tree past the parser's limit. The walks here are recursive. */
const MAX_DEPTH = 4 * MAX_TREE_DEPTH;
/** A box's names are searched again for each of its children. */
const MAX_NAMES = 400;
const PAGER_RELATION = /\b(?:prev|previous|next|up)\b/;
export const DOWNLOAD =
  /\.(?:pdf|zip|gz|tgz|xz|bz2|7z|dmg|exe|msi|pkg|deb|rpm|apk|iso|jar|whl|csv|xlsx?|docx?|pptx?|epub)(?:$|[?#])/i;

/** An element and its counts. Sizes are in characters other than white space. */
export class Box {
  readonly element: Element;
  readonly tag: string;
  readonly parent: Box | undefined;
  readonly children: Box[] = [];
  /** Its place in the page's list of boxes, and the place after its last descendant. */
  readonly start: number;
  end = 0;
  /** How much text comes before it. */
  readonly offset: number;
  size = 0;
  linkSize = 0;
  /** The text of its blocks that read as sentences. */
  prose = 0;
  /** For a block: its text outside the blocks that it holds. */
  ownSize = 0;
  ownLinkSize = 0;
  links = 0;
  /** Links to the previous, next or parent page. */
  pagerLinks = 0;
  downloads = 0;
  codeBlocks = 0;
  headings = 0;
  images = 0;
  quotes = 0;
  tables = 0;
  buttons = 0;
  #names: string | undefined;
  readonly #knownNames: Map<string, string>;

  constructor(
    element: Element,
    parent: Box | undefined,
    start: number,
    offset: number,
    knownNames: Map<string, string>,
  ) {
    this.#knownNames = knownNames;
    this.element = element;
    this.tag = element.name;
    this.parent = parent;
    this.start = start;
    this.offset = offset;
  }

  get plainSize(): number {
    return this.size - this.linkSize;
  }

  get linkDensity(): number {
    return this.size === 0 ? 0 : this.linkSize / this.size;
  }

  get ownProse(): number {
    const plain = this.ownSize - this.ownLinkSize;
    return plain >= MIN_PROSE && plain > this.ownLinkSize / 2 && !HEADINGS.has(this.tag) ? plain : 0;
  }

  get role(): string | undefined {
    return this.element.attribs['role'];
  }

  /** The words of its class and id: `shareBar` and `share-bar` both give "share bar". */
  get names(): string {
    return (this.#names ??= namesOf(this, this.#knownNames));
  }

  contains(other: Box | undefined): boolean {
    return other !== undefined && this.start <= other.start && other.start < this.end;
  }
}

/** Classes such as `has-sidebar` and `tag-social` say nothing of what the element itself is. */
const MODIFIER = /(?:^|\s)(?:has|no|with|without|is|tag|category|format)[-_]\S*/g;

/** A page repeats its classes, and is measured more than once. */
const namesByPage = new WeakMap<Element, Map<string, string>>();

function namesOf(box: Box, known: Map<string, string>): string {
  const { class: classes = '', id, itemprop } = box.element.attribs;
  const isPlain = id === undefined && itemprop === undefined;
  if (isPlain && classes === '') return '';
  const source = isPlain ? classes : `${classes} ${isNamedForItsHeading(box) ? '' : (id ?? '')} ${itemprop ?? ''}`;
  let words = known.get(source);
  if (words === undefined) {
    words = (classes.replace(MODIFIER, '') + source.slice(classes.length))
      .slice(0, MAX_NAMES)
      .replace(/([a-z])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .replace(/[^a-z]+/g, ' ');
    known.set(source, words);
  }
  return words;
}

/** The id of a manual's section is its subject, such as "pagination", and not its part in the layout. */
function isNamedForItsHeading({ tag, element, children, headings }: Box): boolean {
  const { id, class: classes = '' } = element.attribs;
  if (id === undefined || headings === 0) return false;
  if (tag === 'section' || HEADINGS.has(tag) || /\b(?:section|sect\d|chapter)\b/.test(classes)) return true;
  const heading = children.find((child) => child.size > 0);
  const letters = (text: string): string => text.toLowerCase().replace(/[^a-z]+/g, '');
  return heading !== undefined && HEADINGS.has(heading.tag) && letters(labelOf(heading)) === letters(id);
}

/** The text of a box of up to 300 characters, and nothing for a larger one. */
export function labelOf(box: Box): string {
  if (box.size > 300 || box.end - box.start > 50) return '';
  const textOf = (node: AnyNode): string => {
    if (isText(node)) return node.data;
    return isTag(node) && !NOT_TEXT.has(node.name) ? node.children.map(textOf).join('') : '';
  };
  return textOf(box.element).replace(/\s+/g, ' ').trim();
}

function sizeOf(text: string): number {
  let size = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    // A Chinese, Japanese or Korean character says as much as two letters or more.
    if (code > 0x20 && code !== 0xa0) size += code > 0x3000 ? 2 : 1;
  }
  return size;
}

function countElement(box: Box): void {
  if (box.tag === 'a') {
    const { href, rel = '', accesskey = '', download } = box.element.attribs;
    if (href === undefined) return;
    box.links++;
    if (PAGER_RELATION.test(rel) || accesskey === 'n' || accesskey === 'p') box.pagerLinks++;
    if (download !== undefined || DOWNLOAD.test(href)) box.downloads++;
  } else if (box.tag === 'pre') box.codeBlocks++;
  else if (box.tag === 'img') box.images++;
  else if (box.tag === 'blockquote') box.quotes++;
  else if (box.tag === 'table') box.tables++;
  else if (box.tag === 'button') box.buttons++;
  else if (HEADINGS.has(box.tag)) box.headings++;
}

function addTo(parent: Box, child: Box): void {
  parent.children.push(child);
  parent.size += child.size;
  parent.linkSize += child.linkSize;
  parent.prose += child.prose;
  parent.links += child.links;
  parent.pagerLinks += child.pagerLinks;
  parent.downloads += child.downloads;
  parent.codeBlocks += child.codeBlocks;
  parent.headings += child.headings;
  parent.images += child.images;
  parent.quotes += child.quotes;
  parent.tables += child.tables;
  parent.buttons += child.buttons;
}

/** The boxes of an element and of all within it, in the page's order. */
export function measure(root: Element): [Box, ...Box[]] {
  const boxes: Box[] = [];
  const knownNames = namesByPage.get(root) ?? new Map<string, string>();
  namesByPage.set(root, knownNames);
  let offset = 0;
  const visit = (
    element: Element,
    parent: Box | undefined,
    outer: Box | undefined,
    inLink: boolean,
    depth: number,
  ): Box => {
    if (depth > MAX_DEPTH) throw new PageLimitError(`the page's elements nest more than ${MAX_DEPTH} deep`);
    const box = new Box(element, parent, boxes.length, offset, knownNames);
    boxes.push(box);
    countElement(box);
    const block = outer === undefined || BLOCKS.has(box.tag) ? box : outer;
    const isLink = inLink || box.links > 0;
    for (const node of NOT_TEXT.has(box.tag) ? [] : element.children) {
      if (isTag(node)) addTo(box, visit(node, box, block, isLink, depth + 1));
      else if (isText(node)) {
        const size = sizeOf(node.data);
        offset += size;
        box.size += size;
        block.ownSize += size;
        if (isLink) {
          box.linkSize += size;
          block.ownLinkSize += size;
        }
      }
    }
    box.prose += box.ownProse;
    box.end = boxes.length;
    return box;
  };
  visit(root, undefined, undefined, false, 0);
  return boxes as [Box, ...Box[]];
}

/** The outermost boxes within `root` that pass a test. Code is not looked into: its class names are a highlighter's. */
export function findBoxes(root: Box, test: (box: Box) => boolean, found: Box[] = []): Box[] {
  for (const box of root.children) {
    if (test(box)) found.push(box);
    else if (box.tag !== 'pre' && box.tag !== 'code') findBoxes(box, test, found);
  }
  return found;
}

/** The nearest box that passes a test, from this one up. */
export function closest(box: Box | undefined, test: (box: Box) => boolean): Box | undefined {
  while (box && !test(box)) box = box.parent;
  return box;
}

/** Matches any of these words or phrases in a box's names. */
export const anyName = (list: string): RegExp =>
  new RegExp(
    `\\b(?:${list
      .trim()
      .split(/\s*,\s*/)
      .join('|')})\\b`,
  );
