import { isUtf8 } from 'node:buffer';
import { normalizeEncoding, TextDecoder } from '@exodus/bytes/encoding.js';

// In a double-byte charset, a character's second byte may be ASCII, which a URL need not escape.
const ESCAPED_RUN = /(?:%[89A-F][\dA-F](?:%[4-9A-F][\dA-F]|[@-~])?)+/g;
const DOUBLE_BYTE = /^(?:gb|big5|euc-|shift_jis)/;
// UTF-8 has these in two bytes, and many a Chinese word is valid UTF-8 for them by chance: 小说 in GBK reads С˵.
const ONLY_UNLIKELY_LETTERS = /^[^\u0800-\uffff]*[\u0180-\u07ff][^\u0800-\uffff]*$/;

function bytesOf(escaped: string): Buffer {
  const latin1 = escaped.replace(/%([\dA-F]{2})/g, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
  return Buffer.from(latin1, 'latin1');
}

/** Decodes a path or a query from `charset`, unless it is UTF-8. What `keepEscaped` refuses stays as it is. */
export function decodeLegacyEscapes(part: string, charset: string, keepEscaped: (text: string) => boolean): string {
  const encoding = normalizeEncoding(charset);
  if (!encoding || /^(?:utf-|replacement)/.test(encoding)) return part;
  const bytes = bytesOf(part);
  if (isUtf8(bytes) && !(DOUBLE_BYTE.test(encoding) && ONLY_UNLIKELY_LETTERS.test(bytes.toString()))) return part;
  const decoder = new TextDecoder(encoding);
  return part.replace(ESCAPED_RUN, (run) => {
    const text = decoder.decode(bytesOf(run));
    return keepEscaped(text) ? run : text;
  });
}

export interface PageWithUrl {
  url: string;
  title: string | null;
  lang: string | null;
  charset: string | null;
  charsetSource: string | null;
}

/** The charset of those escapes in a page's URL and links that are not UTF-8. */
export function legacyCharsetOf({ charset, charsetSource, lang, title }: PageWithUrl): string | undefined {
  if (charset && charset !== 'UTF-8' && charsetSource !== 'default') return charset;
  // Chinese sites that have moved to UTF-8 keep their URLs in GBK.
  const isChinese = lang
    ? /^zh(?!.*(?:tw|hk|hant))/i.test(lang)
    : /\p{sc=Han}/u.test(title ?? '') && !/[\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}]/u.test(title ?? '');
  return isChinese ? 'GBK' : undefined;
}
