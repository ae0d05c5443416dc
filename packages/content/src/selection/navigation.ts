// A site's furniture. A tag or a name only raises the question: what the element holds, or where it is, must agree.
import { BLOCKS, HEADINGS, isMarkedHidden, names } from '../tree/elements.ts';
import { anyName, closest, findBoxes, type Box } from './boxes.ts';
import { isControl, targetsOf } from './controls.ts';
import type { Page } from './page.ts';

const NAVIGATION = anyName(`nav, navbar, navbox, navigation, navheader, navfooter, navlinks, topnav, subnav, sidenav,
  menu, menubar, topbar, toolbar, breadcrumbs?, sidebar, sphinxsidebar, pagination, pager, prev next, skip, share,
  sharing, sharedaddy, social, editsection, edit (?:this )?(?:page|link), catlinks, printfooter`);
const HEADER = anyName('header, masthead');
const FOOTER = anyName('footer, colophon, copyright');
const CONSENT = anyName('cookies?, consent, gdpr');
const NOTICE = anyName('banner, bar, notice, popup');
const CONTENT = /^(?:main|content|(?:main|page|site)[-_]?content|primary)$/i;
const SECTIONS = names('article aside blockquote figure section table');

/** Everything within the page's root that is not its content. */
export function findFurniture(page: Page): Box[] {
  const { root, headline } = page;
  let targets: Set<string> | undefined;
  const getTargets = (): Set<string> => (targets ??= targetsOf(page.boxes));
  const content = page.hasMain ? root : markedContent(root);
  // An unclosed `nav` holds the rest of the page, and a hidden element may be all that a script would show.
  const holdsContent = (box: Box): boolean =>
    box.contains(headline) ||
    box.contains(content) ||
    (box.prose > 0 &&
      box.plainSize > 0.6 * root.plainSize &&
      !(isMarkedHidden(box.element.attribs) && root.prose - box.prose > 1500));
  return findBoxes(root, (box) => {
    if (holdsContent(box)) return false;
    if (isControl(box, getTargets)) return true;
    if (box.codeBlocks > 0 || HEADINGS.has(box.tag)) return false;
    if (box.links > 0 && isNavigation(box, page)) return true;
    return !content?.contains(box) && isAroundContent(box, page, content);
  });
}

/** Short of a main landmark: the one `article` or `#content` that holds most of the text. */
function markedContent(root: Box): Box | undefined {
  const isMarked = ({ tag, element, plainSize }: Box): boolean =>
    plainSize > 0.5 * root.plainSize && (tag === 'article' || CONTENT.test(element.attribs['id'] ?? ''));
  return findBoxes(root, isMarked)[0];
}

const isNavigationLandmark = (box: Box | undefined): boolean => box?.tag === 'nav' || box?.role === 'navigation';

function isNavigation(box: Box, { root }: Page): boolean {
  if (box.downloads > box.links / 2) return false;
  if (isNavigationLandmark(box)) return box.prose <= box.size / 2;
  // The menu of an unclosed `nav` comes before its prose.
  if (isNavigationLandmark(box.parent) && box.tag !== 'article' && box.linkDensity > 0.8) return true;
  if (box.pagerLinks > 0 && box.size < 400 && box.headings === 0) {
    if (NAVIGATION.test(box.names) || HEADER.test(box.names) || FOOTER.test(box.names)) return true;
  }
  if (box.size > 0 && box.linkDensity < 0.5) return false;
  // A link within a sentence is part of it, and a page may be a list of links.
  if (box.tag === 'a' || (box.parent?.ownProse ?? 0) > 0 || (root.tag !== 'html' && box.size > 0.8 * root.size))
    return false;
  return box.tag === 'footer' ? box.parent?.tag !== 'blockquote' : NAVIGATION.test(box.names);
}

/** On a page without a main landmark: its header, footer, side columns and notices. */
function isAroundContent(box: Box, { headline }: Page, content: Box | undefined): boolean {
  if (!BLOCKS.has(box.tag) && !box.tag.includes('-')) return false;
  if (box.role === 'banner' || box.role === 'contentinfo') return true;
  const isLinks = box.links > 1 && box.linkDensity >= 0.5 && box.downloads <= box.links / 2;
  if (isLinks && (box.tag === 'aside' || box.role === 'complementary' || box.parent?.contains(content))) return true;
  const isAbove = headline !== undefined && box.end <= headline.start;
  if (isLinks && (isAbove || HEADER.test(box.names))) return true;
  if (isConsentNotice(box)) return true;
  const isFooter = box.tag === 'footer' || (box.tag === 'div' && FOOTER.test(box.names));
  const isHeader = box.tag === 'header' && (isAbove || (box.links > 0 && box.prose === 0));
  if (!isFooter && !isHeader) return false;
  // A section or a card may have a header and a footer of its own.
  if (closest(box.parent, ({ tag }) => SECTIONS.has(tag))) return false;
  return box.tag !== 'div' || /^ ?(?:(?:site|page|main|global) )?(?:footer|colophon|copyright)\b/.test(box.names);
}

function isConsentNotice(box: Box): boolean {
  if (box.size > 1000 || box.buttons + box.links === 0 || !CONSENT.test(box.names)) return false;
  return box.buttons > 0 || NOTICE.test(box.names);
}
