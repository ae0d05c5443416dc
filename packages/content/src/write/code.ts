// Blocks of code, as syntax highlighters mark them up.
import { isTag, isText, type AnyNode, type Element } from 'domhandler';
import { names } from '../tree/elements.ts';
import { signsOf } from './superscripts.ts';
import { findNear, hasClass, isNotText, walk } from './walk.ts';

const LINES = names('div li p pre tr');
const isLineSpan = hasClass('line code-line token-line');
const isNamedGutter = hasClass(`blob-num gutter hljs-ln-numbers line-number line-numbers line-numbers-rows
  line-numbers-wrapper lineno linenodiv linenos linenumber ln lnt rouge-gutter`);

const hasWords = (node: AnyNode): boolean => isText(node) && /[^\d\s.:|]/.test(node.data);
const isPre = (node: AnyNode): boolean => isTag(node) && node.name === 'pre';
const isCode = (node: AnyNode): boolean => isPre(node) || (isTag(node) && node.name === 'code');

/** The class alone is not enough: Prism puts `line-numbers` on the code itself. */
function isGutter(element: Element): boolean {
  if (!isNamedGutter(element) || element.name === 'code') return false;
  const depth = 4;
  const isTooDeep = (node: AnyNode, left: number): boolean =>
    'children' in node && (left === 0 || node.children.some((child) => isTooDeep(child, left - 1)));
  return !findNear(element, depth, hasWords) && !isTooDeep(element, depth);
}

/** Line numbers in a cell or a box of their own, next to the code. */
export function isGutterBesideCode(element: Element): boolean {
  if (!isGutter(element)) return false;
  return (['prev', 'next'] as const).some((side) => {
    let sibling = element[side];
    while (sibling && !isTag(sibling)) sibling = sibling[side];
    return sibling !== null && findNear(sibling, 3, isCode) !== undefined;
  });
}

export function codeOf(pre: Element): string {
  let code = '';
  let last = '\n';
  let isLineOver = false;
  const add = (text: string): void => {
    if (text === '') return;
    if (isLineOver && last !== '\n' && !text.startsWith('\n')) code += '\n';
    code += text;
    last = text.at(-1)!;
    isLineOver = false;
  };
  const endLine = (): void => void (isLineOver = true);
  walk(pre.children, {
    text: add,
    enter(element) {
      if (isNotText(element) || element.name === 'button' || isGutter(element)) return 'skip';
      if (element.name === 'br') add('\n');
      const signs = element.name === 'sup' || element.name === 'sub' ? signsOf(element, last.trim()) : undefined;
      if (signs) {
        add(signs[0]);
        return () => add(signs[1]);
      }
      if (!LINES.has(element.name) && !isLineSpan(element)) return undefined;
      if (last !== '\n') add('\n');
      return LINES.has(element.name) ? endLine : undefined;
    },
  });
  code = code
    .replace(/\r\n?/g, '\n')
    .replace(/[\0-\x08\x0b-\x1f\u00a0]/g, ' ')
    .trimEnd();
  // Blank lines at the start go, and the first line's indentation stays.
  return code.slice(code.lastIndexOf('\n', code.search(/\S/)) + 1);
}

const NAME = /^\w[\w+#.-]{0,29}$/;
const IN_OWN_CLASS = /(?:^|\s)(?:language-|lang-|highlight-|src-|brush:\s*|sourceCode\s+)([^\s;]+)/;
/** `lang-` is missing here: on a wrapper it is as often a human language. */
const IN_WRAPPER_CLASS = /(?:^|\s)(?:language-|highlight-(?:source-|text-)?)(\S+)/;
const NO_LANGUAGE = names('auto default none nohighlight plain plaintext undefined');
/** A class with no prefix counts only if it is one of these. */
const WELL_KNOWN = names(`bash c cpp csharp css diff go haskell html java javascript js json kotlin lua perl php python
  ruby rust scala sh shell sql swift toml ts typescript xml yaml`);
/** Sphinx names the language two levels up, and six when the code is in a table with line numbers. */
const WRAPPERS = names('code div figure table tbody td tr');
const MAX_WRAPPERS = 7;

function namedLanguage({ attribs }: Element, pattern: RegExp): string | undefined {
  const classes = attribs['class'] ?? '';
  // A wrapper is read once for each block in it.
  if (classes.length > 500) return undefined;
  return (
    attribs['data-language'] ??
    attribs['data-lang'] ??
    pattern.exec(classes)?.[1] ??
    classes.split(' ').find((name) => WELL_KNOWN.has(name))
  );
}

/** Empty if the page does not say. */
export function languageOf(pre: Element): string {
  const code = pre.children.filter(isTag).find((child) => child.name === 'code');
  let name = (code && namedLanguage(code, IN_OWN_CLASS)) ?? namedLanguage(pre, IN_OWN_CLASS);
  if (WELL_KNOWN.has(pre.attribs['lang'] ?? '')) name ??= pre.attribs['lang'];
  let wrapper = pre.parent;
  for (let level = 0; level < MAX_WRAPPERS && wrapper && isTag(wrapper) && WRAPPERS.has(wrapper.name); level++) {
    name ??= namedLanguage(wrapper, IN_WRAPPER_CLASS);
    wrapper = wrapper.parent;
  }
  return name !== undefined && NAME.test(name) && !NO_LANGUAGE.has(name) ? name.toLowerCase() : '';
}
