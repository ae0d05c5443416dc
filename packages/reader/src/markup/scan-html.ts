// One pass over a page, with no tree. It departs from the standard's tree building only where that would hide a
// link: a frame counts outside a frameset, and an anchor after one.
import { MAX_LINKS } from '../links.ts';
import { ForeignContent } from './foreign-content.ts';
import type { Markup } from './markup.ts';
import { IS_NOTABLE, TAG_NAMES, UNKNOWN_TAG } from './tags.ts';
import { LESS_THAN, Tokenizer } from './tokenizer.ts';
import { VisibleText } from './visible-text.ts';
import { refreshTarget, robotsMetaApplies } from '../directives.ts';

/** What the markup says. References are undecoded (see `Markup.value`) and unresolved. */
export class HtmlFacts {
  title: string | null = null;
  base: string | null = null;
  canonical: string | null = null;
  lang: string | null = null;
  metaLang: string | null = null;
  /** Where the first meta refresh leads, decoded. */
  refresh: string | null = null;
  readonly links = new Set<string>();
  readonly feeds = new Set<string>();
  readonly images = new Set<string>();
  /** The `content` of robots meta tags. */
  readonly robots = new Set<string>();
  linksOverLimit = 0;
  hasScript = false;
  /** Any link but an iframe, which even an empty shell has for its tag manager. */
  hasNavigation = false;
}

/** `content` also keeps the spaces in the text, and the images. */
export type Detail = 'links' | 'content';

const FEED_TYPE = /^\s*application\/(?:rss|atom|rdf)\+xml\s*(?:;|$)/i;
const DATA_BLOCK_TYPE = /json|template/i;

/** The text is valid until the next scan. */
export function scanHtml(markup: Markup, detail: Detail): { facts: HtmlFacts; text: Buffer } {
  return new Scanner(markup, detail).scan();
}

class Scanner {
  readonly #markup: Markup;
  readonly #detail: Detail;
  readonly #tag: Tokenizer;
  readonly #text: VisibleText;
  readonly #facts = new HtmlFacts();
  readonly #foreign = new ForeignContent();
  /** By tag id: start tags less end tags. Enough to tell whether an end tag closes an unclosed `<svg>`. */
  readonly #openCounts = TAG_NAMES.map(() => 0);
  #templateDepth = 0;

  constructor(markup: Markup, detail: Detail) {
    this.#markup = markup;
    this.#detail = detail;
    this.#tag = new Tokenizer(markup.bytes);
    this.#text = new VisibleText(markup.bytes, detail === 'content');
  }

