// A formula as TeX: its source where the page carries it, or else what its MathML says.
import { isTag, isText, type AnyNode, type Element } from 'domhandler';
import { texOf } from './mathml.ts';
import { findNear, hasClass } from './walk.ts';

export interface Formula {
  tex: string;
  isBlock: boolean;
}

/** KaTeX and MediaWiki put a drawing of the formula beside its MathML, as MathJax does in `mjx-container`. */
const isWrapper = hasClass('katex mwe-math-element');
/** MathJax 2 puts its drawings before the script that holds the source. */
const isDrawing = hasClass(
  'MathJax MathJax_Preview MathJax_Display MathJax_SVG MathJax_SVG_Display MathJax_CHTML MJXc-display',
);
/** Pandoc leaves the source for KaTeX without delimiters. */
const isSource = hasClass('math');
/** Pictures whose `alt` is the source: Doxygen's, MediaWiki's, Sphinx's and WordPress's. */
const isPicture = hasClass('formulaInl formulaDsp mwe-math-fallback-image-\\w+ math latex tex');
const isDisplayed = hasClass('display formulaDsp mwe-math-fallback-image-display');
const DELIMITERS = /^(?:\$\$?|\\[([])|(?:\$\$?|\\[)\]])$/g;
const NO_FORMULA: Formula = { tex: '', isBlock: false };

const ownText = ({ children }: Element): string => children.map((child) => (isText(child) ? child.data : '')).join('');
const isMath = (node: AnyNode): boolean => isTag(node) && node.name === 'math';
const isTex = (node: AnyNode): boolean =>
  isTag(node) && /^(?:application\/x-)?(?:la)?tex$/i.test(node.attribs['encoding'] ?? '');
const isScript = (node: AnyNode | null | undefined): boolean =>
  !!node && isTag(node) && node.name === 'script' && !!node.attribs['type']?.startsWith('math/tex');

/** A formula is written on one line, where a comment would take in all that follows it. */
export const withoutComments = (tex: string): string =>
  tex.replace(/\\[^]|%[^\n]*\n?/g, (token) => (token.startsWith('%') && token.endsWith('\n') ? ' ' : token));

function fromMathml(math: Element): Formula {
  const annotation = findNear(math, 2, isTex);
  const source = annotation && isTag(annotation) ? ownText(annotation) : math.attribs['alttext'];
  return { tex: source || texOf(math), isBlock: math.attribs['display'] === 'block' };
}

/** Its TeX is empty for a drawing of a formula that is written from elsewhere. */
export function formulaOf(element: Element): Formula | null {
  const { name, attribs, children, next } = element;
  if (name === 'math') return fromMathml(element);
  if (isScript(element)) return { tex: ownText(element), isBlock: attribs['type']!.includes('display') };
  if (name === 'img' && attribs['alt'] && isPicture(element))
    return { tex: attribs['alt'].trim().replace(DELIMITERS, ''), isBlock: isDisplayed(element) };
  if (name !== 'mjx-container' && !/math|katex|mjx/i.test(attribs['class'] ?? '')) return null;
  if (isDrawing(element) && (isScript(next) || isScript(next?.next))) return NO_FORMULA;
  if (isSource(element) && children.every(isText) && /[\\^_]/.test(ownText(element)))
    return { tex: ownText(element), isBlock: isDisplayed(element) };
  const math = name === 'mjx-container' || isWrapper(element) ? findNear(element, 2, isMath) : undefined;
  return math && isTag(math) ? fromMathml(math) : null;
}
