// What a reader would notice of a page. The main content counts in full. What is around it counts too, since a price or
// a notice may stand there, but not its menus, advertisements and clocks.
import type { Appearance } from '@crawlfleet/model';
import { shortHash } from '@crawlfleet/reader';
import type { AnyNode, Document, Element } from 'domhandler';
import { findOne, textContent } from 'domutils';
import { baseOf } from '../main-content.ts';
import { anyName, DOWNLOAD } from '../selection/boxes.ts';
import { Removals } from '../selection/remove.ts';
import { selectContent, type ContentSelectors } from '../selection/select-content.ts';
import { outermostMatches } from '../selection/selectors.ts';
import { BLOCKS, names } from '../tree/elements.ts';
import { mendTree } from '../tree/mend.ts';
import { iconIn } from '../write/icons.ts';
import { imageUrl, resolverFor, type Resolve } from '../write/urls.ts';
import { collapseSpace, isNotText, walk } from '../write/walk.ts';
import { isNotFoundPage } from './not-found.ts';
import { maskRelativeTimes } from './relative-times.ts';
import { stableUrl } from './stable-url.ts';
import { maskRequestStamp, maskStamps } from './stamps.ts';

const MENU = anyName('nav, navbar, navigation, menu, related, recommended, popular, trending, share');
/** These hold both menus and notices. */
const SIDE = anyName('aside, sidebar, complementary, header, footer, contentinfo');
const MARGIN = anyName('header, footer, contentinfo, masthead, topbar, clock');
const ADVERTISEMENT = anyName('ads?, advert, advertisement, adsbygoogle, sponsored');
const PLAYERS = names('audio embed iframe source video');
const STRUCK = names('del s strike');
const HOLDS_ICON = names('li td th');
const PRICE_OR_HOURS = /\p{Sc} ?\d|\d ?\p{Sc}|\d:\d\d ?(?:[ap]m ?)?(?:[-–—]|to) ?\d/u;

/** A block's own text. */
interface Line {
  text: string;
  /** With a space at each tag, as a style sheet may put one. */
  spaced: string;
  /** The part of it that is outside links. */
  plain: string;
  /** What shows and is no text: targets, pictures and states. */
  marks: string[];
  links: number;
  isContent: boolean;
  isInMenu: boolean;
  isInList: boolean;
  /** The sidebar, header or footer that it is in. */
  side?: Element;
  /** In the header or footer of the whole page. */
  isInMargin: boolean;
}

const newLine = (): Line => ({
  text: '',
  spaced: '',
  plain: '',
  marks: [],
  links: 0,
  isContent: false,
  isInMenu: false,
  isInList: false,
  isInMargin: false,
});
const tidy = (text: string): string => collapseSpace(text.replace(/[\u200b\u2060\ufeff]/g, '').normalize()).trim();
const wordsOf = ({ attribs: { class: classes, id, role } }: Element): string =>
  [classes, id, role].join(' ').toLowerCase().replaceAll('_', ' ');

/** The elements of the main content, as an export has it. */
function contentElements(document: Document, selectors: ContentSelectors): Set<AnyNode> {
  const [elements, removals] = [new Set<AnyNode>(), new Removals()];
  try {
    const { nodes, title } = selectContent(document, selectors, removals);
    walk(title ? [title, ...nodes] : nodes, {
      text() {},
      enter: (element) => (element.name === 'footer' && !selectors.content ? 'skip' : void elements.add(element)),
    });
    return elements;
  } finally {
    removals.undo();
  }
}

/** A wrapper of the content may be called `has-ads`. */
function holdersOf(content: Set<AnyNode>): Set<AnyNode> {
  const holders = new Set(content);
  for (const { parent } of holders) if (parent) holders.add(parent);
  return holders;
}

/** A shop may keep "Sold out" in every page, and only show it. */
const isHidden = (element: Element): boolean =>
  !isNotText(element) &&
  element.children.length > 0 &&
  ('hidden' in element.attribs || /display: ?none/i.test(element.attribs['style'] ?? ''));

function marksOf(element: Element, resolve: Resolve): (string | null | undefined | false)[] {
  const { name, attribs } = element;
  const stable = (url: string | null): string | null => url && stableUrl(url, name === 'img');
  // A counter's pixel has another URL each time.
  if (Number(attribs['width']) <= 1 && !attribs['alt']) return [];
  if (name === 'a') return [attribs['href'] !== undefined && stable(resolve(attribs['href']))];
  if (name === 'img') return [tidy(attribs['alt'] ?? ''), stable(imageUrl(element, resolve))];
  if (name === 'svg') return [attribs['aria-label']];
  if (PLAYERS.has(name)) return [attribs['src'] && stable(resolve(attribs['src']))];
  if (STRUCK.has(name)) return ['struck'];
  if (HOLDS_ICON.has(name)) return [iconIn(element)?.text, name !== 'li' && 'cell'];
  const isButton = name === 'input' && /^(?:submit|button)$/i.test(attribs['type'] ?? '');
  return [isButton && attribs['value'], 'disabled' in attribs && 'disabled'];
}

