// One pass over a page, with no tree. It departs from the standard's tree building only where that would hide a
// link: a frame counts outside a frameset, and an anchor after one.
import { noteHint, type LinkHint } from '@crawlfleet/model';
import { isPagerLabel } from '@crawlfleet/url';
import { kindOfLink } from '../link-relations.ts';
import { MAX_LINKS } from '../links.ts';
import { AnchorLabel } from './anchor-label.ts';
import { ENOUGH_PROSE } from './empty-shell.ts';
import { ForeignContent, type Namespace } from './foreign-content.ts';
import type { Markup } from './markup.ts';
import { Skipper } from './skipper.ts';
import { ANCHOR, IS_NOTABLE, TAG_NAMES, UNKNOWN_TAG } from './tags.ts';
import { LESS_THAN, Tokenizer } from './tokenizer.ts';
import { VisibleText } from './visible-text.ts';
import { refreshTarget } from '../directives.ts';

/** What the markup says. References are undecoded (see `Markup.value`) and unresolved. */
export class HtmlFacts {
  title: string | null = null;
  description: string | null = null;
  openGraphDescription: string | null = null;
  base: string | null = null;
  canonical: string | null = null;
  lang: string | null = null;
  metaLang: string | null = null;
  /** Where the first meta refresh leads, decoded. */
  refresh: string | null = null;
  /** Its `content`, unless it is inside `<noscript>`, where it leads to a notice and not to the site. */
  refreshContent: string | null = null;
  /** Where the first few short scripts start and end. */
  readonly scripts: [start: number, end: number][] = [];
  /** The body's `onload` attribute. */
  onload: string | null = null;
  /** The documents in `<iframe srcdoc>`. */
  readonly inlineFrames = new Set<string>();
  readonly sitemaps = new Set<string>();
  readonly links = new Set<string>();
  /** By reference. Whether a `nofollow` link is an `action` is not known until it is resolved. */
  readonly linkHints = new Map<string, LinkHint>();
  /** The `nofollow` links whose `rel` or label is that of a pager, such as "2" or "Next". */
  readonly pagerLinks = new Set<string>();
  readonly feeds = new Set<string>();
  /** The `content` of robots meta tags. */
  readonly robots = new Set<string>();
  linksOverLimit = 0;
  /** Bytes in long runs of text, outside the header, footer and navigation. Counted until there is enough. */
  prose = 0;
  hasScript = false;
  /** Any link but an iframe or a `<link>`, which even an empty shell has. */
  hasNavigation = false;
}

/** `content` also keeps the spaces in the text. */
export type Detail = 'links' | 'content';

/** Is told of what the scanner takes for markup, so that other readers need not know where raw text and SVG end. */
export interface MarkupVisitor {
  /** The element's content is at `contentStart`. It is inert within a template. */
  startTag(tag: Tokenizer, namespace: Namespace, contentStart: number, isInert: boolean): void;
  endTag(tag: Tokenizer): void;
  /** Visible text, as it stands in the markup. */
  text(start: number, end: number): void;
}

const NOSCRIPT = TAG_NAMES.indexOf('noscript');
const BOILERPLATE = ['header', 'footer', 'nav', 'aside', 'noscript'].map((name) => TAG_NAMES.indexOf(name));
const MIN_PROSE_RUN = 80;
const ENDLESS_RUN = 2 ** 30;
const JAVASCRIPT_TYPE = /^$|^module$|(?:java|ecma|j)script/;
const MAX_SCRIPTS = 16;
export const MAX_SCRIPT_BYTES = 10_000;
const NOFOLLOW = /(?:^|[\s,])nofollow(?:$|[\s,])/i;
/** A link to a part of a page, or to the home page, does not sign out by being fetched, whatever it says. */
const HARMLESS_TARGET = /#|^(?:(?:https?:)?\/\/[^/?]*)?\/?$/i;
const PAGER_RELATION = /(?:^|[\s,])(?:next|prev|previous|first|last)(?:$|[\s,])/i;
const SHADOW_ROOT_MODE = /^(?:open|closed)$/;
/** These say nothing of the page from within a shadow root. */
const DOCUMENT_ELEMENTS = new Set(['base', 'link', 'meta', 'html', 'body', 'title']);
const HASH_ROUTE = /#[/!]\/?[^/]/;
const NOT_BLANK = /[^\t\n\f\r ]/;
const DATA_BLOCK_TYPE = /json|template/i;

/** The text is valid until the next scan. Meta tags that are named `productToken` count as robots meta tags. */
export function scanHtml(
  markup: Markup,
  detail: Detail,
  productToken?: string,
  visitor?: MarkupVisitor,
): { facts: HtmlFacts; text: Buffer } {
  return new Scanner(markup, detail, productToken).scan(visitor);
}

