import { childrenOf, escapeText, parentOf, tagsOf } from './markup.ts';
import { documentPane, isInnerPane } from './panes.ts';

/** A place within all that a pane scrolls over, so scrolling does not change it. */
export interface Box {
  pane: Element;
  top: number;
  bottom: number;
  left: number;
  right: number;
}

/** A node as it was at one time. A list may since have used the same node for another row. */
export interface Snapshot {
  node: Node;
  start: string;
  children: Snapshot[];
  end: string;
  /** Its text, links and images, by which a row is known when it is drawn again. */
  content: string;
  /** Of its HTML. */
  length: number;
  /** With its descendants. Null for what is hidden or does not scroll with its pane, and for bare text. */
  box: Box | null;
  /** It, or a part of it, has left the DOM. */
  hasRemoved?: boolean;
}

/** `offset` turns a height in the window into one in the pane. */
type Frame = { pane: Element; offset: number } | null;

const NOT_SHOWN = new Set('head script style template noscript iframe noembed noframes xmp'.split(' '));
const CHANGES = { subtree: true, childList: true, characterData: true, attributes: true };

export const htmlOf = ({ start, children, end }: Snapshot): string => start + children.map(htmlOf).join('') + end;

/** The document as it is now. */
export function takeSnapshot(): Snapshot {
  const snapshots = new Snapshots();
  const snapshot = snapshots.take();
  snapshots.stop();
  return snapshot;
}

/** Takes snapshots of the document. Each shares with the last what has neither changed nor moved. */
export class Snapshots {
  /** Goes up when nodes, text or links change. Other attributes change all the time in animations. */
  changes = 0;
  /** Whether any of those changes did more than add. */
  hasReplaced = false;
  readonly #last = new WeakMap<Node, { snapshot: Snapshot; top: number }>();
  readonly #observer = new MutationObserver((records) => this.#forget(records));

  /** What changes is noticed from now on. */
  watch(root: Document | ShadowRoot): void {
    this.#observer.observe(root, CHANGES);
  }

  stop(): void {
    this.#observer.disconnect();
  }

  take(): Snapshot {
    this.#forget(this.#observer.takeRecords());
    return this.#of(document.documentElement, { pane: documentPane(), offset: scrollY });
  }

  #forget(records: MutationRecord[]): void {
    for (const { type, target, attributeName, removedNodes } of records) {
      if (type !== 'attributes' || attributeName === 'href') {
        this.changes++;
        this.hasReplaced ||= type !== 'childList' || removedNodes.length > 0;
      }
      for (let node: Node | null = target; node; node = parentOf(node)) this.#last.delete(node);
    }
  }

  #of(node: Node, outer: Frame): Snapshot {
    if (node instanceof Text) return leaf(node, escapeText(node.data), node.data.trim());
    if (!(node instanceof Element)) return leaf(node, '', '');
    if (NOT_SHOWN.has(node.localName)) return leaf(node, node.outerHTML, '');
    const rect = node.getBoundingClientRect();
    const top = outer ? Math.round(rect.top + outer.offset) : 0;
    const last = this.#last.get(node);
    if (last?.top === top) return last.snapshot;
    if (node.shadowRoot) this.watch(node.shadowRoot);

    const style = getComputedStyle(node);
    const frame = outer && !isPinned(style, rect, outer.pane) ? outer : null;
    const inner = isInnerPane(node, style) ? { pane: node, offset: node.scrollTop - rect.top } : frame;
    const children = childrenOf(node).map((child) => this.#of(child, inner));
    const [start, end] = tagsOf(node);
    const { left, right, height } = rect;
    let box = frame && height > 0 ? { pane: frame.pane, top, bottom: top + height, left, right } : null;
    let content = node.getAttribute(node.localName === 'img' ? 'src' : 'href') ?? '';
    let length = start.length + end.length;
    for (const child of children) {
      content += child.content;
      length += child.length;
      if (child.box && child.box.pane === frame?.pane) box = union(box ?? child.box, child.box);
    }
    const snapshot = { node, start, children, end, content, length, box };
    this.#last.set(node, { snapshot, top });
    return snapshot;
  }
}

function leaf(node: Node, html: string, content: string): Snapshot {
  return { node, start: html, children: [], end: '', content, length: html.length, box: null };
}

/** A bar or a badge that stays in view. What fills most of the pane may be a list's window instead. */
function isPinned({ position }: CSSStyleDeclaration, { width, height }: DOMRect, pane: Element): boolean {
  if (position !== 'fixed' && position !== 'sticky') return false;
  return width < pane.clientWidth / 2 || height < pane.clientHeight / 2;
}

function union(one: Box, other: Box): Box {
  return {
    pane: one.pane,
    top: Math.min(one.top, other.top),
    bottom: Math.max(one.bottom, other.bottom),
    left: Math.min(one.left, other.left),
    right: Math.max(one.right, other.right),
  };
}
