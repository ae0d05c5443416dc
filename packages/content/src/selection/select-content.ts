// The page is believed first: --content, then its main landmark. Scoring only trims an article.
import { Element, isTag, type Document } from 'domhandler';
import { findExtras, findRelatedLinks, isNotes } from './article-extras.ts';
import { findArticle } from './article.ts';
import { findBoxes, measure, type Box } from './boxes.ts';
import { isPermalink } from './controls.ts';
import { mendTree } from '../tree/mend.ts';
import { findFurniture } from './navigation.ts';
import { kindOf } from './page-kind.ts';
import { isDoxygenTitle, readPage, type Page } from './page.ts';
import type { Removals } from './remove.ts';
import { outermostMatches } from './selectors.ts';
import { findMessages, findThreadExtras } from './thread.ts';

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

/** The least prose, and the least share of the page's, for which a page is trimmed to its article. */
const MIN_ARTICLE = { article: { prose: 150, share: 0.2 }, dated: { prose: 600, share: 0.6 } };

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
  const kind = kindOf(page);
  const furniture = findFurniture(page);
  // A page that is all navigation, such as a site map, keeps it.
  if (furniture.reduce((size, box) => size + box.size, 0) < page.root.size) remove(furniture);
  if (kind !== 'manual') {
    const rest = readPage(html);
    const messages = findMessages(rest);
    if (messages.length > 0) remove(findThreadExtras(messages, rest));
    else if (kind !== 'document') {
      const article = trimToArticle(rest, MIN_ARTICLE[kind], remove);
      if (article) return article;
    }
  }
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

function trimToArticle(page: Page, least: { prose: number; share: number }, remove: Remove): Selection | undefined {
  const { body, share } = findArticle(page);
  if (body.prose < least.prose || share < least.share) return undefined;
  const { headline, isHeadlineInTitle } = page;
  const notes = findBoxes(page.root, isNotes).filter((box) => box.start >= body.end);
  const nodes = [body, ...notes].map((box) => box.element);
  remove(findExtras(body));
  remove(findRelatedLinks(measure(body.element)[0], URL.parse(page.meta.get('og:url') ?? '')?.hostname));
  if (headline === undefined || headline.contains(body)) return { nodes };
  remove([headline]);
  return isHeadlineInTitle ? { title: headline.element, nodes } : { nodes: [headline.element, ...nodes] };
}
