// A shop's page, a listing or a landing page has its content in many places, among reviews, filters and offers.
// Each passage is scored, and those far below the page's usual score go. Rules keep what must never be lost.
import { BLOCKS, HEADINGS } from '../tree/elements.ts';
import { findArticle } from './article.ts';
import { anyName, labelOf, type Box } from './boxes.ts';
import { isProduct } from './page-kind.ts';
import type { Page } from './page.ts';
import { passagesOf, type Passage } from './passages.ts';
import { markupOf } from './series.ts';
import { isPrice, measurer, type Measure } from './signs.ts';
import { PRICE } from './vocabulary.ts';
import { WEIGHTS } from './weights.ts';

/** A passage stays if its chance of being content is this share of the usual chance on its page. */
const LEAST_SHARE = 0.57;
/** A page with less of its text in sentences is a listing. */
const MAX_LISTING_PROSE = 0.45;
/** Cards that are this share of a page's text are what it is for. */
const MIN_CARDS_SHARE = 0.4;
/** A product's own prices come this soon after its name. */
const PRICE_DISTANCE = 1500;
const SPOKEN = anyName('sr only, visually ?hidden, screen ?reader, assistive');
const TITLE = anyName('title');

/** The column of `WEIGHTS` that suits a page. */
export function columnOf(page: Page): 0 | 1 | 2 {
  if (isProduct(page)) return 0;
  return page.root.prose < MAX_LISTING_PROSE * page.root.size ? 1 : 2;
}

/** With `keepsBody`, the page's main run of paragraphs stays whole. */
export function findClutter(page: Page, keepsBody: boolean): Box[] {
  const { body } = findArticle(page);
  const passages = passagesOf(page);
  const kept = likelyContent(passages, page, body);
  for (const passage of essentials(passages, page, kept)) kept.add(passage);
  if (keepsBody) for (const passage of passages) if (body.contains(passage.box)) kept.add(passage);
  keepHeadings(passages, kept);
  return [...boxesWithout(kept, page.root), ...[...kept].flatMap(spokenLabelsOf)];
}

function likelyContent(passages: Passage[], page: Page, body: Box): Set<Passage> {
  const column = columnOf(page);
  const measure = measurer(page, body);
  let [expected, squares] = [0, 0];
  const chances = passages.map((passage) => {
    const measures = measure(passage);
    let score = passage.topic ? WEIGHTS[passage.topic][column] : 0;
    for (const part of passage.parts) score += WEIGHTS[part][column];
    for (const name in measures) score += WEIGHTS[name as Measure][column] * measures[name as Measure];
    const chance = 1 / (1 + Math.exp(-score));
    expected += chance * passage.size;
    squares += chance * chance * passage.size;
    return chance;
  });
  const least = (LEAST_SHARE * squares) / expected;
  const likely = new Set(passages.filter((_, index) => (chances[index] ?? 0) >= least));
  keepAlike(passages, likely);
  return likely;
}

/** The same field of a list's items stays in all if it stays in a third, so that the list does not fade out. */
function keepAlike(passages: Passage[], kept: Set<Passage>): void {
  const fields = new Map<string, Passage[]>();
  for (const passage of passages) {
    const { box, card } = passage;
    const key = `${(card ?? box).parent?.start} ${markupOf(box) ?? box.tag}`;
    if (!fields.get(key)?.push(passage)) fields.set(key, [passage]);
  }
  for (const field of fields.values()) {
    const distinct = new Map(field.toReversed().map((passage) => [passage.text, passage]));
    if (field.filter((passage) => kept.has(passage)).length < distinct.size / 3 || distinct.size < 3) continue;
    for (const passage of distinct.values()) kept.add(passage);
  }
}

/** The headline, code, tables, downloads, a listing's items, and the prices of what stays. */
function essentials(passages: Passage[], page: Page, kept: Set<Passage>): Passage[] {
  const { root, headline } = page;
  const cardsSize = passages.reduce((sum, { card, size }) => sum + (card ? size : 0), 0);
  const isListing = !isProduct(page) && cardsSize > MIN_CARDS_SHARE * root.size;
  const titles = new Map<Box, Passage>();
  const rank = ({ box, linkSize }: Passage): number =>
    HEADINGS.has(box.tag) || TITLE.test(box.names) ? Infinity : linkSize;
  const keptBoxes = new Set<Box>();
  for (const passage of passages) {
    const { card, near } = passage;
    if (kept.has(passage)) keptBoxes.add(card ?? near);
    const title = card && titles.get(card);
    if (card && (!title || rank(passage) > rank(title))) titles.set(card, passage);
  }
  const top = headline?.offset ?? root.offset;
  const isAside = ({ parts, topic }: Passage): boolean =>
    topic === 'underRelated' || parts.includes('inRelated') || parts.includes('inMenu') || parts.includes('inFooter');
  const prices = new Map<Box | undefined, Set<string>>();
  return passages.filter((passage) => {
    const { box, card, near, text } = passage;
    if (headline?.contains(box) || box.tag === 'pre' || (box.downloads > 0 && passage.linkSize > 0)) return true;
    if (box.tag === 'table' && box.linkDensity < 0.9 && !isAside(passage)) return true;
    const stays = keptBoxes.has(card ?? near) || (card !== undefined && isListing && !isAside(passage));
    if (card && titles.get(card) === passage) return stays;
    if (!isPrice(passage)) return false;
    const isOwn = !card && Math.abs(box.offset - top) < PRICE_DISTANCE && !isAside(passage);
    // Shops repeat a price for small screens and for screen readers.
    const known = prices.get(card ?? near) ?? new Set();
    if (known.has(text)) return false;
    prices.set(card ?? near, known.add(text));
    return stays || isOwn;
  });
}

/** A heading stays with the passage that follows it. */
function keepHeadings(passages: Passage[], kept: Set<Passage>): void {
  let next: Passage | undefined;
  for (const passage of passages.toReversed()) {
    if (next && kept.has(next) && HEADINGS.has(passage.box.tag) && passage.near.contains(next.box)) kept.add(passage);
    next = passage;
  }
}

/** Words for screen readers that say again what stands beside them. Prices and tables stay whole. */
function spokenLabelsOf({ box: block, isWhole }: Passage): Box[] {
  if (isWhole) return [];
  const visit = (outer: Box): Box[] =>
    outer.children.flatMap((box) => {
      if (box.size === 0 || BLOCKS.has(box.tag)) return [];
      const isLabel = box.size < Math.min(outer.size, 300) && SPOKEN.test(box.names) && !PRICE.test(labelOf(box));
      return isLabel ? [box] : visit(box);
    });
  return visit(block);
}

/** The outermost boxes whose text is all in other passages. Pictures stay with the text around them. */
function boxesWithout(kept: Set<Passage>, root: Box): Box[] {
  const passageAt = new Map([...kept].map((passage) => [passage.box, passage]));
  const holders = new Set<Box>();
  for (const { box } of kept)
    for (let up: Box | undefined = box; up && !holders.has(up); up = up.parent) holders.add(up);
  const clutter: Box[] = [];
  const visit = (outer: Box, isInKept: boolean): void => {
    if (passageAt.get(outer)?.isWhole) return;
    for (const box of outer.children) {
      const isKept = BLOCKS.has(box.tag) ? passageAt.has(box) : isInKept;
      if (holders.has(box) || isKept) visit(box, isKept);
      else if (box.size > 0) clutter.push(box);
    }
  };
  visit(root, passageAt.has(root));
  return clutter;
}
