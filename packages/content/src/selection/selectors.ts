// --content and --drop. Selectors such as `:nth-child` and `:has` are quadratic, so their steps are counted.
import { select } from 'cheerio-select';
import { hasChildren, isTag, isText, type AnyNode, type Document, type Element } from 'domhandler';
import * as domutils from 'domutils';
import { PageLimitError } from '../tree/parse.ts';

/** Enough for `tr:nth-child(2)` on a table of 8,000 rows. */
export const MAX_SELECTOR_STEPS = 100_000_000;

/** In the page's order, and without those that are inside another. */
export function outermostMatches(document: Document, selector: string, maxSteps = MAX_SELECTOR_STEPS): Element[] {
  let steps = 0;
  const step = <Value>(value: Value, cost = 1): Value => {
    steps += cost;
    if (steps > maxSteps) throw new PageLimitError(`the selector "${selector}" takes too many steps on this page`);
    return value;
  };
  const getText = (node: AnyNode | AnyNode[]): string => {
    if (Array.isArray(node)) return node.map(getText).join('');
    if (isText(node)) return step(node.data, node.data.length);
    return step(hasChildren(node) ? getText(node.children) : '');
  };
  const adapter: typeof domutils = {
    ...domutils,
    getText,
    isTag: (node): node is Element => step(isTag(node)),
    getName: (element) => step(element.name),
    getAttributeValue: (element, name) =>
      step(Object.hasOwn(element.attribs, name) ? element.attribs[name] : undefined),
    existsOne: (test, nodes) => domutils.existsOne((element) => step(test(element)), nodes),
  };
  const matches = new Set(select(selector, document, { adapter }));
  const outermost: Element[] = [];
  const pending: AnyNode[] = [document];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (isTag(node) && matches.has(node)) outermost.push(node);
    else if (hasChildren(node)) for (const child of node.children.toReversed()) pending.push(child);
  }
  return outermost;
}
