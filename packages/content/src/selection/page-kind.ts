// Trimming to one run of paragraphs suits an article, and would ruin a manual or a shop's page.
import { anyName, type Box } from './boxes.ts';
import { isInHeading, isPermalink } from './controls.ts';
import type { Page } from './page.ts';

/**
 * - `manual`: a documentation generator made it.
 * - `technical`: it has code, or headings with permalinks.
 * - `article`: it says so.
 * - `dated`: it only has a date or a byline, or it also says that it is something else.
 */
type Kind = 'manual' | 'technical' | 'article' | 'dated' | 'other';

const DOCUMENTATION_TOOL =
  /sphinx|docutils|docbook|mkdocs|docusaurus|rustdoc|javadoc|doxygen|wiki|starlight|vitepress|vuepress|antora|asciidoc|gitbook|mdbook|makeinfo|pandoc|docfx|mintlify/i;
const ARTICLE_TYPE = /^(?:\w*NewsArticle|Article|BlogPosting)$/;
const DATED = anyName('byline, author, date, dateline, published, pubdate, hentry');
const PRICE = anyName('price');

const openGraphType = ({ meta }: Page): string => meta.get('og:type')?.toLowerCase() ?? '';

export function kindOf(page: Page): Kind {
  const { boxes, root, meta } = page;
  const type = openGraphType(page);
  if (DOCUMENTATION_TOOL.test(meta.get('generator') ?? '')) return 'manual';
  if (type.includes('product')) return 'other';
  const inRoot = boxes.slice(root.start, root.end);
  if (root.codeBlocks > 0 || inRoot.filter(isTechnical).length >= 3) return 'technical';
  if (declaresArticle(page)) return type === 'website' || isProduct(page) ? 'dated' : 'article';
  const isDated = inRoot.some((box) => box.tag === 'time' || DATED.test(box.names));
  return isDated && !inRoot.some((box) => PRICE.test(box.names)) ? 'dated' : 'other';
}

const isTechnical = (box: Box): boolean => box.tag === 'code' || (isInHeading(box) && isPermalink(box));

export const declaresArticle = (page: Page): boolean =>
  openGraphType(page) === 'article' ||
  page.meta.has('article:published_time') ||
  [...page.types].some((name) => ARTICLE_TYPE.test(name));

/** The page of one product, and not a list of them. */
export function isProduct(page: Page): boolean {
  const [type, { types }] = [openGraphType(page), page];
  if (type.includes('group') || types.has('CollectionPage') || types.has('ItemList')) return false;
  return type.includes('product') || types.has('Product') || types.has('ProductGroup');
}

/** A page with few classes was written by hand or converted from a document, and is believed to be all content. */
export function isDesigned({ boxes, root }: Page): boolean {
  const classed = boxes.slice(root.start, root.end).filter((box) => box.element.attribs['class'] !== undefined);
  return classed.length >= 30 && classed.length > 0.25 * (root.end - root.start);
}
