// Tells a page that scripts have yet to fill from one that is merely short. It reads only pages with little text, and
// stops once it has seen enough content.
import { hintOf, isBoilerplate, isLoadingNotice, scriptFillsPage, type Hint } from './shell-signs.ts';
import type { Markup } from './markup.ts';
import { VOID_ELEMENTS } from './tags.ts';
import { LESS_THAN, Tokenizer } from './tokenizer.ts';

// Content is weighed in bytes of text, without white space.
/** A page with more text than this, its navigation and footer included, is not read again. */
const MAX_SHELL_TEXT = 8000;
/** Nor is one with this much in long runs, which is more than a footer's small print. */
export const ENOUGH_PROSE = 1500;
/** With this much content, even an app's empty root is only a widget. */
const FULL_PAGE = 500;
/** Links may be a menu that nothing marks as one, so this share of their text does not count towards that. */
const LINK_DISCOUNT = 0.75;
/** With less than this, any sign of missing content counts. */
const SHORT_PAGE = 200;
/** Bare text of this length in an app's root is a "Loading", in whatever language. */
const MAX_PLACEHOLDER = 40;
const MAX_NOTICE_BYTES = 400;

const WEIGHTS = new Map([
  ...['img', 'video', 'audio', 'iframe', 'frame', 'embed', 'object'].map((name) => [name, 100] as const),
  ['form', SHORT_PAGE],
]);
const RAW_TEXT = new Set(['style', 'title', 'textarea', 'iframe', 'noembed', 'noframes']);
const WRITTEN_CONTENT = /^(?:a|p|h[1-6]|li|td|pre)$/;

interface OpenElement {
  name: string;
  hint: Hint | null;
  /** Its content counts. */
  isContent: boolean;
  /** The counts when it was opened. */
  content: number;
  written: number;
  elements: number;
}

/** For a page that has scripts, given what the scanner counted. */
export function isEmptyShell(markup: Markup, text: number, prose: number): boolean {
  return text < MAX_SHELL_TEXT && prose < ENOUGH_PROSE && new ShellReader(markup).read();
}

class ShellReader {
  readonly #markup: Markup;
  readonly #tag: Tokenizer;
  readonly #open: OpenElement[] = [];
  readonly #openCounts = new Map<string, number>();
  #content = 0;
  #linkText = 0;
  /** Paragraphs, headings and the like, within the content. */
  #written = 0;
  #elements = 0;
  #hasBoilerplate = false;
  #hasEmptyRoot = false;
  #hasEmptyBox = false;
  /** An empty element with an id, a spinner, a notice, or a script with data to show. */
  #hasSign = false;

  constructor(markup: Markup) {
    this.#markup = markup;
    this.#tag = new Tokenizer(markup.bytes);
  }

  read(): boolean {
    const tag = this.#tag;
    const { bytes, isXml } = this.#markup;
    while (tag.position < bytes.length) {
      const at = tag.find(LESS_THAN, tag.position);
      this.#text(tag.position, at);
      if (this.#content - LINK_DISCOUNT * this.#linkText >= FULL_PAGE) return false;
      if (at === bytes.length) break;
      const token = tag.read(at, isXml);
      if (token === 'start') this.#startTag(tag.tagName());
      else if (token === 'end') this.#endTag(tag.tagName());
    }
    while (this.#open.length > 0) this.#close();
    if (this.#content === 0 && (this.#hasEmptyBox || !this.#hasBoilerplate)) return true;
    return this.#hasEmptyRoot || (this.#hasSign && this.#content < SHORT_PAGE);
  }

  get #isInContent(): boolean {
    return this.#open.at(-1)?.isContent ?? true;
  }

  #isIn(name: string): boolean {
    return (this.#openCounts.get(name) ?? 0) > 0;
  }

  #text(start: number, end: number): void {
    const { bytes } = this.#markup;
    let length = 0;
    for (let at = start; at < end; at++) if (bytes[at]! > 0x20) length++;
    if (length === 0) return;
    const text = length <= MAX_NOTICE_BYTES && this.#content < SHORT_PAGE ? () => this.#markup.text(start, end) : null;
    if (this.#isIn('noscript')) this.#hasSign ||= /javascript/i.test(text?.() ?? '');
    else if (!this.#isInContent) this.#hasBoilerplate = true;
    else if (text && isLoadingNotice(text())) this.#hasSign = true;
    else {
      this.#content += length;
      if (this.#isIn('a')) this.#linkText += length;
    }
  }

  #startTag(name: string): void {
    const tag = this.#tag;
    const { isXml } = this.#markup;
    const isClosed = tag.selfClosing && (isXml || name === 'svg' || this.#isIn('svg'));
    if (name === 'script') return isClosed ? undefined : this.#script();

    // Navigation that was left open, or a wrapper with a misleading class, does not hide the content.
    const isMain = (name === 'main' || name === 'article') && !this.#isIn('noscript') && !this.#isIn('template');
    const mayBeContent = isMain || this.#isInContent;
    const hint = mayBeContent ? hintOf(name, tag) : null;
    const isContent = isMain || (mayBeContent && !isBoilerplate(name, tag));
    this.#hasSign ||= hint === 'spinner';
    this.#elements++;
    if (isContent && hint !== 'spinner') {
      this.#content += WEIGHTS.get(name) ?? 0;
      if (WRITTEN_CONTENT.test(name)) this.#written++;
    }
    if (VOID_ELEMENTS.has(name)) return;
    this.#open.push({
      name,
      hint,
      isContent,
      content: this.#content,
      written: this.#written,
      elements: this.#elements,
    });
    this.#openCounts.set(name, (this.#openCounts.get(name) ?? 0) + 1);
    if (isClosed) this.#close();
    else if (RAW_TEXT.has(name)) tag.position = tag.rawTextEnd(name, isXml);
  }

  #script(): void {
    const tag = this.#tag;
    const start = tag.position;
    tag.position = this.#markup.isXml ? tag.rawTextEnd('script', true) : tag.scriptEnd();
    this.#hasSign ||= scriptFillsPage(tag, this.#markup.bytes.subarray(start, tag.position));
  }

  #endTag(name: string): void {
    if (this.#isIn(name)) while (this.#close() !== name);
  }

  #close(): string {
    const { name, hint, isContent, content, written, elements } = this.#open.pop()!;
    this.#openCounts.set(name, this.#openCounts.get(name)! - 1);
    if (!isContent) return name;
    const inside = this.#content - content;
    if (hint === 'root')
      this.#hasEmptyRoot ||= inside === 0 || (inside <= MAX_PLACEHOLDER && this.#written === written);
    else if (hint === 'main') this.#hasEmptyRoot ||= inside === 0 && this.#written === written;
    else if (inside === 0 && this.#elements === elements) {
      this.#hasSign ||= hint === 'slot';
      this.#hasEmptyBox ||= name === 'div' || name === 'section';
    }
    return name;
  }
}
