import {
  claimsToBeDocument,
  looksLikeDocument,
  messageOf,
  type Appearance,
  type Problem,
  type Settings,
  type SizeSettings,
} from '@crawlfleet/model';
import type { Body, Format } from '@crawlfleet/reader';
import { load, type CheerioAPI, type CheerioOptions } from 'cheerio/slim';
import { appearanceOf, noticedLines, type NoticedLine } from './compare/appearance.ts';
import { unreadable, type Conversion } from './convert/conversion.ts';
import { convert } from './convert/convert.ts';
import { pageOf, type ConvertedPage } from './convert/converted-page.ts';
import { mainContent, plainContent, type ContentForm, type MainContent } from './main-content.ts';
import type { ContentSelectors } from './selection/select-content.ts';
import { PageLimitError, parseTree, type Tree } from './tree/parse.ts';
import { preformatted } from './write/html.ts';
import { fenced } from './write/markdown.ts';

export type ContentSettings = Pick<Settings, 'encoding' | 'content' | 'drop'> & SizeSettings;

export interface PageContent extends Omit<MainContent, 'isUnmatched'> {
  /** Why this is not the content that was asked for. */
  note?: Problem;
}

interface Reader {
  /** How cheerio parses it, if not as HTML. */
  xml?: CheerioOptions['xml'];
  /** A document is read as the HTML that this makes of it. */
  toHtml?: (bytes: Uint8Array) => Promise<Conversion | null>;
  content(document: PageDocument, forms: readonly ContentForm[], selectors: ContentSelectors): PageContent;
}

const READERS: Record<Format, Reader> = {
  html: { content: markupContent },
  xhtml: { content: markupContent, xml: { xmlMode: false, recognizeSelfClosing: true, recognizeCDATA: true } },
  xml: { content: noContent, xml: true },
  text: { content: ({ body }, forms) => textContent(body.text.trimEnd(), forms, fenced) },
  markdown: { content: ({ body }, forms) => textContent(body.text.trimEnd(), forms, (text) => text) },
  pdf: { content: convertedContent, toHtml: (bytes) => convert({ bytes, isPdf: true }) },
  office: { content: convertedContent, toHtml: (bytes) => convert({ bytes, isPdf: false }) },
  other: { content: noContent },
};

/** A response as a tree and as main content. The tree is built when it is first needed, and then shared. */
export class PageDocument {
  readonly body: Body;
  readonly #format: Format;
  #tree: Tree | undefined;
  #query: CheerioAPI | undefined;
  #converted: ConvertedPage | undefined;

  private constructor(body: Body) {
    this.body = body;
    // A browser gives its DOM as HTML.
    this.#format = body.isPage && body.capture.dom !== undefined ? 'html' : body.format;
  }

  /** A PDF or the like is converted first. `onConvert` may refuse that by throwing. */
  static async open(body: Body, onConvert: () => void): Promise<PageDocument> {
    const document = new PageDocument(body);
    await document.#convert(onConvert);
    return document;
  }

  /** For those who want only a page's own markup, such as its forms. A PDF or the like then has no content. */
  static unconverted(body: Body): PageDocument {
    return new PageDocument(body);
  }

  async #convert(onStart: () => void): Promise<void> {
    const { toHtml } = READERS[this.#format];
    if (!toHtml) return;
    let conversion: Conversion | null;
    try {
      onStart();
      conversion = await toHtml(this.body.bytes);
    } catch (error) {
      conversion = unreadable(messageOf(error));
    }
    // What a ZIP archive holds is listed at its end.
    if (this.body.truncated && looksLikeDocument(this.body.capture)) conversion ??= { html: '' };
    if (claimsToBeDocument(this.body.capture)) conversion ??= unreadable('it is damaged, or is another kind of file');
    if (conversion) this.#converted = pageOf(this.body, conversion);
  }

  get converted(): ConvertedPage | undefined {
    return this.#converted;
  }

  get #markup(): string {
    return this.#converted?.markup ?? this.body.text;
  }

  get tree(): Tree {
    return (this.#tree ??= parseTree(this.#markup, this.#format === 'xhtml'));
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

  /** Null unless it is a page whose tree is whole. */
  appearance(selectors: ContentSelectors): Appearance | null {
    if (!this.body.isPage || this.tree.limit !== undefined) return null;
    return appearanceOf(this.tree.document, this.body.capture.url, selectors);
  }

  /** Empty where `appearance` is null. */
  noticedLines(selectors: ContentSelectors): NoticedLine[] {
    if (!this.body.isPage || this.tree.limit !== undefined) return [];
    return noticedLines(this.tree.document, this.body.capture.url, selectors);
  }

  /** All the text, with the navigation. It needs no tree, so no page is too much for it. */
  plainContent(forms: readonly ContentForm[], cause: string): PageContent {
    const note = { code: 'fallback', message: `${cause}, so all its text is given, plain.` };
    return { ...plainContent(this.#markup, this.body.capture.url, forms), note };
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

/** A document has no navigation to leave out, and `--content` and `--drop` are meant for the site's pages. */
function convertedContent(document: PageDocument, forms: readonly ContentForm[]): PageContent {
  if (!document.converted) return noContent(document);
  const content = markupContent(document, forms, { content: 'body' });
  return { ...content, note: document.converted.note ?? content.note };
}

function noContent({ body }: PageDocument): PageContent {
  const hint =
    !body.settings.documents && looksLikeDocument(body.capture) ? ' `reparse --documents` reads documents.' : '';
  const message = `Its bytes are not HTML, plain text or Markdown; its type is ${body.mediaType ?? 'not given'}.${hint}`;
  return { note: { code: 'not_text', message } };
}

function textContent(text: string, forms: readonly ContentForm[], toMarkdown: (text: string) => string): PageContent {
  return {
    text,
    markdown: text && toMarkdown(text),
    ...(forms.includes('html') && { html: text && preformatted(text) }),
  };
}
