// Superscripts, subscripts and note marks. Without a sign, 2³¹ would be read as 231, and 1984³ as 19843.
import { hasChildren, isTag, isText, type AnyNode, type Element } from 'domhandler';
import { BLOCKS } from '../tree/elements.ts';
import { firstNodes, hasClass } from './walk.ts';

/** What is written before an element's text, and after it. */
export type Signs = readonly [string, string];

const ALIGNED = /vertical-align\s*:\s*(sup|sub)/;
const WORD = /[\p{L}\p{N}]/u;
const DIGIT = /\d/;
const ONE_TERM = /^[-−+]?(?:\d+|\p{L}+)$/u;
/** The ends of ordinals and of abbreviations, and trade marks. */
const SUFFIX = /^(?:st|nd|rd|th|ST|ND|RD|TH|er|re|ère|[eè]me|nde|[ºª]|TM|SM|MD|MC)$/;
const isNoteReference = hasClass('footnote footnote-ref footnote-reference footnote-anchor fnref noteref');

const linksToFragment = (node: AnyNode): boolean =>
  isTag(node) && node.name === 'a' && !!node.attribs['href']?.includes('#');

function positionOf({ name, attribs }: Element): string | undefined {
  if (name === 'sup' || name === 'sub') return name;
  return name === 'span' && attribs['style'] !== undefined ? ALIGNED.exec(attribs['style'])?.[1] : undefined;
}

/** The text that follows an element in its line, as far as the next tag. */
function textAfter(element: Element): string {
  let node: AnyNode = element;
  for (let level = 0; level < 3 && !node.next && node.parent; level++) {
    node = node.parent;
    if (isTag(node) && (BLOCKS.has(node.name) || positionOf(node))) return '';
  }
  let next: AnyNode | null | undefined = node.next;
  while (next && hasChildren(next)) {
    if (isTag(next) && (BLOCKS.has(next.name) || positionOf(next))) return '';
    next = next.children[0];
  }
  return next && isText(next) ? next.data : '';
}

/** `before` is the character that the element touches, or is empty after a space. */
export function signsOf(element: Element, before: string): Signs | undefined {
  const position = positionOf(element);
  if (position === undefined && (before === '' || !linksToFragment(element))) return undefined;
  const nodes = firstNodes(element.children, 16);
  const spaced = nodes.map((node) => (isText(node) ? node.data : '')).join('');
  const text = spaced.trim();
  if (!WORD.test(text) || /^[[(].*[\])]$/s.test(text)) return undefined;
  if (position === undefined) {
    const isNote = element.attribs['role'] === 'doc-noteref' || isNoteReference(element) || DIGIT.test(before);
    const isPlain = !nodes.some((node) => isTag(node) && positionOf(node));
    return isNote && isPlain && /^\d{1,3}$/.test(text) ? ['[', ']'] : undefined;
  }
  const { parent } = element;
  const isAllOfLink = parent !== null && isTag(parent) && parent.name === 'a' && parent.children.length === 1;
  if (position === 'sup' && (isAllOfLink || nodes.some(linksToFragment))) return ['[', ']'];
  const following = spaced.endsWith(text) ? textAfter(element) : ' ';
  const after = following.charAt(0);
  const joinsNumber = DIGIT.test(after) && DIGIT.test(text.at(-1)!);
  if (position === 'sup') {
    // The top of a fraction, as in 3½.
    if (/^[/⁄]$/.test(following) && /^\d+$/.test(text)) return DIGIT.test(before) ? [' ', ''] : undefined;
    if ((before === '' && !joinsNumber) || SUFFIX.test(text)) return undefined;
  } else {
    // H2O is how people write it, and search for it.
    const isCount = /^\d+$/.test(text) && !DIGIT.test(before);
    if ((isCount || before === '' || before === '/' || before === '⁄') && !joinsNumber) return undefined;
  }
  const sign = position === 'sup' ? '^' : '_';
  return ONE_TERM.test(text) && !WORD.test(after) && !nodes.some((node) => isTag(node) && positionOf(node))
    ? [sign, '']
    : [`${sign}(`, ')'];
}