class Scanner {
  readonly #markup: Markup;
  readonly #tag: Tokenizer;
  readonly #text: VisibleText;
  readonly #facts = new HtmlFacts();
  readonly #foreign = new ForeignContent();
  /** By tag id: start tags less end tags. Enough to tell whether an end tag closes an unclosed `<svg>`. */
  readonly #openCounts: Int32Array;
  /** Null where the text keeps its spaces. */
  readonly #skipper: Skipper | null;
  readonly #productToken: string | undefined;
  readonly #label: AnchorLabel;
  /** The reference of the `<a>` that is open. */
  #anchor: string | null = null;
  /** Of templates whose content is inert. A declarative shadow root's is shown. */
  #templateDepth = 0;
  #shadowDepth = 0;

  constructor(markup: Markup, detail: Detail, productToken: string | undefined) {
    this.#markup = markup;
    this.#tag = new Tokenizer(markup.bytes);
    const skipper = Skipper.of(markup.bytes);
    this.#skipper = detail === 'links' ? skipper : null;
    this.#openCounts = skipper.openCounts;
    this.#text = new VisibleText(markup.bytes, skipper.textBuffer, detail === 'content');
    this.#productToken = productToken;
    this.#label = new AnchorLabel(markup, this.#text);
  }

  scan(visitor: MarkupVisitor | undefined): { facts: HtmlFacts; text: Buffer } {
    const tag = this.#tag;
    const text = this.#text;
    const foreign = this.#foreign;
    const { bytes, isXml } = this.#markup;
    const skipper = visitor ? null : this.#skipper;
    while (tag.position < bytes.length) {
      const isVisible = this.#templateDepth === 0 && !foreign.hidesText;
      // The skipper would pass over the end of a shadow root.
      if (skipper && isVisible && !foreign.isOpen && this.#shadowDepth === 0) {
        tag.position = skipper.skip(tag.position, text, this.#facts.prose < ENOUGH_PROSE ? MIN_PROSE_RUN : ENDLESS_RUN);
      }
      let at = tag.position;
      if (at < bytes.length && bytes[at] !== LESS_THAN) at = isVisible ? this.#takeText(at) : tag.find(LESS_THAN, at);
      if (visitor && isVisible && at > tag.position) visitor.text(tag.position, at);
      if (at === bytes.length) break;

      const token = tag.read(at, isXml || foreign.allowsCdata);
      if (token === 'start') {
        const contentStart = tag.position;
        const isInert = this.#templateDepth > 0;
        const namespace = this.#startTag();
        visitor?.startTag(tag, namespace, contentStart, isInert);
      } else if (token === 'end') {
        this.#endTag();
        visitor?.endTag(tag);
      } else if (isVisible && token !== 'ignored') {
        if (token === 'text') text.takeLiteral(at, at + 1);
        else text.takeLiteral(tag.start, tag.end);
        visitor?.text(at, tag.position);
      }
    }
    this.#closeAnchor();
    return { facts: this.#facts, text: text.bytes };
  }

  #takeText(start: number): number {
    const before = this.#text.length;
    const end = this.#text.takeRun(start);
    const length = this.#text.length - before;
    if (length >= MIN_PROSE_RUN && this.#facts.prose < ENOUGH_PROSE && !this.#isInBoilerplate())
      this.#facts.prose += length;
    return end;
  }

  #isInBoilerplate(): boolean {
    return BOILERPLATE.some((id) => this.#openCounts[id]! > 0);
  }

  #startTag(): Namespace {
    const { tagId } = this.#tag;
    if (this.#foreign.isOpen) return this.#notableStartTag();
    this.#openCounts[tagId]!++;
    return IS_NOTABLE[tagId] === 1 ? this.#notableStartTag() : 'html';
  }

  #endTag(): void {
    const { tagId } = this.#tag;
    const foreign = this.#foreign;
    if (tagId === ANCHOR) this.#closeAnchor();
    if (foreign.isOpen && foreign.close(this.#tag.tagName(), this.#isOpenOutsideForeign()) !== 'html') return;
    if (!foreign.isOpen && this.#openCounts[tagId]! > 0) this.#openCounts[tagId]!--;
    if (TAG_NAMES[tagId] !== 'template') return;
    if (this.#templateDepth > 0) this.#templateDepth--;
    else if (this.#shadowDepth > 0) this.#shadowDepth--;
  }

  #isOpenOutsideForeign(): boolean {
    const { tagId } = this.#tag;
    const name = TAG_NAMES[tagId];
    if (name === 'template') return this.#templateDepth + this.#shadowDepth > 0;
    if (tagId === UNKNOWN_TAG || name === 'svg' || name === 'math' || name === 'body' || name === 'html') return false;
    return this.#openCounts[tagId]! > 0;
  }

  #notableStartTag(): Namespace {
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
      this.#openAnchor(tag.attribute('href') ?? tag.attribute('xlink:href'));
    }
    return namespace;
  }

  #readElement(name: string): void {
    const tag = this.#tag;
    const facts = this.#facts;
    if (this.#shadowDepth > 0 && DOCUMENT_ELEMENTS.has(name)) return;
    switch (name) {
      case 'a':
        return this.#openAnchor(tag.attribute('href'));
      case 'area':
        this.#openAnchor(tag.attribute('href'));
        this.#label.addImage(tag);
        return this.#closeAnchor();
      case 'frame':
        return this.#addLink(tag.attribute('src') || null);
      case 'iframe':
        addWithinLimit(facts.inlineFrames, tag.attribute('srcdoc') || null);
        return this.#addLink(tag.attribute('src') || null, false);
      case 'img':
        this.#label.addImage(tag);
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
      case 'body':
        facts.onload ??= tag.attribute('onload');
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
        if (!isInert && SHADOW_ROOT_MODE.test(this.#keyword('shadowrootmode') || this.#keyword('shadowroot')))
          this.#shadowDepth++;
        else this.#templateDepth++;
        return;
      case 'script':
        tag.position = isXml ? tag.rawTextEnd(name, true) : tag.scriptEnd();
        if (!isInert) this.#noteScript(start, tag.position);
        return;
      case 'title':
        tag.position = tag.rawTextEnd(name, isXml);
        if (!isInert && this.#shadowDepth === 0) this.#facts.title ??= this.#markup.text(start, tag.position);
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
    const kind = kindOfLink(relations, (name) => this.#keyword(name));
    if (kind === null || kind === 'asset') return;
    const href = this.#tag.attribute('href') || null;
    if (PAGER_RELATION.test(relations.join())) addWithinLimit(this.#facts.pagerLinks, href);
    if (kind === 'page') this.#addLink(href, false, relations.includes('nofollow') ? 'nofollow' : null);
    else addWithinLimit(kind === 'feed' ? this.#facts.feeds : this.#facts.sitemaps, href);
  }

  #noteScript(start: number, end: number): void {
    const { scripts } = this.#facts;
    if (end === start || end - start > MAX_SCRIPT_BYTES || scripts.length === MAX_SCRIPTS) return;
    if (this.#tag.attribute('src') === null && JAVASCRIPT_TYPE.test(this.#keyword('type'))) scripts.push([start, end]);
  }

  #readMeta(): void {
    const content = this.#tag.attribute('content');
    if (content === null) return;
    const name = this.#keyword('name');
    if (name === 'robots' || name === this.#productToken) addWithinLimit(this.#facts.robots, content);
    if (this.#facts.description === null) this.#noteDescription(name || this.#keyword('property'), content);
    const pragma = this.#keyword('http-equiv');
    if (pragma === 'content-language') this.#facts.metaLang = content;
    if (pragma === 'refresh' && this.#facts.refresh === null) {
      this.#facts.refresh = refreshTarget(this.#markup.value(content));
      this.#facts.refreshContent = this.#openCounts[NOSCRIPT] === 0 ? content : null;
      this.#facts.hasNavigation ||= this.#facts.refresh !== null;
    }
  }

  #noteDescription(name: string, content: string): void {
    if (name === 'description' && NOT_BLANK.test(content)) this.#facts.description = content;
    if (name === 'og:description' && NOT_BLANK.test(content)) this.#facts.openGraphDescription ??= content;
  }

  #keyword(attribute: string): string {
    const raw = this.#tag.attribute(attribute);
    return raw === null ? '' : this.#markup.value(raw).trim().toLowerCase();
  }

  #openAnchor(reference: string | null): void {
    this.#closeAnchor();
    if (reference === null) return;
    const rel = this.#tag.attribute('rel');
    const isNofollow = rel !== null && NOFOLLOW.test(rel);
    this.#addLink(reference, true, isNofollow ? 'nofollow' : null);
    if (isNofollow && PAGER_RELATION.test(rel)) addWithinLimit(this.#facts.pagerLinks, reference);
    this.#anchor = reference;
    this.#label.open(this.#tag);
  }

  #closeAnchor(): void {
    const reference = this.#anchor;
    this.#anchor = null;
    if (reference === null) return;
    const { linkHints, pagerLinks } = this.#facts;
    if (linkHints.size > 0 && linkHints.has(reference) && this.#label.texts().some(isPagerLabel))
      addWithinLimit(pagerLinks, reference);
    if (!this.#label.saysSignOut()) return;
    const target = this.#markup.value(reference);
    if (HARMLESS_TARGET.test(target) && !(this.#markup.isDom && HASH_ROUTE.test(target))) return;
    if (this.#facts.links.has(reference)) this.#facts.linkHints.set(reference, 'sign_out');
  }

  #addLink(reference: string | null, isNavigation = true, hint: LinkHint | null = null): void {
    if (reference === null) return;
    const facts = this.#facts;
    if (isNavigation) facts.hasNavigation = true;
    const { size } = facts.links;
    if (size >= MAX_LINKS && !facts.links.has(reference)) facts.linksOverLimit++;
    else noteHint(facts.linkHints, reference, hint, facts.links.add(reference).size > size);
  }
}

function addWithinLimit(values: Set<string>, value: string | null): void {
  if (value !== null && values.size < MAX_LINKS) values.add(value);
}
