// Trimming to one run of paragraphs suits an article, and would ruin a manual or a shop's page.
import { anyName, type Box } from './boxes.ts';
import { isInHeading, isPermalink } from './controls.ts';
import { type Page } from './page.ts';

const DOCUMENTATION_TOOL =
  /sphinx|docutils|docbook|mkdocs|docusaurus|rustdoc|javadoc|doxygen|wiki|starlight|vitepress|vuepress|antora|asciidoc|gitbook|mdbook|makeinfo|pandoc|docfx|mintlify/i;
const ARTICLE_TYPE = /^(?:\w*NewsArticle|Article|BlogPosting)$/;
const DATED = anyName('byline, author, date, dateline, published, pubdate, hentry');
const PRICE = anyName('price');

/** `article` if the page says so, `dated` if it only has a date or a byline, and otherwise `document`. */
export function kindOf({ boxes, root, meta, types }: Page): 'manual' | 'article' | 'dated' | 'document' {
  const type = meta.get('og:type')?.toLowerCase() ?? '';
  if (DOCUMENTATION_TOOL.test(meta.get('generator') ?? '')) return 'manual';
  if (root.codeBlocks > 0 || type.includes('product')) return 'document';
  const inRoot = boxes.slice(root.start, root.end);
  if (inRoot.filter(isTechnical).length >= 3) return 'document';
  if (type === 'article' || meta.has('article:published_time') || [...types].some((name) => ARTICLE_TYPE.test(name)))
    return 'article';
  const isDated = inRoot.some((box) => box.tag === 'time' || DATED.test(box.names));
  return isDated && !inRoot.some((box) => PRICE.test(box.names)) ? 'dated' : 'document';
}

const isTechnical = (box: Box): boolean => box.tag === 'code' || (isInHeading(box) && isPermalink(box));
