import type { ChildNode, ParentNode } from 'domhandler';

function link(parent: ParentNode, children: ChildNode[]): void {
  parent.children = children;
  for (const [index, node] of children.entries()) {
    node.parent = parent;
    node.prev = children[index - 1] ?? null;
    node.next = children[index + 1] ?? null;
  }
}

/** Changes a tree, and can put it back for the tree's other readers. */
export class Edits {
  readonly #originals = new Map<ParentNode, ChildNode[]>();

  setChildren<Parent extends ParentNode>(parent: Parent, children: ChildNode[]): Parent {
    if (!this.#originals.has(parent)) this.#originals.set(parent, parent.children);
    link(parent, children);
    return parent;
  }

  /** Empties a node, so that its children can be put elsewhere. */
  takeChildren(parent: ParentNode): ChildNode[] {
    const { children } = parent;
    this.setChildren(parent, []);
    return children;
  }

  undo(): void {
    for (const [parent, children] of this.#originals) link(parent, children);
  }
}
