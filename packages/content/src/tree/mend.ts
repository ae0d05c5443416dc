// Makes a tree say what a reader sees, where that is left to a browser, a known script or a known style sheet.
import { hasChildren, isTag, isText, type Document, type Element, type ParentNode } from 'domhandler';
import { isDoxygenPart, mendDoxygenPart } from './doxygen.ts';
import type { Edits } from './edits.ts';
import { MAX_TREE_DEPTH, PageLimitError } from './parse.ts';
import { attachShadowRoot, isShadowRoot } from './shadow-roots.ts';
import { isStreamPart, placeStreamedContent } from './streamed.ts';
import { holdsNoTex, markTex, mayHoldTex } from './tex.ts';

/** Moving nodes can deepen a tree past the parser's limit, and some of its readers are recursive. */
const MAX_DEPTH = 4 * MAX_TREE_DEPTH;

export function mendTree(document: Document, edits: Edits): void {
  const scripts: Element[] = [];
  const hosts = new Set<ParentNode>();
  const streamParts: Element[] = [];
  const doxygenParts: Element[] = [];
  const texParents = new Set<ParentNode>();
  const pending: ParentNode[] = [document];
  for (let parent = pending.pop(); parent; parent = pending.pop()) {
    for (const node of parent.children) {
      if (isText(node)) {
        if (mayHoldTex(node.data)) texParents.add(parent);
      } else if (isTag(node)) {
        if (node.name === 'script') scripts.push(node);
        else if (isShadowRoot(node)) hosts.add(parent);
        else if (isStreamPart(node)) streamParts.push(node);
        else if (isDoxygenPart(node)) doxygenParts.push(node);
        if (!holdsNoTex(node)) pending.push(node);
      } else if (hasChildren(node)) pending.push(node);
    }
  }
  markTex(texParents, scripts, edits);
  for (const part of doxygenParts) mendDoxygenPart(part, edits);
  for (const host of hosts) attachShadowRoot(host, edits);
  placeStreamedContent(streamParts, scripts, edits);
  if (hosts.size + streamParts.length > 0) checkDepth(document);
}

function checkDepth(document: Document): void {
  let level: ParentNode[] = [document];
  for (let depth = 0; level.length > 0; depth++) {
    if (depth > MAX_DEPTH) throw new PageLimitError(`the page's elements nest more than ${MAX_DEPTH} deep`);
    level = level.flatMap((parent) => parent.children.filter(hasChildren));
  }
}
