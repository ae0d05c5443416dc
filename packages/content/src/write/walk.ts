import { isTag, isText, type AnyNode, type Element } from 'domhandler';
import { names } from '../tree/elements.ts';

/** Source code, metadata, ruby readings, and what is shown only by a browser that lacks a feature. */
const NOT_TEXT = names(`annotation annotation-xml audio canvas datalist desc head iframe metadata noembed noframes rp rt
  script style template title video`);

export const isNotText = (element: Element): boolean => NOT_TEXT.has(element.name);

/** 'skip' leaves the element's children out. A function is called after them. */
export type Visit = 'skip' | (() => void) | undefined;

export interface Visitor {
  enter(element: Element): Visit;
  text(data: string): void;
}

/** In document order, without recursion: markup may nest deeper than the call stack. */
export function walk(nodes: readonly AnyNode[], visitor: Visitor): void {
  const pending: (AnyNode | (() => void))[] = nodes.toReversed();
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (typeof next === 'function') next();
    else if (isText(next)) visitor.text(next.data);
    else if ('children' in next) {
      const visit = isTag(next) ? visitor.enter(next) : undefined;
      if (visit === 'skip') continue;
      if (visit) pending.push(visit);
      for (let index = next.children.length - 1; index >= 0; index--) pending.push(next.children[index]!);
    }
  }
}

/** Looks only `depth` levels down, so that asking it of every element takes linear time. */
export function findNear(node: AnyNode, depth: number, test: (node: AnyNode) => boolean): AnyNode | undefined {
  if (test(node)) return node;
  if (depth === 0 || !('children' in node)) return undefined;
  for (const child of node.children) {
    const found = findNear(child, depth - 1, test);
    if (found) return found;
  }
  return undefined;
}

/** The first few nodes at any depth, in document order. */
export function firstNodes(nodes: readonly AnyNode[], count: number, found: AnyNode[] = []): AnyNode[] {
  for (const node of nodes) {
    if (found.length >= count) break;
    found.push(node);
    if (isTag(node)) firstNodes(node.children, count, found);
  }
  return found;
}

/** Makes a test for any of the classes. */
export function hasClass(list: string): (element: Element) => boolean {
  const pattern = new RegExp(`(?:^|\\s)(?:${[...names(list)].join('|')})(?:\\s|$)`);
  return ({ attribs }) => attribs['class'] !== undefined && pattern.test(attribs['class']);
}

/** White space of any kind, and control characters, become single spaces. Soft hyphens go. */
export const collapseSpace = (text: string): string =>
  text.replaceAll('\u00ad', '').replace(/[\s\0-\x1f]{2,}|[^\S ]|[\0-\x1f]/g, ' ');
