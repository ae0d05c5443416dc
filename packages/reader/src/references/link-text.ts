import { collapseSpaces, cutText } from '../text.ts';

/** In UTF-16 code units. It holds for `rel` too. */
const MAX_LINK_TEXT_LENGTH = 1000;

const BREAKS_LINE = /^(?:br|hr|p|div|h[1-6]|li|d[dt]|t[dhr]|header|footer|section|figcaption|blockquote)$/;

export const cleanText = (text: string): string => cutText(collapseSpaces(text), MAX_LINK_TEXT_LENGTH);

/** Gathers what an `<a>` says. Its image's `alt`, or else its label, stands in if it has no text. */
export class LinkText {
  alt: string;
  readonly #label: string;
  #text = '';

  constructor(alt = '', label = '') {
    this.alt = alt;
    this.#label = label;
  }

  add(text: string): void {
    if (this.#text.length <= MAX_LINK_TEXT_LENGTH) this.#text = (this.#text + text).replace(/[\t\n\f\r ]+/g, ' ');
  }

  noteTag(name: string): void {
    if (BREAKS_LINE.test(name)) this.add(' ');
  }

  toString(): string {
    return [this.#text, this.alt, this.#label].map(cleanText).find((each) => each.trim() !== '') ?? '';
  }
}
