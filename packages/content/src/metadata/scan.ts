// One pass over the whole page, for the elements that metadata is read from.
import type { AnyNode, Element } from 'domhandler';
import { BLOCKS, NOT_TEXT } from '../tree/elements.ts';
import { collapseSpace, walk } from '../write/walk.ts';

export interface Scan {
  /** The contents of `meta` elements, by their name or property in lower case. */
  meta: Map<string, string[]>;
  jsonLd: Element[];
  /** Microdata items that are no property of another. */
  items: Element[];
  ids: Map<string, Element>;
  /** Each element's place in the document. */
  order: Map<Element, number>;
  base: string | undefined;
  title: string;
}

export function scan(nodes: AnyNode[]): Scan {
  const found: Scan = {
    meta: new Map(),
    jsonLd: [],
    items: [],
    ids: new Map(),
    order: new Map(),
    base: undefined,
    title: '',
  };
  walk(nodes, {
    text() {},
    enter(element) {
      const { name, attribs } = element;
      if (name === 'template') return 'skip';
      found.order.set(element, found.order.size);
      if (attribs['id'] && !found.ids.has(attribs['id'])) found.ids.set(attribs['id'], element);
      if ('itemscope' in attribs && !('itemprop' in attribs)) found.items.push(element);
      if (name === 'title') found.title ||= textOf(element, () => {}).slice(0, 500);
      if (name === 'base') found.base ??= attribs['href'];
      if (name === 'script' && /^\s*application\/ld\+json\b/i.test(attribs['type'] ?? '')) found.jsonLd.push(element);
      const content = name === 'meta' ? attribs['content']?.trim() : undefined;
      if (!content) return undefined;
      for (const key of new Set([attribs['property'], attribs['name']].map((each) => each?.trim().toLowerCase()))) {
        if (key) (found.meta.get(key) ?? found.meta.set(key, []).get(key)!).push(content);
      }
      return undefined;
    },
  });
  return found;
}

/** On one line. `spend` is told of all the work. */
export function textOf(element: Element, spend: (steps: number) => void): string {
  let text = '';
  const space = (): void => void (text += ' ');
  walk(element.children, {
    text(data) {
      spend(data.length);
      text += data;
    },
    enter({ name, children }) {
      spend(1 + children.length);
      if (NOT_TEXT.has(name)) return 'skip';
      if (!BLOCKS.has(name) && name !== 'br') return undefined;
      space();
      return space;
    },
  });
  return collapseSpace(text).trim();
}
