// The references of a response, by the document that they are relative to.
import { mediaTypeOf, type Capture } from '@crawlfleet/model';
import { charsetOf, type Body } from '../body.ts';
import { decode } from '../decode.ts';
import { refreshFromHeaders } from '../directives.ts';
import { headerLinks } from '../link-relations.ts';
import { baseUrl } from '../links.ts';
import { asBuffer, Markup } from '../markup/markup.ts';
import { assetSyntax, ROOT_SEARCH_BYTES } from '../sniff.ts';
import { cssReferences } from './css.ts';
import { scanReferences, type Reference } from './scan-references.ts';

export interface DocumentReferences {
  base: URL;
  /** That of their queries. */
  charset: string;
  references: Reference[];
  /** They were read from a source that the page itself stands before, so only embeds that it lacks count. */
  isSecondary?: boolean;
}

const XML_STYLESHEET = /<\?xml-stylesheet\s(?:[^<>]*?\s)?href\s*=\s*(?:"([^"<]*)"|'([^'<]*)')/g;
/** CSS Syntax 3.2 wants exactly this. */
const CSS_CHARSET = /^@charset "([^"]*)";/;
const CSS_CHARSET_BYTES = 1024;

const embed = (value: string, rel = ''): Reference => ({ value, kind: 'asset', rel, text: '' });

export function referencesOf(body: Body, readsAnchors: boolean): DocumentReferences[] {
  const { capture } = body;
  const base = new URL(capture.url);
  const refresh = refreshFromHeaders(capture.headers);
  const inHeaders: Reference[] = [
    ...headerLinks(capture.headers).flatMap(({ kind, ...link }) => (kind ? { ...link, kind, text: '' } : [])),
    ...(refresh === null ? [] : [{ value: refresh, kind: 'page' as const, rel: '', text: '' }]),
  ];
  return [
    ...referencesInBody(body, readsAnchors),
    { base, charset: 'UTF-8', references: inHeaders },
    { base, charset: 'UTF-8', references: (capture.requested ?? []).map((url) => embed(url)), isSecondary: true },
  ];
}

function referencesInBody(body: Body, readsAnchors: boolean): DocumentReferences[] {
  const { capture, bytes, settings } = body;
  const base = new URL(capture.url);
  const syntax = assetSyntax(base, capture.headers, bytes) ?? (body.isPage ? body.format : null);
  if (syntax === null) return [];
  if (syntax === 'manifest') return [{ base, charset: 'UTF-8', references: manifestIcons(bytes) }];
  if (syntax === 'css') {
    const { charset } = charsetOf(withCssCharset(capture, bytes), bytes, true, settings);
    return [{ base, charset, references: cssReferences(decode(bytes, charset)).map((value) => embed(value)) }];
  }
  const isXml = syntax !== 'html';
  const { charset } = charsetOf(capture, bytes, isXml, settings);
  const source = new Markup(bytes, charset, isXml);
  if (capture.dom === undefined) return referencesInMarkup(source, base, readsAnchors);
  // A replay starts from the response, and so needs what its scripts have since taken out of the DOM.
  return [
    ...referencesInMarkup(new Markup(capture.dom, charset, false), base, readsAnchors),
    ...referencesInMarkup(source, base, false).map((document) => ({ ...document, isSecondary: true })),
  ];
}

function referencesInMarkup(markup: Markup, url: URL, readsAnchors: boolean): DocumentReferences[] {
  const { charset } = markup;
  const page = scanReferences(markup, readsAnchors);
  const base = baseUrl(url, page.base);
  const frames = page.inlineFrames.map((html) => scanReferences(new Markup(html, charset, false), readsAnchors));
  return [
    { base: url, charset, references: markup.isXml ? xmlStylesheets(markup) : [] },
    { base, charset, references: page.references },
    ...frames.map(({ base: href, references }) => ({
      base: baseUrl(base, href),
      charset,
      references,
      isSecondary: !readsAnchors,
    })),
  ];
}

function xmlStylesheets(markup: Markup): Reference[] {
  const start = markup.bytes.toString('latin1', 0, ROOT_SEARCH_BYTES);
  return Array.from(start.matchAll(XML_STYLESHEET), ([, double, single = '']) =>
    embed(markup.value(double ?? single), 'stylesheet'),
  );
}

/** A stylesheet's `@charset` stands in for a header that names none. */
function withCssCharset(capture: Capture, bytes: Uint8Array): Capture {
  const label = CSS_CHARSET.exec(asBuffer(bytes).toString('latin1', 0, CSS_CHARSET_BYTES))?.[1];
  if (label === undefined || mediaTypeOf(capture.headers).charset !== null) return capture;
  return { ...capture, headers: [['Content-Type', `text/css; charset="${label}"`]] };
}

/** Browsers ignore a manifest that is not JSON, and an icon without a `src`. */
function manifestIcons(bytes: Uint8Array): Reference[] {
  let icons: unknown;
  try {
    ({ icons } = JSON.parse(decode(bytes, 'UTF-8')) as { icons?: unknown });
  } catch {
    return [];
  }
  if (!Array.isArray(icons)) return [];
  return icons.flatMap((icon: { src?: unknown } | null) =>
    typeof icon?.src === 'string' ? embed(icon.src, 'icon') : [],
  );
}
