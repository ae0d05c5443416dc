// Inside SVG and MathML (HTML 13.2.6.5), `<title>` is not the page's and `<style>` is not raw text.
// This is the only stack of elements that the scanner keeps.
import { BREAKOUT_ELEMENTS, VOID_ELEMENTS } from './tags.ts';
import type { Tokenizer } from './tokenizer.ts';

/** Elements nested deeper within one `<svg>` or `<math>` are read as siblings. */
export const MAX_FOREIGN_DEPTH = 100;

export type Namespace = 'html' | 'svg' | 'math';

interface OpenElement {
  name: string;
  namespace: Namespace;
  /** An HTML element or an integration point: start tags in it are HTML. */
  holdsHtml: boolean;
  hidesText: boolean;
}

const SVG_INTEGRATION_POINTS = new Set(['foreignobject', 'desc', 'title']);
const MATH_TEXT_ELEMENTS = new Set(['mi', 'mo', 'mn', 'ms', 'mtext']);
const HTML_ENCODING = /^(?:text\/html|application\/xhtml\+xml)$/i;
const UNRENDERED = new Set(['script', 'style', 'title', 'desc', 'metadata', 'annotation']);
const NEVER_NESTED = new Set(['html', 'head', 'body']);

export class ForeignContent {
  /** Whether any `<svg>` or `<math>` is open. */
  isOpen = false;
  allowsCdata = false;
  hidesText = false;
  readonly #stack: OpenElement[] = [];

  /** Takes a start tag, and says which namespace its element is in. */
  open(tag: Tokenizer): Namespace {
    const name = tag.tagName();
    if (!this.#expectsHtml(name) && breaksOut(name, tag)) this.#leaveForeignElements();
    const parent = this.#stack.at(-1);
    const namespace = parent && !this.#expectsHtml(name) ? parent.namespace : namespaceStartedBy(name);
    const staysOpen =
      namespace === 'html' ? this.isOpen && !VOID_ELEMENTS.has(name) && !NEVER_NESTED.has(name) : !tag.selfClosing;
    if (staysOpen && this.#stack.length < MAX_FOREIGN_DEPTH) {
      const hidesText = this.hidesText || UNRENDERED.has(name);
      this.#stack.push({ name, namespace, holdsHtml: holdsHtml(name, namespace, tag), hidesText });
      this.#cutTo(this.#stack.length);
    }
    return namespace;
  }

  /** Takes an end tag, and gives the namespace of the element it closed, if any. */
  close(name: string, isOpenOutside: boolean): Namespace | null {
    if (name === 'p' || name === 'br') this.#leaveForeignElements();
    const stack = this.#stack;
    let index = stack.length - 1;
    while (index >= 0 && stack[index]!.namespace !== 'html' && stack[index]!.name !== name) index--;
    if (index < 0 || stack[index]!.name !== name) return this.#closeHtml(name, isOpenOutside);
    const { namespace } = stack[index]!;
    this.#cutTo(index);
    return namespace;
  }

  /** No end tag but a template's reaches past an integration point. */
  #closeHtml(name: string, isOpenOutside: boolean): Namespace | null {
    for (let index = this.#stack.length - 1; index >= 0; index--) {
      const element = this.#stack[index]!;
      if (element.namespace === 'html' && element.name === name) {
        this.#cutTo(index);
        return 'html';
      }
      const endsScope = element.namespace !== 'html' && (element.holdsHtml || element.name === 'annotation-xml');
      if (endsScope && name !== 'template') return null;
    }
    if (!isOpenOutside) return null;
    this.#cutTo(0);
    return 'html';
  }

  #expectsHtml(name: string): boolean {
    const parent = this.#stack.at(-1);
    if (!parent) return true;
    if (parent.namespace !== 'math') return parent.holdsHtml;
    if (parent.name === 'annotation-xml') return parent.holdsHtml || name === 'svg';
    return parent.holdsHtml && name !== 'mglyph' && name !== 'malignmark';
  }

  #leaveForeignElements(): void {
    this.#cutTo(this.#stack.findLastIndex((element) => element.holdsHtml) + 1);
  }

  #cutTo(depth: number): void {
    this.#stack.length = depth;
    const current = this.#stack.at(-1);
    this.isOpen = current !== undefined;
    // The standard allows CDATA directly in an integration point too, but parsers read it there as in HTML.
    this.allowsCdata = current !== undefined && !current.holdsHtml;
    this.hidesText = current?.hidesText ?? false;
  }
}

function namespaceStartedBy(name: string): Namespace {
  return name === 'svg' || name === 'math' ? name : 'html';
}

function breaksOut(name: string, tag: Tokenizer): boolean {
  if (name === 'font') return ['color', 'face', 'size'].some((attribute) => tag.attribute(attribute) !== null);
  return BREAKOUT_ELEMENTS.has(name);
}

function holdsHtml(name: string, namespace: Namespace, tag: Tokenizer): boolean {
  if (namespace === 'html') return true;
  if (namespace === 'svg') return SVG_INTEGRATION_POINTS.has(name);
  return name === 'annotation-xml' ? HTML_ENCODING.test(tag.attribute('encoding') ?? '') : MATH_TEXT_ELEMENTS.has(name);
}
