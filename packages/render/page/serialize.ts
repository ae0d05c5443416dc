// Runs in an isolated world, where the page's scripts have replaced nothing.

const inert = document.implementation.createHTMLDocument();

/** Shadow hosts, the slots within them, and the ancestors of both: what `outerHTML` would get wrong. */
function findComposed(root: Document | ShadowRoot, found = new Set<Element>()): Set<Element> {
  for (const element of root.querySelectorAll('*')) {
    if (element.shadowRoot) findComposed(element.shadowRoot, found);
    else if (!(element instanceof HTMLSlotElement && root instanceof ShadowRoot)) continue;
    for (let each: Element | null = element; each && !found.has(each);) {
      found.add(each);
      each = each.parentNode instanceof ShadowRoot ? each.parentNode.host : each.parentElement;
    }
  }
  return found;
}

/** Writes each open shadow root in its host's place, as it is shown, so that readers of plain HTML see it. */
function flatten(node: Node, composed: Set<Element>): string {
  if (node instanceof Text) return node.data.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  if (!(node instanceof Element)) return '';
  if (!composed.has(node)) return node.outerHTML;
  const all = (nodes: Iterable<Node>) => Array.from(nodes, (each) => flatten(each, composed)).join('');
  if (node instanceof HTMLSlotElement) return all(node.assignedNodes().length ? node.assignedNodes() : node.childNodes);
  // Children without a slot are not shown now, but may be the other panels of a set of tabs.
  const unslotted = () => [...node.childNodes].filter((child) => !('assignedSlot' in child && child.assignedSlot));
  const children = node.shadowRoot ? [...node.shadowRoot.childNodes, ...unslotted()] : node.childNodes;
  const empty = inert.importNode(node, false).outerHTML;
  const endTag = empty.lastIndexOf('</');
  return endTag < 0 ? empty : empty.slice(0, endTag) + all(children) + empty.slice(endTag);
}

/** After `pushState`, relative links lead elsewhere than a reader who knows only the page's URL would think. */
function pinBase(url: string): void {
  const withoutHash = (each: string) => each.split('#')[0]!;
  if (withoutHash(location.href) === withoutHash(url) || document.querySelector('base[href]')) return;
  document.head?.prepend(Object.assign(document.createElement('base'), { href: withoutHash(location.href) }));
}

/** Null if it is longer than `maxLength`. */
export function serialize(url: string, maxLength: number): string | null {
  if (!location.protocol.startsWith('http')) throw new Error(`It went to ${location.href.slice(0, 100)}`);
  pinBase(url);
  const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : '';
  const html = doctype + flatten(document.documentElement, findComposed(document));
  return html.length > maxLength ? null : html;
}
