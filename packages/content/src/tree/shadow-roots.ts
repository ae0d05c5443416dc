// Declarative shadow roots (HTML 4.12.3): a host shows its template, and its own children where the slots are.
import { hasChildren, isTag, type ChildNode, type Element, type ParentNode } from 'domhandler';
import type { Edits } from './edits.ts';

export const isShadowRoot = ({ name, attribs }: Element): boolean =>
  name === 'template' && /^(?:open|closed)$/i.test(attribs['shadowrootmode'] ?? attribs['shadowroot'] ?? '');

/** The first slot of each name. Those in another template are that one's. */
function slotsIn(nodes: ChildNode[]): Map<string, Element> {
  const slots = new Map<string, Element>();
  const pending = nodes.toReversed();
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (!isTag(node) || node.name === 'template') continue;
    const name = node.attribs['name'] ?? '';
    if (node.name === 'slot' && !slots.has(name)) slots.set(name, node);
    for (const child of node.children.toReversed()) pending.push(child);
  }
  return slots;
}

/** Call it for an outer host before those within it. A child that has no slot is not shown. */
export function attachShadowRoot(host: ParentNode, edits: Edits): void {
  const content = host.children.filter(isTag).find(isShadowRoot)?.children[0];
  if (!content || !hasChildren(content)) return;
  const shadow = edits.takeChildren(content);
  const assigned = new Map<string, ChildNode[]>();
  for (const node of host.children) {
    if (isTag(node) && isShadowRoot(node)) continue;
    const name = (isTag(node) && node.attribs['slot']) || '';
    if (!assigned.get(name)?.push(node)) assigned.set(name, [node]);
  }
  const slots = slotsIn(shadow);
  edits.setChildren(host, shadow);
  for (const [name, slot] of slots) {
    const nodes = assigned.get(name);
    if (nodes) edits.setChildren(slot, nodes);
  }
}
