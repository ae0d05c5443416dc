// The page is believed first: --content, then its main landmark. What is trimmed from that depends on its kind.
import { Element, isTag, type Document } from 'domhandler';
import { mendTree } from '../tree/mend.ts';
import { findClosingSections, findExtras, findRelatedLinks, isNotes } from './article-extras.ts';
import { findArticle, isMinorPart } from './article.ts';
import { findBoxes, measure, type Box } from './boxes.ts';
import { findClutter } from './clutter.ts';
import { isPermalink } from './controls.ts';
import { findFurniture } from './navigation.ts';
import { declaresArticle, isDesigned, kindOf } from './page-kind.ts';
import { isDoxygenTitle, readPage, type Page } from './page.ts';
import type { Removals } from './remove.ts';
import { outermostMatches } from './selectors.ts';
import { findMessages, findThreadExtras, mayBeThread } from './thread.ts';

export interface ContentSelectors {
  content?: string | null;
  drop?: readonly string[];
}

export interface Selection {
  nodes: Element[];
  /** An article's headline, if the page's title repeats it. It comes before `nodes`. */
  title?: Element;
  /** Set if --content matched nothing, so that the content was chosen as without it. */
  isUnmatched?: boolean;
}

/** For a page to be trimmed to its article: its least prose and share of the page's, and the most that extras may be. */
const ARTICLE_LIMITS = {
  article: { prose: 150, share: 0.2, extras: 1 },
  dated: { prose: 600, share: 0.6, extras: 0.4 },
};

type Remove = (boxes: Box[]) => void;

/** What is not content is removed from the document. */
export function selectContent(
  document: Document,
  { content, drop = [] }: ContentSelectors,
  removals: Removals,
): Selection {
  const remove: Remove = (boxes) => removals.remove(boxes.map((box) => box.element));
  mendTree(document, removals);
  // Both are matched first, so that each means what it does in a browser.
  const dropped = drop.length > 0 ? outermostMatches(document, drop.join(', ')) : [];
  const chosen = content ? outermostMatches(document, content) : [];
  removals.remove(dropped);
  if (chosen.length > 0) {
    const gone = new Set<unknown>(dropped);
    const isKept = (node: Element['parent']): boolean => node === null || (!gone.has(node) && isKept(node.parent));
    const nodes = chosen.filter(isKept);
    remove(nodes.flatMap((node) => findBoxes(measure(node)[0], isPermalink)));
    return { nodes };
  }
  const html = document.children.find(isTag);
  return { ...(html ? chooseContent(html, remove) : { nodes: [] }), isUnmatched: Boolean(content) };
}

const isGroupLink = (box: Box): boolean => box.element.attribs['class'] === 'ingroups';

function chooseContent(html: Element, remove: Remove): Selection {
  const page = readPage(html);
  const furniture = findFurniture(page);
  // A page that is all navigation, such as a site map, keeps it.
  if (furniture.reduce((size, box) => size + box.size, 0) < page.root.size) remove(furniture);
  const article = trim(page, html, remove);
  if (article) return article;
  const { root, headline, headingAbove } = page;
  if (headline && isDoxygenTitle(headline)) {
    // Above the title are only the project's name and the links to the page's sections.
    remove([...findBoxes(root, (box) => box.end <= headline.start), ...findBoxes(headline, isGroupLink), headline]);
    return { nodes: [new Element('h1', {}, headline.element.children), root.element] };
  }
  const headings = [headingAbove, headline].filter((box) => box !== undefined).filter((box) => !root.contains(box));
  remove(headings.flatMap((box) => findBoxes(box, isPermalink)));
  return { nodes: [...headings, root].map((box) => box.element) };
}

/** Removes what is no content on a page of its kind. Only an article gives nodes of its own. */
function trim(whole: Page, html: Element, remove: Remove): Selection | undefined {
  const kind = kindOf(whole);
  if (kind === 'manual') return undefined;
  // The page is measured again without its furniture, if anything needs that.
  let rest: Page | undefined;
  const page = (): Page => (rest ??= readPage(html));
  const messages = mayBeThread(whole) ? findMessages(page()) : [];
  if (messages.length > 0) {
    remove(findThreadExtras(messages, page()));
    return undefined;
  }
  const article = kind === 'article' || kind === 'dated' ? trimToArticle(page(), kind, remove) : undefined;
  if (article) return article;
  if (kind === 'technical' && !declaresArticle(whole)) return undefined;
  if (isDesigned(whole) && isDesigned(page())) remove(findClutter(page(), kind === 'technical'));
  return undefined;
}

function trimToArticle(page: Page, kind: 'article' | 'dated', remove: Remove): Selection | undefined {
  const limits = ARTICLE_LIMITS[kind];
  const { body, share } = findArticle(page);
  if (body.prose < limits.prose || share < limits.share) return undefined;
  if (isMinorPart(body, page)) return undefined;
  const extras = findExtras(body);
  if (extras.reduce((sum, box) => sum + box.prose, 0) > limits.extras * body.prose) return undefined;
  const { headline, isHeadlineInTitle } = page;
  const notes = findBoxes(page.root, isNotes).filter((box) => box.start >= body.end);
  const nodes = [body, ...notes].map((box) => box.element);
  remove([...extras, ...findClosingSections(body)]);
  remove(findRelatedLinks(measure(body.element)[0], URL.parse(page.meta.get('og:url') ?? '')?.hostname));
  if (headline === undefined || headline.contains(body)) return { nodes };
  remove([headline]);
  return isHeadlineInTitle ? { title: headline.element, nodes } : { nodes: [headline.element, ...nodes] };
}
