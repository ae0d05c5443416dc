import {
  CrawlfleetError,
  maxSizeOf,
  mediaTypeOf,
  type Capture,
  type CharsetSource,
  type Settings,
  type SizeSettings,
} from '@crawlfleet/model';
import { decideCharset } from './charset/decide.ts';
import { overrideFor } from './charset/labels.ts';
import { decodeContent, type Content } from './content-coding.ts';
import { decode } from './decode.ts';
import { documentFormat, pageSyntax } from './sniff.ts';

export type DecodeSettings = Pick<Settings, 'encoding'> & SizeSettings;

/** How a body is read. `office` stands for OpenDocument, RTF and EPUB too. */
export type Format = 'html' | 'xhtml' | 'xml' | 'text' | 'markdown' | 'pdf' | 'office' | 'other';

/** For what is not a page, which takes a look at the bytes to tell. */
const FORMATS: [mediaType: RegExp, format: Format][] = [
  [/^text\/plain$/, 'text'],
  [/^text\/markdown$/, 'markdown'],
  [/[/+]xml$/, 'xml'],
];

/** A response's body, without its content coding. Its charset and text are worked out once, when first asked for. */
export class Body implements Content {
  readonly capture: Capture;
  readonly bytes: Uint8Array;
  readonly truncated: boolean;
  /** Set if none of it could be unpacked. */
  readonly fault: CrawlfleetError | undefined;
  readonly format: Format;
  /** It is HTML or XHTML. */
  readonly isPage: boolean;
  readonly settings: DecodeSettings;
  #encoding: ReturnType<typeof charsetOf> | undefined;
  #text: string | undefined;

  constructor(capture: Capture, settings: DecodeSettings) {
    this.capture = capture;
    this.settings = settings;
    ({
      bytes: this.bytes,
      truncated: this.truncated,
      fault: this.fault,
    } = contentOf(capture, maxSizeOf(settings, capture)));
    const syntax = pageSyntax(capture.headers, this.bytes);
    this.isPage = syntax !== null;
    this.format =
      syntax ??
      (settings.documents ? documentFormat(this.bytes) : null) ??
      FORMATS.find(([type]) => type.test(this.mediaType ?? ''))?.[1] ??
      'other';
  }

  get mediaType(): string | null {
    return mediaTypeOf(this.capture.headers).essence;
  }

  /** What is not HTML is taken for UTF-8 unless it says otherwise. */
  get encoding(): ReturnType<typeof charsetOf> {
    return (this.#encoding ??= charsetOf(this.capture, this.bytes, this.format !== 'html', this.settings));
  }

  /** Of a rendered page, its DOM. */
  get text(): string {
    return (this.#text ??= this.capture.dom ?? decode(this.bytes, this.encoding.charset));
  }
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

type Salvaged = Content & { fault?: CrawlfleetError };

/** The body without its content coding. One that cannot be unpacked at all is empty and truncated. */
export function contentOf(capture: Capture, maxSize: number): Salvaged {
  const { bytes, truncated, fault } = orEmpty(() => decodeContent(capture.body, capture.headers, maxSize));
  // A sound stream that was cut within its first block gives nothing either.
  return capture.truncated ? { bytes, truncated: true } : { bytes, truncated, fault };
}

export function orEmpty(unpack: () => Content): Salvaged {
  try {
    return unpack();
  } catch (error) {
    if (!(error instanceof CrawlfleetError)) throw error;
    return { bytes: new Uint8Array(), truncated: true, fault: error };
  }
}
