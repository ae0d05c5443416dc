// TeX that a page leaves in its text for MathJax or KaTeX to draw. It is marked as the formula that it will be.
import { Element, isTag, isText, Text, type ChildNode, type ParentNode } from 'domhandler';
import { textContent } from 'domutils';
import type { Edits } from './edits.ts';
import { names } from './elements.ts';

const VERBATIM = names('code kbd math pre samp script style textarea title tt');
const TYPESETTER = /mathjax|katex|renderMathInElement/i;
const DOLLAR_SETTING = /\[\s*(["'])\$\1\s*,|left["']?\s*:\s*(["'])\$\2/;
/** Sphinx, Pandoc and MkDocs mark the source. */
const SOURCE_CLASS = /(?:^|\s)(?:math|arithmatex)(?:\s|$)/;
const SURELY_TEX = /\\[A-Za-z]{2,}|[_^]\{/;
/** No part runs past the next opening delimiter of its kind, so the search is linear. */
const FORMULA = new RegExp(
  [
    /\$\$(?<block>[^$]+)\$\$/,
    /\\\[(?<bracketed>(?:[^\\]|\\[^[\]]){1,10000})\\\]/,
    /\\\((?<inline>(?:[^\\]|\\[^()]){1,10000})\\\)/,
    /(?<environment>\\begin\{(?<name>(?:align(?:at|ed)?|array|cases|eqnarray|equation|flalign|gather|multline|split|[bpv]?matrix)\*?)\}(?:(?!\\begin\{\k<name>\})[^]){1,10000}?\\end\{\k<name>\})/,
    // As in Pandoc, so that "$5 or $6" is no formula.
    /(?<![\\\w$])\$(?<dollars>[^\s$](?:[^$]*[^\s$\\])?)\$(?![\d$])/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

/** Stands for a `br`, which a formula may hold. The parser leaves none in a page's text. */
const BREAK = '\0';

const isBreak = (node: ChildNode): boolean => isTag(node) && node.name === 'br';
export const holdsNoTex = ({ name }: Element): boolean => VERBATIM.has(name);
export const mayHoldTex = (text: string): boolean => text.includes('$') || text.includes('\\');

interface Typesetter {
  isLoaded: boolean;
  readsDollars: boolean;
}

/** Null if the text has no formula. Without a typesetter, only what can be nothing but TeX is one. */
function splitText(text: string, { isLoaded, readsDollars }: Typesetter): ChildNode[] | null {
  const nodes: ChildNode[] = [];
  let end = 0;
  for (const { 0: whole, index, groups = {} } of text.matchAll(FORMULA)) {
    const { block, bracketed, environment, inline, dollars } = groups;
    const tex = (block ?? bracketed ?? environment ?? inline ?? dollars ?? '').replaceAll(BREAK, '\n');
    const isExpected = dollars === undefined ? isLoaded : readsDollars || (isLoaded && /[_^]/.test(tex));
    if (!isExpected && !SURELY_TEX.test(tex)) continue;
    const display = (inline ?? dollars) === undefined ? 'block' : 'inline';
    nodes.push(new Text(text.slice(end, index)), new Element('math', { alttext: tex, display }, [new Text(tex)]));
    end = index + whole.length;
  }
  return end === 0 ? null : [...nodes, new Text(text.slice(end))];
}

function withBreaks(node: ChildNode): ChildNode[] {
  if (!isText(node)) return [node];
  return node.data
    .split(BREAK)
    .flatMap((line, at) => (at > 0 ? [new Element('br', {}), new Text(line)] : new Text(line)));
}

function markIn(parent: ParentNode, typesetter: Typesetter, edits: Edits): void {
  const children: ChildNode[][] = [];
  let stretch: ChildNode[] = [];
  let isChanged = false;
  const endStretch = (): void => {
    const nodes = splitText(stretch.map((node) => (isText(node) ? node.data : BREAK)).join(''), typesetter);
    children.push(nodes?.flatMap(withBreaks) ?? stretch);
    isChanged ||= nodes !== null;
    stretch = [];
  };
  for (const node of parent.children) {
    if (isText(node) || isBreak(node)) stretch.push(node);
    else {
      endStretch();
      children.push([node]);
    }
  }
  endStretch();
  if (isChanged) edits.setChildren(parent, children.flat());
}

export function markTex(parents: Set<ParentNode>, scripts: Element[], edits: Edits): void {
  if (parents.size === 0) return;
  const sources = scripts
    .map((script) => `${Object.values(script.attribs).join(' ')} ${textContent(script)}`)
    .filter((source) => TYPESETTER.test(source));
  const page = { isLoaded: sources.length > 0, readsDollars: sources.some((source) => DOLLAR_SETTING.test(source)) };
  for (const parent of parents) {
    const isSource = isTag(parent) && SOURCE_CLASS.test(parent.attribs['class'] ?? '');
    markIn(parent, isSource ? { isLoaded: true, readsDollars: true } : page, edits);
  }
}
