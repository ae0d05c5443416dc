// The DOM as it is shown: each open shadow root in its host's place, so that readers of plain HTML see it.

const inert = document.implementation.createHTMLDocument();

export const escapeText = (text: string): string => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');

/** The start tag, and the end tag if it has one. A slot has neither, since it stands for what fills it. */
export function tagsOf(element: Element): [string, string] {
  if (element instanceof HTMLSlotElement && element.getRootNode() instanceof ShadowRoot) return ['', ''];
  const empty = inert.importNode(element, false).outerHTML;
  const end = empty.lastIndexOf('</');
  return end < 0 ? [empty, ''] : [empty.slice(0, end), empty.slice(end)];
}

export function childrenOf(element: Element): Node[] {
  if (element instanceof HTMLSlotElement && element.assignedNodes().length > 0) return element.assignedNodes();
  const children = [];
  for (let child = element.firstChild; child; child = child.nextSibling) children.push(child);
  if (!element.shadowRoot) return children;
  // Children without a slot are not shown now, but may be the other panels of a set of tabs.
  const unslotted = children.filter((child) => !('assignedSlot' in child && child.assignedSlot));
  return [...element.shadowRoot.childNodes, ...unslotted];
}

export function parentOf(node: Node): Node | null {
  const slot = node instanceof Element || node instanceof Text ? node.assignedSlot : null;
  return slot ?? (node instanceof ShadowRoot ? node.host : node.parentNode);
}

/** Those in shadow roots too. */
export function allElements(root: Document | ShadowRoot = document, found: Element[] = []): Element[] {
  for (const element of root.querySelectorAll('*')) {
    found.push(element);
    if (element.shadowRoot) allElements(element.shadowRoot, found);
  }
  return found;
}

/** Shadow hosts, the slots within them, and the ancestors of both: what `outerHTML` would get wrong. */
function findComposed(): Set<Node> {
  const found = new Set<Node>();
  for (const element of allElements()) {
    if (!element.shadowRoot && !(element instanceof HTMLSlotElement)) continue;
    for (let each: Node | null = element; each && !found.has(each);) {
      found.add(each);
      each = each instanceof ShadowRoot ? each.host : each.parentNode;
    }
  }
  return found;
}

export function currentHtml(): string {
  const composed = findComposed();
  const write = (node: Node): string => {
    if (node instanceof Text) return escapeText(node.data);
    if (!(node instanceof Element)) return '';
    if (!composed.has(node)) return node.outerHTML;
    const [start, end] = tagsOf(node);
    return start + childrenOf(node).map(write).join('') + end;
  };
  return write(document.documentElement);
}
