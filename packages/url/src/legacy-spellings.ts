import { readableUrl } from './readable-url.ts';
import { originOf } from './url.ts';

/** The WHATWG's legacy encodings, but for those that no site writes URLs in. The commonest come first. */
const CHARSETS = [
  'windows-1252',
  'gb18030',
  'shift_jis',
  'euc-jp',
  'euc-kr',
  'big5',
  'koi8-r',
  'koi8-u',
  'ibm866',
  ...[874, 1250, 1251, 1253, 1254, 1255, 1256, 1257, 1258].map((page) => `windows-${page}`),
  ...[2, 3, 4, 5, 6, 7, 8, 10, 13, 14, 15, 16].map((part) => `iso-8859-${part}`),
];

/** A double-byte character's second byte may be one of these, which some sites escape and others do not. */
const ESCAPE_SETS = ['', '@[\\]^`{|}'];
/** What the encoder writes for a character that the charset lacks. */
const LACKING = /%26%23\d+%3B/;

/** The URLs that read as this one does, but have their path, their query or both escaped in a legacy charset. */
export async function legacySpellings(normalUrl: string): Promise<string[]> {
  const origin = originOf(normalUrl);
  const partsOf = (url: string): string[] => /^[^/]*\/\/[^/]*([^?]*)(.*)$/.exec(url)?.slice(1) ?? [];
  const [path = '', query = ''] = partsOf(normalUrl);
  const readable = partsOf(readableUrl(normalUrl));
  if (readable.join('') === path + query) return [];
  // The encoders' tables are large, and seldom needed.
  await import('@exodus/bytes/encoding.js');
  const { percentEncodeAfterEncoding } = await import('@exodus/bytes/whatwg.js');
  const spellings = CHARSETS.flatMap((charset) =>
    ESCAPE_SETS.flatMap((escaped) => {
      const [oldPath = '', oldQuery = ''] = readable.map((part) =>
        part.replace(/\P{ASCII}+/gu, (text) =>
          percentEncodeAfterEncoding(charset, text, escaped).replaceAll('\\', '%5C'),
        ),
      );
      return [oldPath + oldQuery, path + oldQuery, oldPath + query];
    }),
  );
  return [...new Set(spellings)].filter((target) => !LACKING.test(target)).map((target) => origin + target);
}
