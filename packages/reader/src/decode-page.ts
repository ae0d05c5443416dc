import { codeOf, mediaTypeOf, type Capture, type CharsetSource, type Settings } from '@crawlfleet/model';
import { decideCharset } from './charset/decide.ts';
import { overrideFor } from './charset/labels.ts';
import { decodeContent, type Content } from './content-coding.ts';
import { decode } from './decode.ts';
import { pageSyntax } from './sniff.ts';

export type DecodeSettings = Pick<Settings, 'encoding' | 'maxSize'>;

export interface DecodedPage {
  html: string;
  charset: string;
  source: CharsetSource;
  isXhtml: boolean;
}

/** The one place where a capture's charset is decided. `bytes` is its body without the content coding. */
export function charsetOf(
  capture: Capture,
  bytes: Uint8Array,
  xml: boolean,
  { encoding }: Pick<Settings, 'encoding'>,
): { charset: string; source: CharsetSource } {
  const override = encoding.length > 0 ? overrideFor(encoding, new URL(capture.url).hostname) : null;
  return decideCharset(bytes, { override, header: mediaTypeOf(capture.headers).charset, xml });
}

/** A page's bytes and how to read them, or null when the capture is not HTML or XHTML. */
export function openPage(capture: Capture, settings: DecodeSettings): (Content & Omit<DecodedPage, 'html'>) | null {
  const content = contentOf(capture, settings.maxSize);
  const syntax = pageSyntax(capture.headers, content.bytes);
  if (syntax === null) return null;
  const isXhtml = syntax === 'xhtml';
  return { ...content, ...charsetOf(capture, content.bytes, isXhtml, settings), isXhtml };
}

/** The bytes of a body of any type, and how to read them. What is not HTML is taken for UTF-8 unless it says otherwise. */
export function openBody(
  capture: Capture,
  settings: DecodeSettings,
): Content & { charset: string; syntax: 'html' | 'xhtml' | null } {
  const content = contentOf(capture, settings.maxSize);
  const syntax = pageSyntax(capture.headers, content.bytes);
  return { ...content, charset: charsetOf(capture, content.bytes, syntax !== 'html', settings).charset, syntax };
}

/** A page's markup as text, which is its DOM if it was rendered. Null when the capture is not HTML or XHTML. */
export function decodePage(capture: Capture, settings: DecodeSettings): DecodedPage | null {
  const page = openPage(capture, settings);
  if (page === null) return null;
  const { bytes, charset, source, isXhtml } = page;
  const { dom } = capture;
  return { html: dom ?? decode(bytes, charset), charset, source, isXhtml: isXhtml && dom === undefined };
}

/** The body without its content coding. One that cannot be unpacked at all is empty and truncated. */
export function contentOf(capture: Capture, maxSize: number): Content {
  const { bytes, truncated } = orEmpty(() => decodeContent(capture.body, capture.headers, maxSize));
  return { bytes, truncated: truncated || capture.truncated };
}

export function orEmpty(unpack: () => Content): Content {
  try {
    return unpack();
  } catch (error) {
    if (codeOf(error) !== 'bad_content_coding') throw error;
    return { bytes: new Uint8Array(), truncated: true };
  }
}
