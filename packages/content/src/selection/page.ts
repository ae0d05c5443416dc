// What a page says of itself: where its content is, and what its headline is.
import { isText, type Element } from 'domhandler';
import { isMarkedHidden } from '../tree/elements.ts';
import { anyName, closest, findBoxes, labelOf, measure, type Box } from './boxes.ts';

export interface Page {
  boxes: Box[];
  /** The main landmark if there is one to believe, or else the whole page. */
  root: Box;
  hasMain: boolean;
  headline: Box | undefined;
  /** Whether the page's title repeats its headline. */
  isHeadlineInTitle: boolean;
  /** Its `meta` elements, by name or property. */
  meta: Map<string, string>;
  /** The schema.org types that it names, in JSON-LD or microdata. */
  types: Set<string>;
  /** Its own address, as its canonical link or Open Graph gives it. */
  address: string;
  /** What stands above the main landmark and names its subject. */
  headingAbove: Box | undefined;
}

const HOME = /^(?:(?:https?:)?\/\/[^/]+)?\/?(?:index\.\w+)?$/;
const MAX_TITLE = 1000;
const JSON_LD_TYPE = /"@type"\s*:\s*(?:\[\s*)?"(\w+)"/g;
const SITE_NAME = anyName('logo, brand, branding, site, menu, navbar, masthead, sr only, hidden, screen reader');

const sourceOf = ({ children }: Element): string => children.map((node) => (isText(node) ? node.data : '')).join('');
const lettersOf = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');

/** Doxygen puts a page's title in a `div`, and uses `h1` for its sections. */
export const isDoxygenTitle = ({ element, parent }: Box): boolean =>
  element.name === 'div' && element.attribs['class'] === 'title' && parent?.element.attribs['class'] === 'headertitle';

export function readPage(html: Element): Page {
  const boxes = measure(html);
  const [whole] = boxes;
  const meta = new Map<string, string>();
  const headlines: Box[] = [];
  let title: string | undefined;
  const types = new Set<string>();
  let canonical: string | undefined;
  for (const box of boxes) {
    const { attribs } = box.element;
    const { itemtype, itemprop } = attribs;
    if (itemtype !== undefined) types.add(itemtype.slice(itemtype.lastIndexOf('/') + 1));
    if (itemprop === 'articleBody') types.add('Article');
    if (box.tag === 'script' && attribs['type'] === 'application/ld+json')
      for (const [, name = ''] of sourceOf(box.element).matchAll(JSON_LD_TYPE)) types.add(name);
    if (box.tag === 'link' && attribs['rel'] === 'canonical') canonical ??= attribs['href'];
    if (box.size > 0 && (box.tag === 'h1' || isDoxygenTitle(box))) headlines.push(box);
    else if (box.tag === 'title') title ??= lettersOf(sourceOf(box.element).slice(0, MAX_TITLE));
    else if (box.tag === 'meta') {
      const { property, name, content = '' } = box.element.attribs;
      meta.set((property ?? name ?? '').toLowerCase(), content);
    }
  }
  const main = mainOf(whole, headlines);
  const titles = `${title ?? ''} ${lettersOf(meta.get('og:title')?.slice(0, MAX_TITLE) ?? '')}`;
  const isIn = (text: string, box: Box): boolean => {
    const letters = lettersOf(labelOf(box));
    return letters !== '' && text.includes(letters);
  };
  const inMain = headlines.filter((box) => main?.contains(box));
  const candidates = inMain.length > 0 ? inMain : headlines.filter((box) => !isSiteName(box, boxes));
  const headline =
    candidates.find(isDoxygenTitle) ??
    candidates.filter((box) => isIn(titles, box)).sort((a, b) => b.size - a.size)[0] ??
    candidates[0];
  const isHeadlineInTitle = headline !== undefined && isIn(title ?? '', headline);
  const address = canonical ?? meta.get('og:url') ?? '';
  const above = headlines.findLast((box) => main !== undefined && box.end <= main.start);
  const headingAbove = main && above && above !== headline && isSubject(above, main, headline) ? above : undefined;
  const root = main ?? whole;
  return { boxes, root, hasMain: main !== undefined, headline, isHeadlineInTitle, meta, types, address, headingAbove };
}

/** Just above the landmark, and neither the site's name nor a copy of the headline. */
function isSubject(heading: Box, main: Box, headline: Box | undefined): boolean {
  const isOfSite = (box: Box): boolean =>
    !box.contains(main) &&
    (box.tag === 'a' || box.tag === 'nav' || SITE_NAME.test(box.names) || isMarkedHidden(box.element.attribs));
  if (heading.links > 0 || main.offset - heading.offset > 500 || closest(heading, isOfSite)) return false;
  return headline === undefined || labelOf(heading) !== labelOf(headline);
}

function mainOf(whole: Box, headlines: Box[]): Box | undefined {
  const isMain = (box: Box): boolean => box.tag === 'main' || box.role === 'main';
  const mains = findBoxes(whole, isMain).filter((box) => box.size > 0 && !isMarkedHidden(box.element.attribs));
  const total = mains.reduce((sum, box) => sum + box.size, 0);
  const main = mains.find((box) => box.size >= 0.9 * total);
  if (main === undefined) return undefined;
  // The landmark may be on a banner, or on a shell that a script would fill.
  const isBeside =
    main.prose < 0.1 * whole.prose && headlines.length > 0 && !headlines.some((box) => main.contains(box));
  const isShell = main.size < 200 && findBoxes(whole, (box) => box.tag === 'noscript' && box.prose > 200).length > 0;
  return (isBeside && main.prose < 200) || isShell ? undefined : main;
}

function isSiteName(heading: Box, boxes: Box[]): boolean {
  if (heading.linkSize < heading.size) return false;
  const isLink = (box: Box): boolean => box.tag === 'a';
  const link = closest(heading, isLink) ?? boxes.slice(heading.start, heading.end).find(isLink);
  return HOME.test(link?.element.attribs['href'] ?? '#');
}
