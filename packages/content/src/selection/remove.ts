import { Element, isTag, type ChildNode } from 'domhandler';
import { Edits } from '../tree/edits.ts';
import { BLOCKS, names } from '../tree/elements.ts';

const ITEMS = names('caption dd dt li tbody tfoot thead tr');

/** A cell leaves an empty one, to keep the columns, and so does a block, to keep apart the words around it. */
function remainsOf({ name }: Element): ChildNode[] {
  if (!BLOCKS.has(name) || ITEMS.has(name)) return [];
  return [new Element(name === 'td' || name === 'th' ? name : 'div', {})];
}

export class Removals extends Edits {
  /** Each parent is rebuilt once, since taking its children out one by one is quadratic. */
  remove(elements: Element[]): void {
    const removed = new Set(elements);
    for (const parent of new Set(elements.map((element) => element.parent))) {
      if (parent === null) continue;
      this.setChildren(
        parent,
        parent.children.flatMap((node) => (isTag(node) && removed.has(node) ? remainsOf(node) : node)),
      );
    }
  }
}
