import { Element, isTag, type ChildNode, type ParentNode } from 'domhandler';
import { BLOCKS, names } from '../tree/elements.ts';

const ITEMS = names('caption dd dt li tbody tfoot thead tr');

/** A cell leaves an empty one, to keep the columns, and so does a block, to keep apart the words around it. */
function remainsOf({ name }: Element): ChildNode[] {
  if (!BLOCKS.has(name) || ITEMS.has(name)) return [];
  return [new Element(name === 'td' || name === 'th' ? name : 'div', {})];
}

function setChildren(parent: ParentNode, children: ChildNode[]): void {
  parent.children = children;
  for (const [index, node] of children.entries()) {
    node.parent = parent;
    node.prev = children[index - 1] ?? null;
    node.next = children[index + 1] ?? null;
  }
}

/** Takes elements out of a tree, and can put them back for the tree's other readers. */
export class Removals {
  readonly #originals = new Map<ParentNode, ChildNode[]>();

  /** Each parent is rebuilt once, since taking its children out one by one is quadratic. */
  remove(elements: Element[]): void {
    const removed = new Set(elements);
    for (const parent of new Set(elements.map((element) => element.parent))) {
      if (parent === null) continue;
      if (!this.#originals.has(parent)) this.#originals.set(parent, parent.children);
      setChildren(
        parent,
        parent.children.flatMap((node) => (isTag(node) && removed.has(node) ? remainsOf(node) : node)),
      );
    }
  }

  undo(): void {
    for (const [parent, children] of this.#originals) setChildren(parent, children);
  }
}
