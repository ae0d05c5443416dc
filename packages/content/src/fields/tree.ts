// The standard's tree building, with limits. Its cost for each tag grows with the depth of the open elements.
import { load, type CheerioAPI } from 'cheerio/slim';
import { html, Parser, Token } from 'parse5';
import { adapter, type Htmlparser2TreeAdapterMap as Tree } from 'parse5-htmlparser2-tree-adapter';

/** Deeper elements become siblings, much as in browsers. */
export const MAX_TREE_DEPTH = 256;
/** The rest of a page is not read. */
export const MAX_TREE_ELEMENTS = 250_000;

class ShallowParser extends Parser<Tree> {
  override onStartTag(token: Token.TagToken): void {
    const { current, stackTop } = this.openElements;
    if (stackTop >= MAX_TREE_DEPTH && current && adapter.isElementNode(current)) {
      const tagName = current.name.toLowerCase();
      this.onEndTag({ ...token, type: Token.TokenType.END_TAG, tagName, tagID: html.getTagID(tagName), attrs: [] });
    }
    super.onStartTag(token);
  }
}

const XHTML = { xml: { xmlMode: false, recognizeSelfClosing: true, recognizeCDATA: true } };

export function loadDocument(markup: string, isXhtml: boolean): CheerioAPI {
  return isXhtml ? load(markup, XHTML) : load(parseTree(markup));
}

function parseTree(markup: string): Tree['document'] {
  let elements = 0;
  const createElement: typeof adapter.createElement = (...parts) => {
    if (++elements === MAX_TREE_ELEMENTS) parser.tokenizer.pause();
    return adapter.createElement(...parts);
  };
  const parser: ShallowParser = new ShallowParser({
    treeAdapter: { ...adapter, createElement },
    scriptingEnabled: false,
  });
  parser.tokenizer.write(markup, true);
  return parser.document;
}
