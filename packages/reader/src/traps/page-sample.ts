import { unescape } from 'node:querystring';
import type { Capture, Settings } from '@crawlfleet/model';
import { looksRandom, strippedParams, urlPattern } from '@crawlfleet/url';
import { Body, type DecodeSettings } from '../body.ts';
import { routeOptionsOf } from '../hash-routes.ts';
import { baseUrl, LinkResolver } from '../links.ts';
import { Markup } from '../markup/markup.ts';
import { scanHtml } from '../markup/scan-html.ts';
import { collapseSpaces } from '../text.ts';
import { withoutDates, withoutDayRuns } from './dates.ts';
import { readEmbedded } from './embedded.ts';
import { type Fingerprint, fingerprintOf, hashOf } from './fingerprint.ts';
import { echoOf, isCalendarUrl, isReturnAddress, pathOf, visitIdsOf, withoutVisitId } from './url-clues.ts';

export type SampleSettings = DecodeSettings & Pick<Settings, 'stripParam' | 'keepTrackingParams'>;

/** A larger page is taken to be new. */
const MAX_SAMPLE_BYTES = 2 ** 20;
/** In scripts without spaces, each character is a word. A decimal number is one word. */
const WORD =
  /\d+(?:[.,]\d+)+|[\u0e00-\u0eff\u3040-\u9fff]|(?:(?![\u0e00-\u0eff\u3040-\u9fff])[\p{L}\p{M}\p{N}\p{So}]){1,200}/gu;
/** `/2031/03/5521` is a post, though it has a date. */
const ENDS_IN_ID = /\/\d\d?\/\d{3,}(?:\.\w+|\/)?$|[?&](?:\w+_)?id=/;

const wordsOf = (text: string): string[] => text.match(WORD) ?? [];
const plain = (text: string): string => collapseSpaces(text.toLowerCase().replaceAll('\xa0', ' '));

interface Content {
  /** With the values of forms, and embedded JSON. */
  text: string;
  links: string[];
  media: string[];
  /** Links and media as they are written. */
  references: string[];
}

/** A page without what any made-up URL would change in it: dates, visit IDs and echoes of the URL. */
export class PageSample {
  readonly isCalendar: boolean;
  /** It links to a deeper copy of its own path. */
  readonly isNested: boolean;
  readonly titleHash: number;
  readonly #url: string;
  readonly #capture: Capture;
  readonly #settings: SampleSettings;
  readonly #hasVisitId: boolean;
  readonly #echoes: Set<string>;
  #content: Content | null | undefined;

  /** The body is not opened until a fingerprint is asked for. */
  constructor(capture: Capture, title: string | null, settings: SampleSettings, isNested: boolean) {
    const { url } = capture;
    this.#url = url;
    this.#capture = capture;
    this.#settings = settings;
    this.isCalendar = isCalendarUrl(url);
    this.isNested = isNested;
    this.#hasVisitId = visitIdsOf(url).length > 0;
    this.#echoes = new Set(wordsOf(plain(echoOf(url))).flatMap(withNeighbours));
    // A title is what a crawl collects, so `Part 17` is a page of its own even at /part/17.
    const words = this.#words(isNested ? this.#withoutPath(title ?? '') : (title ?? ''));
    this.titleHash = hashOf(words.filter((word) => !this.#isNoise(word, this.isCalendar)).join(' '));
  }

  /** Null for a page that is too large, or not HTML. */
  fingerprint(): Fingerprint | null {
    const content = this.content();
    if (content === null) return null;
    const { text, links, media, references } = content;
    const pattern = urlPattern(this.#url);
    // A relative reference leads somewhere else from each copy of a nested page, so those are compared as written.
    const targets = this.isNested
      ? references.map((reference) => withoutVisitId(this.#withoutPath(reference)))
      : [...links.map((link) => this.#maskLink(link, pattern)), ...media.map(withoutVisitId)];
    const frame = [String(this.titleHash), ...targets];
    // Such a page's path is made of its links' words, which must be masked alike on every copy.
    if (this.isNested) for (const word of wordsOf(plain(unescape(references.join(' '))))) this.#echoes.add(word);
    const words = withoutDayRuns(this.#words(text)).filter((word) => !this.#isNoise(word, true));
    return fingerprintOf(frame, words, this.#hasVisitId ? withoutVisitId(this.#url) : null);
  }

  linkHashes(): number[] {
    return (this.content()?.links ?? []).filter((link) => link !== this.#url).map(hashOf);
  }

  #withoutPath(text: string): string {
    const path = pathOf(this.#url);
    return text.replaceAll(path, '').replaceAll(unescape(path), '').replaceAll(encodeURIComponent(path), '');
  }

  #words(text: string): string[] {
    return wordsOf(withoutDates(plain(text), this.isCalendar));
  }

  #isNoise(word: string, masksEchoes: boolean): boolean {
    if (masksEchoes && this.#echoes.has(word)) return true;
    return (this.#hasVisitId || this.isCalendar) && looksRandom(word);
  }

  /** Links to other kinds of pages are content: a list may show nothing but "View" for each. */
  #maskLink(link: string, ownPattern: string): string {
    const pattern = urlPattern(link);
    if (pattern === ownPattern || (this.isCalendar && isCalendarUrl(link) && !ENDS_IN_ID.test(link))) return pattern;
    // An ID under any name is a visit's if the page's own URL has one in the same place.
    const ownPrefix = (at: number): boolean => this.#url.startsWith(link.slice(0, at));
    return withoutVisitId(link.replace(/(?<==)[^&]+/g, (value) => (isReturnAddress(value, this.#url) ? '' : value)))
      .replace(/([?&][^=&?]+=)([\w-]+)/g, (pair, name: string, value: string) =>
        looksRandom(value) && this.#url.includes(name.slice(1)) ? name : pair,
      )
      .replace(/(?<=[^/]\/)[\w-]+(?=\/)/g, (folder, at: number) =>
        ownPrefix(at) && looksRandom(folder) ? '' : folder,
      );
  }

  /** As it stands. Null for a page that is too large, or not HTML. */
  content(): Content | null {
    if (this.#content !== undefined) return this.#content;
    const page = new Body(this.#capture, {
      ...this.#settings,
      maxSize: Math.min(this.#settings.maxSize, MAX_SAMPLE_BYTES),
    });
    const { dom } = this.#capture;
    if (!page.isPage || page.truncated || (dom?.length ?? 0) > MAX_SAMPLE_BYTES) return (this.#content = null);
    const markup = new Markup(dom ?? page.bytes, page.encoding.charset, page.format === 'xhtml');
    const { facts, text } = scanHtml(markup, 'content');
    const base = baseUrl(new URL(this.#url), facts.base === null ? null : markup.value(facts.base));
    const resolver = new LinkResolver(
      base,
      markup.charset,
      strippedParams(this.#settings),
      routeOptionsOf(this.#capture),
    );
    const { media, formValues, data } = readEmbedded(markup);
    const values = formValues.filter((value) => !isReturnAddress(value, this.#url));
    return (this.#content = {
      text: [markup.decode(text), ...values, ...data].join(' '),
      links: [...resolver.resolveRaw(facts.links, markup)],
      media: media.map((reference) => resolver.resolve(reference) ?? reference),
      references: this.isNested ? [...Array.from(facts.links, (raw) => markup.value(raw)), ...media] : [],
    });
  }
}

/** A page prints the numbers before and after its own too. */
function withNeighbours(word: string): string[] {
  return /^\d{1,15}$/.test(word) ? [word, ...[-1, 0, 1].map((step) => String(Number(word) + step))] : [word];
}
