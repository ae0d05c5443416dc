// The standard's tree building, with limits. Its cost for each tag grows with the depth of the open elements.
import { isTag, type Document, type Element, type ParentNode } from 'domhandler';
import { html, Parser, Token, TokenizerMode } from 'parse5';
import type { Htmlparser2TreeAdapterMap as TreeMap } from 'parse5-htmlparser2-tree-adapter';
import { treeAdapter } from './adapter.ts';
import { RunTokenizer } from './tokenizer.ts';

/** Deeper elements become siblings, much as in browsers. 20,000 open tags take 0.13 s of CPU, and not 3.5 s. */
export const MAX_TREE_DEPTH = 256;
/** The rest of a page is not read. */
export const MAX_TREE_ELEMENTS = 250_000;

export const CONTROLS = new Set(['input', 'select', 'textarea', 'button']);
/** A control belongs to the form that was open at its tag, which in `<table><form><tr>` is not its ancestor. */
export const formsOpenAt = new WeakMap<Element, Element>();
/** The `href` of a document's first `base`. Most have none, which only a walk of the whole tree would show. */
export const baseHrefs = new WeakMap<Document, string>();

/** A page is past a limit. The message is a clause that says which. */
export class PageLimitError extends Error {}

/** parse5 has no public way to do these things. parse.test.ts fails if an upgrade undoes them. */
class ShallowParser extends Parser<TreeMap> {
  override tokenizer = new RunTokenizer(this.options, this);
  isXhtml = false;

  get openForm(): Element | null {
    return this.formElement;
  }

  override onStartTag(token: Token.TagToken): void {
    const { current, stackTop } = this.openElements;
    if (stackTop >= MAX_TREE_DEPTH && current && isTag(current)) this.#close(current.name.toLowerCase(), token);
    super.onStartTag(token);
    if (this.isXhtml && token.selfClosing && !token.ackSelfClosing) {
      this.#close(token.tagName, token);
      this.tokenizer.state = TokenizerMode.DATA;
    }
  }

  /** All at once: one by one, each would shift the rest. 50,000 take 40 ms of CPU, and not 6 s. */
  override _adoptNodes(donor: ParentNode, recipient: ParentNode): void {
    for (const child of donor.children.splice(0)) treeAdapter.appendChild(recipient, child);
  }

  #close(tagName: string, token: Token.TagToken): void {
    this.onEndTag({ ...token, type: Token.TokenType.END_TAG, tagName, tagID: html.getTagID(tagName), attrs: [] });
  }
}

/** As much of a page as the limits allow. */
export interface Tree {
  document: Document;
  /** A clause that names the limit that the page passed, if any. */
  limit: string | undefined;
}

export function parseTree(markup: string, isXhtml = false): Tree {
  let elements = 0;
  // An unclosed tag such as `a` is copied into each later block, with its attributes.
  let attributeRoom = 10 * markup.length + 1_000_000;
  let limit: string | undefined;
  const createElement: typeof treeAdapter.createElement = (name, namespace, attributes) => {
    for (const { name, value } of attributes) attributeRoom -= name.length + value.length;
    if (++elements === MAX_TREE_ELEMENTS) limit = `the page has ${elements.toLocaleString('en')} elements or more`;
    if (attributeRoom < 0) limit = "the page's unclosed tags repeat ten times its size in attributes";
    if (limit !== undefined) parser.tokenizer.pause();
    const element = treeAdapter.createElement(name, namespace, attributes);
    if (parser.openForm && CONTROLS.has(name)) formsOpenAt.set(element, parser.openForm);
    const href = element.name === 'base' ? element.attribs['href'] : undefined;
    if (href !== undefined && !baseHrefs.has(parser.document)) baseHrefs.set(parser.document, href);
    return element;
  };
  const parser: ShallowParser = new ShallowParser({
    treeAdapter: { ...treeAdapter, createElement },
    scriptingEnabled: false,
  });
  parser.isXhtml = isXhtml;
  parser.tokenizer.write(markup, true);
  return { document: parser.document, limit };
}
