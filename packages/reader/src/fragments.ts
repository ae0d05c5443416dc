// The places in a page that a `#fragment` can name, and its links that have one, from one pass of the scanner.
import { unescape } from 'node:querystring';
import type { Capture } from '@crawlfleet/model';
import { strippedParams } from '@crawlfleet/url';
import { Body } from './body.ts';
import { baseUrl, LinkResolver, MAX_LINKS } from './links.ts';
import type { Namespace } from './markup/foreign-content.ts';
import { Markup } from './markup/markup.ts';
import { scanHtml, type MarkupVisitor } from './markup/scan-html.ts';
import { hintOf } from './markup/shell-signs.ts';
import type { Tokenizer } from './markup/tokenizer.ts';
import type { ReadSettings } from './read-page.ts';
import { LinkText } from './references/link-text.ts';

export interface FragmentLink {
  /** In the normal form, which has no fragment. */
  url: string;
  /** As a URL holds it, without the `#`. */
  fragment: string;
  text: string;
  /** Its markup says that a script handles the click. */
  isButton: boolean;
}

export interface Anchors {
  /** Each `id`, and the `name` of each `<a>`. */
  names: string[];
  truncated: boolean;
  /** Null if it has no scripts. */
  scripts: {
    /** They were not run, and seem to make ids or to act on the fragment. */
    mayAddAny: boolean;
    /** If they were not run, what they may make ids of, as `looseName` gives it: their own words, and headings without an id. */
    mayAdd: string[];
  } | null;
}

/** Hash routes and text fragments name no element. */
const NAMES_NO_ELEMENT = /^[/!]|:~:/;
const NEEDS_NO_ESCAPE = /^#[\w.-]*$/;
const HEADING = /^h[1-6]$/;
const CODE_TYPE = /^$|module|script/i;
const HANDLES_IDS =
  /\.id\s*=(?!=)|setAttribute\(\s*['"]id['"]|\bid=\\?["']?(?:\$\{|["']\s*\+)|location\.hash|hashchange/;
const WORD = /[\p{L}\p{N}_-]+/gu;

/** Each script has its own way to make an id of a heading, but all keep its letters and digits. */
export const looseName = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');

/** HTML 7.4.6.4, "the indicated part of the document". GitHub's Markdown prefixes ids, and a script makes up for it. */
export function findsFragment(names: ReadonlySet<string>, fragment: string): boolean {
  const decoded = unescape(fragment);
  return names.has(fragment) || names.has(decoded) || names.has(`user-content-${decoded}`);
}

/** Null unless it is HTML. A link comes once, with the first text that it has. */
export function readFragments(
  capture: Capture,
  settings: ReadSettings,
): { anchors: Anchors; links: FragmentLink[] } | null {
  const body = new Body(capture, settings);
  if (!body.isPage) return null;
  const markup = new Markup(capture.dom ?? body.bytes, body.encoding.charset, body.format === 'xhtml');
  const visitor = new FragmentVisitor(markup);
  const { facts } = scanHtml(markup, 'links', undefined, visitor);

  const base = baseUrl(new URL(capture.url), facts.base === null ? null : markup.value(facts.base));
  const resolver = new LinkResolver(base, markup.charset, strippedParams(settings));
  const urls = new Map<string, string | null>();
  const links = new Map<string, FragmentLink>();
  for (const { href, label, isButton } of visitor.links) {
    const mark = href.indexOf('#');
    const hash = href.slice(mark);
    const fragment = (NEEDS_NO_ESCAPE.test(hash) ? hash : new URL(hash, 'http://host/').hash).slice(1);
    if (/^(?:top)?$/i.test(unescape(fragment)) || NAMES_NO_ELEMENT.test(fragment)) continue;
    const reference = href.slice(0, mark + 1);
    if (!urls.has(reference)) urls.set(reference, resolver.resolve(reference));
    const url = urls.get(reference);
    const key = `${url}#${fragment}`;
    if (url && !links.get(key)?.text) links.set(key, { url, fragment, text: label.toString(), isButton });
  }
  const scripts = facts.hasScript ? visitor.scripts() : null;
  return { anchors: { names: [...visitor.names], truncated: body.truncated, scripts }, links: [...links.values()] };
}

class FragmentVisitor implements MarkupVisitor {
  readonly names = new Set<string>();
  readonly links: { href: string; label: LinkText; isButton: boolean }[] = [];
  readonly #markup: Markup;
  readonly #code: string[] = [];
  readonly #headings: LinkText[] = [];
  #label: LinkText | null = null;
  #heading: LinkText | null = null;
  /** The last tag opened an element that a script could fill. */
  #isInSlot = false;
  #hasEmptySlot = false;

  constructor(markup: Markup) {
    this.#markup = markup;
  }

  startTag(tag: Tokenizer, namespace: Namespace, contentStart: number, isInert: boolean): void {
    const name = tag.tagName();
    const id = this.#attribute(tag, 'id');
    if (isInert) {
      // A script may put a template on the page.
      if (id) this.#code.push(id);
      return;
    }
    if (id) this.names.add(id);
    this.#isInSlot = id !== '' && hintOf(name, tag) !== null;
    this.#label?.noteTag(name);
    if (name === 'a' || name === 'area') this.#readAnchor(tag, name === 'a' && namespace === 'html');
    else if (name === 'img' && this.#label) this.#label.alt ||= this.#attribute(tag, 'alt');
    else if (name === 'script' && CODE_TYPE.test(this.#attribute(tag, 'type')))
      this.#code.push(this.#markup.literal(contentStart, tag.position));
    else if (!id && HEADING.test(name)) this.#headings.push((this.#heading = new LinkText()));
    if (name === 'area') this.#label = null;
  }

  endTag(tag: Tokenizer): void {
    this.#hasEmptySlot ||= this.#isInSlot;
    if (!this.#label && !this.#heading) return;
    const name = tag.tagName();
    if (name === 'a') this.#label = null;
    else if (HEADING.test(name)) this.#heading = null;
    this.#label?.noteTag(name);
  }

  text(start: number, end: number): void {
    if (!this.#label && !this.#heading && !this.#isInSlot) return;
    const text = this.#markup.text(start, end);
    this.#isInSlot &&= text.trim() === '';
    this.#label?.add(text);
    this.#heading?.add(text);
  }

  scripts(): Anchors['scripts'] {
    if (this.#markup.isDom) return { mayAddAny: false, mayAdd: [] };
    const code = this.#code.join('\n');
    if (this.#hasEmptySlot || HANDLES_IDS.test(code)) return { mayAddAny: true, mayAdd: [] };
    const words = new Set([...(code.match(WORD) ?? []), ...this.#headings.map(String)]);
    return { mayAddAny: false, mayAdd: Array.from(words, looseName) };
  }

  #readAnchor(tag: Tokenizer, mayHaveName: boolean): void {
    const name = mayHaveName && this.#attribute(tag, 'name');
    if (name) this.names.add(name);
    this.#label = null;
    const href = this.#attribute(tag, 'href') || this.#attribute(tag, 'xlink:href');
    if (!href.includes('#') || this.links.length === MAX_LINKS) return;
    const label = this.#attribute(tag, 'aria-label') || this.#attribute(tag, 'title');
    this.#label = new LinkText(this.#attribute(tag, 'alt'), label);
    const isButton = tag.attribute('onclick') !== null || /^(?:button|tab)$/.test(this.#attribute(tag, 'role'));
    this.links.push({ href, label: this.#label, isButton });
  }

  #attribute(tag: Tokenizer, name: string): string {
    const raw = tag.attribute(name);
    return raw === null ? '' : this.#markup.value(raw);
  }
}
