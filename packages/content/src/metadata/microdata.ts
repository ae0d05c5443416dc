// HTML 5.2.4 and 5.2.5, "Values" and "Associating names with items", in the JSON of 5.3.
import type { MicrodataItem } from '@crawlfleet/model';
import type { Element } from 'domhandler';
import { walk } from '../write/walk.ts';
import { textOf, type Scan } from './scan.ts';

const MAX_DEPTH = 20;
/** Elements visited and characters given. Nested properties and `itemref` can repeat a page many times over. */
const MAX_STEPS = 5_000_000;

const attributeOf = (attribute: string, tags: string): [string, string][] =>
  tags.split(' ').map((tag) => [tag, attribute]);
const URL_ATTRIBUTES = new Map([
  ...attributeOf('src', 'audio embed iframe img source track video'),
  ...attributeOf('href', 'a area link'),
  ...attributeOf('data', 'object'),
]);
const TEXT_ATTRIBUTES = new Map([...attributeOf('value', 'data meter'), ...attributeOf('datetime', 'time')]);

const tokensOf = (list = ''): string[] => [...new Set(list.split(/\s+/).filter(Boolean))];

class TooMuch extends Error {}

export function readMicrodata({ items, ids, order }: Scan, base: string, faults: Set<string>): MicrodataItem[] {
  let steps = 0;
  function spend(more: number): void {
    if ((steps += more) > MAX_STEPS) throw new TooMuch();
  }

  function propertiesOf(root: Element): Element[] {
    const seen = new Set([root]);
    const referred = tokensOf(root.attribs['itemref']).flatMap((id) => ids.get(id) ?? []);
    spend(root.children.length + (root.attribs['itemref']?.length ?? 0));
    const properties: Element[] = [];
    walk([...root.children, ...referred], {
      text() {},
      enter(element) {
        if (seen.has(element) || !order.has(element)) return 'skip';
        seen.add(element);
        spend(1 + element.children.length);
        if (element.attribs['itemprop']) properties.push(element);
        return 'itemscope' in element.attribs ? 'skip' : undefined;
      },
    });
    return properties.sort((one, other) => order.get(one)! - order.get(other)!);
  }

  /** The standard gives `content` only to `meta`, but schema.org's examples put it on anything. */
  function valueOf(element: Element): string {
    const { name, attribs } = element;
    const reference = attribs[URL_ATTRIBUTES.get(name) ?? ''];
    if (reference !== undefined) return URL.parse(reference, base)?.href ?? '';
    return attribs['content'] ?? attribs[TEXT_ATTRIBUTES.get(name) ?? ''] ?? textOf(element, spend);
  }

  function itemOf(root: Element, outer: Element[]): MicrodataItem {
    const path = [...outer, root];
    const properties = new Map<string, (string | MicrodataItem)[]>();
    for (const element of propertiesOf(root)) {
      const { itemprop = '', itemscope } = element.attribs;
      if (itemscope !== undefined && (path.includes(element) || path.length === MAX_DEPTH)) {
        faults.add(`A microdata item lies within itself or more than ${MAX_DEPTH} deep, and was left out there.`);
        continue;
      }
      spend(itemprop.length);
      for (const name of tokensOf(itemprop)) {
        const value = itemscope === undefined ? valueOf(element) : itemOf(element, path);
        spend(typeof value === 'string' ? value.length : 30);
        (properties.get(name) ?? properties.set(name, []).get(name)!).push(value);
      }
    }
    const { itemtype = '', itemid } = root.attribs;
    const id = itemid && (URL.parse(itemid, base)?.href ?? itemid);
    spend(itemtype.length + (id?.length ?? 0));
    return { type: tokensOf(itemtype), ...(id && { id }), properties: Object.fromEntries(properties) };
  }

  const read: MicrodataItem[] = [];
  try {
    for (const item of items) read.push(itemOf(item, []));
  } catch (error) {
    if (!(error instanceof TooMuch)) throw error;
    faults.add(
      `The microdata is too large, so ${items.length - read.length} of its ${items.length} items were left out.`,
    );
  }
  return read;
}
