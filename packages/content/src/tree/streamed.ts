// React sends what is slow to render at the end of a page, hidden, with a script that moves it to its placeholder.
import { isComment, isTag, type ChildNode, type Element, type ParentNode } from 'domhandler';
import { textContent } from 'domutils';
import type { Edits } from './edits.ts';

/** S is a segment of content. B stands before a fallback that it replaces, and P stands alone. */
const PART = /[BPS]:[\da-f]+$/;
const SEGMENT = /S:[\da-f]+$/;
const MOVE = /\$R[CRS]\("([^"]{1,100})", ?"([^"]{1,100})"/g;

const idOf = (element: Element): string => element.attribs['id'] ?? '';

export const isStreamPart = (element: Element): boolean => idOf(element).includes(':') && PART.test(idOf(element));

/** The segment of each placeholder. Their numbers are the same unless a script says otherwise. */
function pairUp(parts: Element[], scripts: Element[]): Map<ChildNode, Element> {
  const moves = new Map<string, string>();
  for (const script of scripts) {
    for (const [, first = '', second = ''] of textContent(script).matchAll(MOVE))
      moves.set(first, second).set(second, first);
  }
  const segments = new Map(parts.filter((part) => SEGMENT.test(idOf(part))).map((part) => [idOf(part), part]));
  const pairs = new Map<ChildNode, Element>();
  for (const placeholder of parts.filter(({ name }) => name === 'template')) {
    const id = moves.get(idOf(placeholder)) ?? idOf(placeholder).replace(/[BP](?=:[\da-f]+$)/, 'S');
    const segment = segments.get(id);
    const isAnothers = !moves.has(idOf(placeholder)) && moves.has(id);
    if (!segment || segment === placeholder || isAnothers) continue;
    pairs.set(placeholder, segment);
    segments.delete(id);
  }
  return pairs;
}

/** Comments enclose a fallback, as `<!--$?-->` and `<!--/$-->`, and it may hold others. */
function dropFallback(pending: ChildNode[]): void {
  for (let open = 1; open > 0 && pending.length > 0;) {
    const node = pending.pop()!;
    if (isComment(node)) open += node.data === '/$' ? -1 : Number(node.data.startsWith('$'));
  }
}

export function placeStreamedContent(parts: Element[], scripts: Element[], edits: Edits): void {
  if (parts.length === 0) return;
  const pairs = pairUp(parts, scripts);
  const segments = new Set<ParentNode>(pairs.values());
  for (const parent of new Set([...pairs.keys()].map((placeholder) => placeholder.parent))) {
    // A segment's own placeholders are filled when it is placed.
    if (!parent || segments.has(parent)) continue;
    const children: ChildNode[] = [];
    const pending = parent.children.toReversed();
    for (let node = pending.pop(); node; node = pending.pop()) {
      const segment = pairs.get(node);
      if (!segment || !isTag(node)) {
        children.push(node);
        continue;
      }
      const before = children.at(-1);
      // A minifier may have removed the comments. Nothing then says where the fallback ends, so it stays.
      if (/B:[\da-f]+$/.test(idOf(node)) && before && isComment(before)) dropFallback(pending);
      for (const child of edits.takeChildren(segment).toReversed()) pending.push(child);
    }
    edits.setChildren(parent, children);
  }
}
