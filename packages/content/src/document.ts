import type { Problem, Settings } from '@crawlfleet/model';
import type { Body, Format } from '@crawlfleet/reader';
import { load, type CheerioAPI, type CheerioOptions } from 'cheerio/slim';
import { mainContent, plainContent, type ContentForm, type MainContent } from './main-content.ts';
import type { ContentSelectors } from './selection/select-content.ts';
import { PageLimitError, parseTree, type Tree } from './tree/parse.ts';
import { fenced } from './write/markdown.ts';

export type ContentSettings = Pick<Settings, 'encoding' | 'maxSize' | 'content' | 'drop'>;

export interface PageContent extends Omit<MainContent, 'isUnmatched'> {
  /** Why this is not the content that was asked for. */
  note?: Problem;
}

interface Reader {
  /** How cheerio parses it, if not as HTML. */
  xml?: CheerioOptions['xml'];
  content(document: PageDocument, forms: readonly ContentForm[], selectors: ContentSelectors): PageContent;
}

const READERS: Record<Format, Reader> = {
  html: { content: markupContent },
  xhtml: { content: markupContent, xml: { xmlMode: false, recognizeSelfClosing: true, recognizeCDATA: true } },
  xml: { content: noContent, xml: true },
  text: { content: ({ body }) => textContent(body.text.trimEnd(), fenced) },
  markdown: { content: ({ body }) => textContent(body.text.trimEnd(), (text) => text) },
  other: { content: noContent },
};

/** A response as a tree and as main content. The tree is built when it is first needed, and then shared. */
export class PageDocument {
  readonly body: Body;
  readonly #format: Format;
  #tree: Tree | undefined;
  #query: CheerioAPI | undefined;

  constructor(body: Body) {
    this.body = body;
    // A browser gives its DOM as HTML.
    this.#format = body.isPage && body.capture.dom !== undefined ? 'html' : body.format;
  }

  get tree(): Tree {
    return (this.#tree ??= parseTree(this.body.text, this.#format === 'xhtml'));
  }

  get $(): CheerioAPI {
    const { xml } = READERS[this.#format];
    return (this.#query ??= xml ? load(this.body.text, { xml }) : load(this.tree.document));
  }

  /** If `$` was used and held only the start of the page, a clause that says why. */
  get queryLimit(): string | undefined {
    return this.#query && this.#tree?.limit;
  }

  /** In each of the forms. It leaves the tree as it was. */
  mainContent(forms: readonly ContentForm[], selectors: ContentSelectors = {}): PageContent {
    const content = READERS[this.#format].content(this, forms, selectors);
    if (content.note || forms.some((form) => content[form])) return content;
    return { ...content, note: { code: 'empty', message: 'Its content has no text.' } };
  }

  /** All the text, with the navigation. It needs no tree, so no page is too much for it. */
  plainContent(forms: readonly ContentForm[], cause: string): PageContent {
    const note = { code: 'fallback', message: `${cause}, so all its text is given, plain.` };
    return { ...plainContent(this.body.text, this.body.capture.url, forms), note };
  }
}

function markupContent(
  document: PageDocument,
  forms: readonly ContentForm[],
  selectors: ContentSelectors,
): PageContent {
  const { tree, body } = document;
  if (tree.limit !== undefined) return document.plainContent(forms, tree.limit);
  try {
    const { isUnmatched, ...content } = mainContent(tree.document, body.capture.url, forms, selectors);
    const message = '--content matches nothing, so the content was chosen as without it.';
    return isUnmatched ? { ...content, note: { code: 'fallback', message } } : content;
  } catch (error) {
    if (!(error instanceof PageLimitError)) throw error;
    return document.plainContent(forms, error.message);
  }
}

function noContent({ body }: PageDocument): PageContent {
  const message = `Its bytes are not HTML, plain text or Markdown; its type is ${body.mediaType ?? 'not given'}.`;
  return { note: { code: 'not_text', message } };
}

function textContent(text: string, toMarkdown: (text: string) => string): PageContent {
  return { text, markdown: text && toMarkdown(text) };
}
