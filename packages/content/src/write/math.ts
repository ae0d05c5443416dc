// The TeX source of a formula, where the page carries it.
import { isTag, isText, type AnyNode, type Element } from 'domhandler';
import { findNear, hasClass } from './walk.ts';

export interface Formula {
  tex: string;
  isBlock: boolean;
}

/** KaTeX and MediaWiki put a drawing of the formula beside its MathML. */
const isWrapper = hasClass('katex mwe-math-element');
/** Sphinx, Pandoc and MkDocs leave the source for MathJax to draw. */
const isSource = hasClass('math arithmatex');
const DELIMITED = /^\\([([])(.*)\\[)\]]$/s;

const ownText = ({ children }: Element): string => children.map((child) => (isText(child) ? child.data : '')).join('');
const isMath = (node: AnyNode): boolean => isTag(node) && node.name === 'math';
const isTex = (node: AnyNode): boolean => isTag(node) && node.attribs['encoding'] === 'application/x-tex';

export function formulaOf(element: Element): Formula | null {
  const { name, attribs } = element;
  if (name === 'script' && attribs['type']?.startsWith('math/tex')) {
    return { tex: ownText(element), isBlock: attribs['type'].includes('display') };
  }
  if (isSource(element)) {
    const [, bracket, tex] = DELIMITED.exec(ownText(element).trim()) ?? [];
    if (tex !== undefined) return { tex, isBlock: bracket === '[' };
  }
  const math = name === 'math' || isWrapper(element) ? findNear(element, 2, isMath) : undefined;
  if (!math || !isTag(math)) return null;
  const annotation = findNear(math, 2, isTex);
  const tex = annotation && isTag(annotation) ? ownText(annotation) : math.attribs['alttext'];
  return tex ? { tex, isBlock: math.attribs['display'] === 'block' } : null;
}