  scan(): { facts: HtmlFacts; text: Buffer } {
    const tag = this.#tag;
    const text = this.#text;
    const foreign = this.#foreign;
    const { bytes, isXml } = this.#markup;
    while (tag.position < bytes.length) {
      const isVisible = this.#templateDepth === 0 && !foreign.hidesText;
      let at = tag.position;
      if (bytes[at] !== LESS_THAN) at = isVisible ? text.takeRun(at) : tag.find(LESS_THAN, at);
      if (at === bytes.length) break;

      const token = tag.read(at, isXml || foreign.allowsCdata);
      if (token === 'start') this.#startTag();
      else if (token === 'end') this.#endTag();
      else if (isVisible && token === 'text') text.takeLiteral(at, at + 1);
      else if (isVisible && token === 'cdata') text.takeLiteral(tag.start, tag.end);
    }
    return { facts: this.#facts, text: text.bytes };
  }

  #startTag(): void {
    const { tagId } = this.#tag;
    if (this.#foreign.isOpen) return this.#notableStartTag();
    this.#openCounts[tagId]!++;
    if (IS_NOTABLE[tagId] === 1) this.#notableStartTag();
  }

  #endTag(): void {
    const { tagId } = this.#tag;
    const foreign = this.#foreign;
    if (foreign.isOpen && foreign.close(this.#tag.tagName(), this.#isOpenOutsideForeign()) !== 'html') return;
    if (!foreign.isOpen && this.#openCounts[tagId]! > 0) this.#openCounts[tagId]!--;
    if (this.#templateDepth > 0 && TAG_NAMES[tagId] === 'template') this.#templateDepth--;
  }

  #isOpenOutsideForeign(): boolean {
    const { tagId } = this.#tag;
    const name = TAG_NAMES[tagId];
    if (name === 'template') return this.#templateDepth > 0;
    if (tagId === UNKNOWN_TAG || name === 'svg' || name === 'math' || name === 'body' || name === 'html') return false;
    return this.#openCounts[tagId]! > 0;
  }

  #notableStartTag(): void {
    const tag = this.#tag;
    const name = TAG_NAMES[tag.tagId]!;
    const mayBeForeign = this.#foreign.isOpen || name === 'svg' || name === 'math';
    const namespace = mayBeForeign ? this.#foreign.open(tag) : 'html';
    const isInert = this.#templateDepth > 0;
    if (namespace === 'html') {
      if (!isInert) this.#readElement(name);
      if (!(tag.selfClosing && this.#markup.isXml)) this.#enterElement(name, isInert);
      else if (this.#foreign.isOpen) this.#foreign.close(tag.tagName(), false);
    } else if (namespace === 'svg' && name === 'a' && !isInert) {
      this.#addLink(tag.attribute('href') ?? tag.attribute('xlink:href'));
    }
  }

  #readElement(name: string): void {
    const tag = this.#tag;
    const facts = this.#facts;
    switch (name) {
      case 'a':
      case 'area':
        return this.#addLink(tag.attribute('href'));
      case 'frame':
        return this.#addLink(tag.attribute('src') || null);
      case 'iframe':
        return this.#addLink(tag.attribute('src') || null, false);
      case 'img':
        if (this.#detail === 'content') addWithinLimit(facts.images, tag.attribute('data-src') ?? tag.attribute('src'));
        return;
      case 'link':
        return this.#readLink();
      case 'meta':
        return this.#readMeta();
      case 'base':
        facts.base ??= tag.attribute('href');
        return;
      case 'html':
        facts.lang ??= tag.attribute('lang') ?? tag.attribute('xml:lang');
        return;
      case 'script':
        facts.hasScript ||= !DATA_BLOCK_TYPE.test(tag.attribute('type') ?? '');
        return;
      case 'title':
        if (tag.selfClosing && this.#markup.isXml) facts.title ??= '';
    }
  }

  /** Passes over the content of elements that hold no markup. */
  #enterElement(name: string, isInert: boolean): void {
    const tag = this.#tag;
    const { isXml, bytes } = this.#markup;
    const start = tag.position;
    switch (name) {
      case 'template':
        this.#templateDepth++;
        return;
      case 'script':
        tag.position = isXml ? tag.rawTextEnd(name, true) : tag.scriptEnd();
        return;
      case 'title':
        tag.position = tag.rawTextEnd(name, isXml);
        if (!isInert) this.#facts.title ??= this.#markup.text(start, tag.position);
        return;
      case 'style':
      case 'iframe':
      case 'noembed':
      case 'noframes':
        tag.position = tag.rawTextEnd(name, isXml);
        return;
      case 'textarea':
      case 'xmp':
      case 'plaintext':
        tag.position = name === 'plaintext' ? bytes.length : tag.rawTextEnd(name, isXml);
        if (!isInert) this.#text.takeLiteral(start, tag.position);
    }
  }

  #readLink(): void {
    const relations = this.#keyword('rel').split(/\s+/);
    if (relations.includes('canonical')) this.#facts.canonical ??= this.#tag.attribute('href');
    if (relations.includes('alternate') && FEED_TYPE.test(this.#keyword('type'))) {
      addWithinLimit(this.#facts.feeds, this.#tag.attribute('href'));
    }
  }

  #readMeta(): void {
    const content = this.#tag.attribute('content');
    if (content === null) return;
    if (robotsMetaApplies(this.#keyword('name'))) addWithinLimit(this.#facts.robots, content);
    const pragma = this.#keyword('http-equiv');
    if (pragma === 'content-language') this.#facts.metaLang = content;
    if (pragma === 'refresh' && this.#facts.refresh === null) {
      this.#facts.refresh = refreshTarget(this.#markup.value(content));
      this.#facts.hasNavigation ||= this.#facts.refresh !== null;
    }
  }

  #keyword(attribute: string): string {
    const raw = this.#tag.attribute(attribute);
    return raw === null ? '' : this.#markup.value(raw).trim().toLowerCase();
  }

  #addLink(reference: string | null, isNavigation = true): void {
    if (reference === null) return;
    const facts = this.#facts;
    if (isNavigation) facts.hasNavigation = true;
    if (facts.links.size < MAX_LINKS) facts.links.add(reference);
    else if (!facts.links.has(reference)) facts.linksOverLimit++;
  }
}

function addWithinLimit(values: Set<string>, value: string | null): void {
  if (value !== null && values.size < MAX_LINKS) values.add(value);
}
