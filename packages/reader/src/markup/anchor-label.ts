import { isUtf8 } from 'node:buffer';
import { isSignOutLabel } from '@crawlfleet/url';
import type { Markup } from './markup.ts';
import { Tokenizer } from './tokenizer.ts';
import type { VisibleText } from './visible-text.ts';

/** A longer text is a sentence, and is not decoded. */
const MAX_LABEL_BYTES = 80;
const WORDLESS = /^\P{L}*$/u;

const MAX_KNOWN_LABELS = 5000;

// A site's navigation recurs on each page. By charset and undecoded text: whether it says so, or null if it has no words.
const known = new Map<string, Map<string, boolean | null>>();

/** Reads what the open `<a>` says to a visitor: its text, or for an icon its `aria-label`, `title` or image's `alt`. */
export class AnchorLabel {
  readonly #markup: Markup;
  readonly #text: VisibleText;
  /** Goes back to earlier tags, whose attributes only an icon needs. */
  readonly #tag: Tokenizer;
  readonly #known: Map<string, boolean | null>;
  #tagAt = 0;
  #imageAt: number | null = null;
  #textAt = 0;

  constructor(markup: Markup, text: VisibleText) {
    this.#markup = markup;
    this.#text = text;
    this.#tag = new Tokenizer(markup.bytes);
    this.#known = known.get(markup.charset) ?? new Map();
    known.set(markup.charset, this.#known);
  }

  open(anchor: Tokenizer): void {
    this.#tagAt = anchor.start - 1;
    this.#imageAt = null;
    this.#textAt = this.#text.length;
  }

  addImage(image: Tokenizer): void {
    this.#imageAt ??= image.start - 1;
  }

  /** Its text, and what may stand for an icon. */
  texts(): string[] {
    const isShort = this.#text.length - this.#textAt <= MAX_LABEL_BYTES;
    return [isShort ? this.#decode(this.#text.rawSince(this.#textAt)) : '', ...this.#attributes()];
  }

  saysSignOut(): boolean {
    if (this.#text.length - this.#textAt > MAX_LABEL_BYTES) return false;
    const says = this.#textSaysSignOut(this.#text.rawSince(this.#textAt));
    return says ?? this.#attributes().some(isSignOutLabel);
  }

  #textSaysSignOut(raw: string): boolean | null {
    let says = this.#known.get(raw);
    if (says !== undefined) return says;
    const text = this.#decode(raw);
    says = WORDLESS.test(text) ? null : isSignOutLabel(text);
    if (this.#known.size === MAX_KNOWN_LABELS) this.#known.clear();
    this.#known.set(raw, says);
    return says;
  }

  /** Character references have become UTF-8, whatever the page's charset. */
  #decode(raw: string): string {
    if (!/[\x80-\xff]/.test(raw)) return raw;
    const bytes = Buffer.from(raw, 'latin1');
    return isUtf8(bytes) ? bytes.toString() : this.#markup.decode(bytes);
  }

  #attributes(): string[] {
    this.#tag.read(this.#tagAt, false);
    const values = [this.#tag.attribute('aria-label'), this.#tag.attribute('title')];
    if (this.#imageAt !== null) {
      this.#tag.read(this.#imageAt, false);
      values.push(this.#tag.attribute('alt'));
    }
    return values.flatMap((raw) => (raw !== null && raw.length <= MAX_LABEL_BYTES ? this.#markup.value(raw) : []));
  }
}