function linesOf(roots: AnyNode[], content: Set<AnyNode>, resolve: Resolve): Line[] {
  const lines: Line[] = [];
  const holders = holdersOf(content);
  let line = newLine();
  let place = {
    isContent: false,
    isInMenu: false,
    isInList: false,
    side: undefined as Element | undefined,
    isInMargin: false,
    isInArticle: false,
    isInLink: false,
  };
  const endLine = (): void => {
    if (line.marks.length > 0 || /\S/.test(line.text)) lines.push(line);
    line = newLine();
  };
  const notePlace = (): void => {
    line.isContent ||= place.isContent;
    line.isInMenu ||= place.isInMenu;
    line.isInList ||= place.isInList;
    line.side ??= place.side;
    line.isInMargin ||= place.isInMargin && !place.isInArticle;
  };
  walk(roots, {
    text(data) {
      line.text += data;
      line.spaced += ` ${data}`;
      if (!place.isInLink) line.plain += data;
      if (/\S/.test(data)) notePlace();
    },
    enter(element) {
      const [outer, words, isContent] = [place, wordsOf(element), content.has(element)];
      const isPart = element.name !== 'html' && element.name !== 'body';
      const named = `${element.name} ${words}`;
      if (ADVERTISEMENT.test(words) && !holders.has(element)) return 'skip';
      const isBlock = BLOCKS.has(element.name) || element.name === 'br' || element.name === 'option';
      if (isBlock) endLine();
      place = {
        isContent,
        isInMenu: outer.isInMenu || (isPart && MENU.test(named)),
        isInList: outer.isInList || element.name === 'li',
        side: outer.side ?? (isPart && SIDE.test(named) ? element : undefined),
        isInMargin: outer.isInMargin || (isPart && MARGIN.test(named)),
        isInArticle: outer.isInArticle || element.name === 'article' || element.name === 'main',
        isInLink: outer.isInLink || element.name === 'a',
      };
      const marks = [...marksOf(element, resolve), isHidden(element) && 'hidden'].filter(
        (mark) => typeof mark === 'string' && mark !== '',
      );
      if (marks.length > 0) notePlace();
      if (element.name === 'a') line.links++;
      line.marks.push(...(marks as string[]));
      if (element.name === 'img' && marks.length > 0 && !place.isInLink) line.plain += ' image';
      const leave = (): void => {
        if (isBlock) endLine();
        place = outer;
      };
      if (!isNotText(element) || element.name === 'video' || element.name === 'audio') return leave;
      leave();
      return 'skip';
    },
  });
  endLine();
  return lines;
}

const isOnlyLinks = ({ isContent, plain }: Line): boolean => !isContent && !/[\p{L}\p{N}]/u.test(plain);

/** A link that stands alone in a sidebar or header is a notice. One among others is an item of a menu. */
function isMenuItem(line: Line, at: number, lines: Line[]): boolean {
  const { text, marks, links, side, isInMenu, isInList } = line;
  if (!isOnlyLinks(line) || PRICE_OR_HOURS.test(text) || marks.some((mark) => DOWNLOAD.test(mark))) return false;
  const isFellow = (other?: Line): boolean =>
    other !== undefined && other.side === side && isOnlyLinks(other) && !other.isInMenu && !other.isInList;
  return isInMenu || (side !== undefined && (isInList || links > 1 || [lines[at - 1], lines[at + 1]].some(isFellow)));
}

function noticed({ text, spaced, marks, isContent, isInMargin }: Line): string {
  const masked = maskRelativeTimes(tidy(spaced));
  const words = masked === tidy(spaced) ? tidy(text) : masked;
  return [isContent ? maskRequestStamp(words) : maskStamps(words, isInMargin), ...marks].join(' ').trim();
}

/** The lines that are no items of menus. It leaves the tree as it was. */
function read(document: Document, url: string, selectors: ContentSelectors): { title: string; lines: Line[] } {
  const content = contentElements(document, selectors);
  const edits = new Removals();
  try {
    mendTree(document, edits);
    const chosen = selectors.content ? outermostMatches(document, selectors.content) : [];
    if (selectors.drop?.length) edits.remove(outermostMatches(document, selectors.drop.join(', ')));
    const roots = chosen.length > 0 ? chosen.filter((root) => content.has(root)) : document.children;
    const lines = linesOf(roots, content, resolverFor(baseOf(document, url)));
    const title = tidy(textContent(findOne(({ name }) => name === 'title', document.children) ?? []));
    return { title, lines: lines.filter((line, at) => !isMenuItem(line, at, lines)) };
  } finally {
    edits.undo();
  }
}

export function appearanceOf(document: Document, url: string, selectors: ContentSelectors): Appearance {
  const { title, lines } = read(document, url, selectors);
  const prose = lines.filter((line) => line.isContent).map((line) => tidy(line.plain));
  return {
    hash: shortHash([maskRelativeTimes(title), '\n', ...lines.map(noticed).filter(Boolean)].join(' ')),
    isNotFound: isNotFoundPage(title, prose.filter(Boolean)),
  };
}

export interface NoticedLine {
  text: string;
  isContent: boolean;
}

/** What an appearance is made from, to show how two differ. */
export function noticedLines(document: Document, url: string, selectors: ContentSelectors): NoticedLine[] {
  const { lines } = read(document, url, selectors);
  return lines.map((line) => ({ text: noticed(line), isContent: line.isContent })).filter(({ text }) => text !== '');
}
