// Each link and embed of an HTML or SVG document, with its `rel` and text, from a pass of the scanner.
import type { UrlKind } from '@crawlfleet/model';
import { refreshTarget } from '../directives.ts';
import { kindOfLink } from '../link-relations.ts';
import type { Namespace } from '../markup/foreign-content.ts';
import type { Markup } from '../markup/markup.ts';
import { scanHtml, type MarkupVisitor } from '../markup/scan-html.ts';
import type { Tokenizer } from '../markup/tokenizer.ts';
import { localName } from '../sniff.ts';
import { embedsIn, hasPlaceholder, type Element } from './attributes.ts';
import { cssReferences } from './css.ts';
import { cleanText, LinkText } from './link-text.ts';
import { srcsetReferences } from './srcset.ts';

/** A frame is a page that another page embeds. */
export type ReferenceKind = UrlKind | 'frame';

export interface Reference {
  /** Decoded and unresolved. */
  value: string;
  kind: ReferenceKind;
  rel: string;
  text: string;
}

export interface MarkupReferences {
  references: Reference[];
  base: string | null;
  /** The documents in `<iframe srcdoc>`. */
  inlineFrames: string[];
}

/** Without `readsAnchors`, `<a>` and `<area>` are passed over. */
export function scanReferences(markup: Markup, readsAnchors: boolean): MarkupReferences {
  const visitor = new ReferenceVisitor(markup, readsAnchors);
  const { base } = scanHtml(markup, 'links', undefined, visitor).facts;
  visitor.closeAnchor();
  const { references, inlineFrames } = visitor;
  return { references, inlineFrames, base: base === null ? null : markup.value(base) };
}

class ReferenceVisitor implements MarkupVisitor {
  readonly references: Reference[] = [];
  readonly inlineFrames: string[] = [];
  readonly #markup: Markup;
  readonly #readsAnchors: boolean;
  /** The `<a>` that is open. */
  #anchor: { reference: Reference; text: LinkText } | null = null;
  #isInert = false;
  #styleEnd = 0;

  constructor(markup: Markup, readsAnchors: boolean) {
    this.#markup = markup;
    this.#readsAnchors = readsAnchors;
  }

  startTag(tag: Tokenizer, namespace: Namespace, contentStart: number, isInert: boolean): void {
    if (namespace === 'math') return;
    const attributes = tag.attributes();
    const name = this.#markup.isXml ? localName(tag.tagName()) : tag.tagName();
    const element: Element = {
      name,
      isSvg: namespace === 'svg' || (this.#markup.isXml && tag.tagName().startsWith('svg:')),
      attribute: (wanted) => this.#markup.value(attributes.get(wanted) ?? ''),
    };
    this.#isInert = isInert;
    this.#noteBreak(tag);
    if (name === 'a' || (name === 'area' && !element.isSvg)) this.#readAnchor(element, attributes);
    else if (name === 'style') this.#readStyle(tag, element, contentStart);
    else if (!element.isSvg) this.#readHtmlElement(element);

    let alt: string | undefined;
    for (const attribute of attributes.keys()) {
      for (const value of embedsIn(element, attribute)) {
        this.#add(value, 'asset', '', (alt ??= cleanText(element.attribute('alt'))));
      }
    }
  }

  endTag(tag: Tokenizer): void {
    if (this.#anchor && tag.tagName() === 'a') this.closeAnchor();
    this.#noteBreak(tag);
  }

  text(start: number, end: number): void {
    this.#anchor?.text.add(this.#markup.text(start, end));
  }

  closeAnchor(): void {
    if (!this.#anchor) return;
    this.#anchor.reference.text = this.#anchor.text.toString();
    this.#anchor = null;
  }

  #readAnchor(element: Element, attributes: Map<string, string>): void {
    if (!this.#readsAnchors || this.#isInert) return;
    this.closeAnchor();
    const href = element.isSvg && !attributes.has('href') ? 'xlink:href' : 'href';
    if (!attributes.has(href)) return;
    const reference: Reference = { value: element.attribute(href), kind: 'page', rel: relOf(element), text: '' };
    this.references.push(reference);
    const label = element.attribute('aria-label') || element.attribute('title');
    this.#anchor = { reference, text: new LinkText(element.attribute('alt'), label) };
    if (element.name === 'area') this.closeAnchor();
  }

  #readHtmlElement(element: Element): void {
    switch (element.name) {
      case 'img':
        if (this.#anchor) this.#anchor.text.alt ||= element.attribute('alt');
        return;
      case 'iframe':
      case 'frame':
        if (element.attribute('srcdoc')) this.inlineFrames.push(element.attribute('srcdoc'));
        return this.#add(element.attribute('src'), 'frame', '', cleanText(element.attribute('title')));
      case 'link':
        return this.#readLink(element);
      case 'meta':
        if (element.attribute('http-equiv').trim().toLowerCase() !== 'refresh') return;
        return this.#add(refreshTarget(element.attribute('content')) ?? '', 'page');
    }
  }

  #readLink(element: Element): void {
    const rel = relOf(element);
    const kind = kindOfLink(rel.split(' '), (name) => element.attribute(name).trim().toLowerCase());
    if (kind === null) return;
    this.#add(element.attribute('href'), kind, rel, cleanText(element.attribute('title')));
    for (const value of srcsetReferences(element.attribute('imagesrcset'))) this.#add(value, 'asset', rel);
  }

  #readStyle(tag: Tokenizer, { isSvg }: Element, start: number): void {
    const markup = this.#markup;
    // In XML and SVG a style is ordinary text: it may be empty, and hold character references or CDATA.
    const isRawText = !isSvg && !markup.isXml;
    if (start < this.#styleEnd || (tag.selfClosing && !isRawText)) return;
    const end = (this.#styleEnd = tag.rawTextEnd(tag.tagName(), !isRawText));
    const css = isRawText ? markup.literal(start, end) : markup.text(start, end);
    for (const value of cssReferences(css)) this.#add(value, 'asset');
  }

  /** A script may put a template on the page, so its embeds count, though its links do not. */
  #add(value: string, kind: ReferenceKind, rel = '', text = ''): void {
    if (value === '' || (this.#isInert && (kind !== 'asset' || hasPlaceholder(value)))) return;
    this.references.push({ value, kind, rel, text });
  }

  #noteBreak(tag: Tokenizer): void {
    this.#anchor?.text.noteTag(tag.tagName());
  }
}

const relOf = (element: Element): string => cleanText(element.attribute('rel')).toLowerCase();
