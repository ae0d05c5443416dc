// What is no content wherever it stands: permalink marks, buttons, dialogs and what is hidden for good.
import { HEADINGS, isMarkedHidden } from '../tree/elements.ts';
import { anyName, findBoxes, labelOf, type Box } from './boxes.ts';

const MARK = /^(?:[¶§🔗⚓\p{Co}\u200b]\ufe0f?)$/u;
const PERMALINK = anyName('permalink, headerlink, anchor, anchorjs, hash link, mark');
const PERMALINK_LABEL = /^(?:permalink|anchor|link|(?:direct |permanent )?link (?:to|for) .*|section titled .*)$/i;
const SKIP_LABEL = /^(?:skip|jump) to (?:the )?(?:main|content|nav|search|footer|primary)|^skip nav|^back to top$/i;
const PANEL = anyName('tabs?, tabbed, tabpanel, panel?, accordion, collapse, collapsible, answer, spoiler, toggle');
const VARIANT = /(?<!page.?|font.?)size|colou?r|varia(?:nt|tion)|attribute|flavou?r|options?\[|product.?option/i;
const PRICE = /\p{Sc} ?\d|\d ?\p{Sc}/u;
const FOLD = anyName('faqs?, accordion, description, details, more, full, expand\\w*');
const DETAILS = anyName('description, details, accordion, specs?, specifications?, size guide');
const ASKS_FOR_SCRIPTS = /javascript|\bjs\b|\bscript|browser/i;

const isHeading = (box: Box | undefined): boolean => box !== undefined && (HEADINGS.has(box.tag) || box.tag === 'dt');

const headingOf = ({ parent }: Box): Box | undefined => [parent, parent?.parent].find(isHeading);

export const isInHeading = (box: Box): boolean => headingOf(box) !== undefined;

export function isPermalink(box: Box): boolean {
  if (box.tag !== 'a' || box.images > 0 || !box.element.attribs['href']?.includes('#')) return false;
  if (box.size === 0) return true;
  if (box.size <= 4) {
    const label = labelOf(box);
    if (MARK.test(label)) return true;
    if (label === '#') return PERMALINK.test(box.names) || box.size < (headingOf(box)?.size ?? 0);
  }
  // A heading that is all link keeps its words, whatever they are.
  const isBeside = box.size < (box.parent?.size ?? 0);
  return isBeside && box.parent?.headings === 1 && PERMALINK.test(box.names) && PERMALINK_LABEL.test(labelOf(box));
}

/** The label of a tab or of a fold is content; "Copy" is not. */
function isActionButton(box: Box): boolean {
  const { 'aria-controls': controls, 'aria-expanded': expanded } = box.element.attribs;
  if (box.role === 'tab' || box.headings > 0 || box.size > 40) return false;
  const heading = headingOf(box);
  if (heading) return box.size < heading.size / 2 || /\bcopy\b/.test(box.names);
  return controls === undefined && expanded === undefined ? !isPanel(box) : box.size < 15;
}

/** Sizes, colours and their prices describe a product. Other menus search, sort or lead elsewhere. */
function isProductChoice(select: Box): boolean {
  const { name = '', 'aria-label': label = '' } = select.element.attribs;
  if (VARIANT.test(`${select.names} ${name} ${label} ${select.parent?.names}`)) return true;
  return select.children.some((option) => PRICE.test(labelOf(option)));
}

/** A form that holds more than its labels may be around the results, or the whole page. */
function isSearchForm(form: Box): boolean {
  if (form.prose > 0 || form.headings > 0 || form.links > 2 || form.size > 300 || form.end - form.start > 100)
    return false;
  const isQuery = ({ tag, element: { attribs } }: Box): boolean =>
    tag === 'input' && (attribs['type'] === 'search' || /^(?:q|s|query|search)$/.test(attribs['name'] ?? ''));
  return /search/i.test(`${form.names} ${form.element.attribs['action']}`) || findBoxes(form, isQuery).length > 0;
}

function isPanel(box: Box): boolean {
  if (box.role === 'tabpanel' || box.element.attribs['aria-labelledby'] !== undefined) return true;
  return PANEL.test(box.names) || PANEL.test(box.parent?.names ?? '');
}

/** The answer to a question, or the rest of a text, that a click unfolds. */
function isFolded(box: Box): boolean {
  if (box.prose < box.size / 2 || box.prose === 0) return false;
  return [box, box.parent, box.parent?.parent].some((up) => FOLD.test(up?.names ?? ''));
}

/** A shop may put a product's description in a drawer that slides in. */
function isProductDrawer(box: Box): boolean {
  if (box.prose <= box.size / 2 || /cookie|consent|privacy/.test(box.names)) return false;
  return [box, box.parent, box.parent?.parent].some((up) => DETAILS.test(up?.names ?? ''));
}

/** `targets` are the ids that the page's links and buttons point to: what they show is not hidden for good. */
export function isControl(box: Box, targets: () => Set<string>): boolean {
  const { attribs } = box.element;
  switch (box.tag) {
    case 'a':
      return isPermalink(box) || (attribs['href']?.[0] === '#' && SKIP_LABEL.test(labelOf(box)));
    case 'button':
      return isActionButton(box);
    case 'form':
      if (isSearchForm(box)) return true;
      break;
    case 'select':
      return !isProductChoice(box);
    case 'dialog':
      return attribs['open'] === undefined;
    case 'noscript':
      return box.headings === 0 && box.size > 0 && ASKS_FOR_SCRIPTS.test(labelOf(box));
    case 'img':
      return /^[01]$/.test(attribs['width'] ?? '') && /^[01]$/.test(attribs['height'] ?? '') && !attribs['data-src'];
  }
  if (box.role === 'dialog') return !isProductDrawer(box);
  if (box.role === 'alertdialog' || box.role === 'search' || box.tag === 'search') return true;
  return (
    isMarkedHidden(attribs) &&
    box.codeBlocks === 0 &&
    !isPanel(box) &&
    !isFolded(box) &&
    !targets().has(attribs['id'] ?? '')
  );
}

export function targetsOf(boxes: Box[]): Set<string> {
  const targets = new Set<string>();
  for (const { element } of boxes) {
    const { href, 'aria-controls': controls, 'data-target': target, 'data-tab': tab } = element.attribs;
    for (const id of [href?.[0] === '#' ? href : undefined, controls, target, tab])
      if (id) targets.add(id.replace(/^#/, ''));
  }
  targets.delete('');
  return targets;
}
