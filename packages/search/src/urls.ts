import type { Row } from '@crawlfleet/model';
import { readableUrl } from '@crawlfleet/url';

export type PageWithUrl = Pick<Row, 'url' | 'title' | 'lang' | 'charset'> & { charsetSource: string | null };

/** A page's URL for people to read. Escapes that are not UTF-8 are read in the page's charset. */
export function readablePageUrl(page: PageWithUrl): string {
  return readableUrl(page.url, page.url.includes('%') ? legacyCharsetOf(page) : undefined);
}

function legacyCharsetOf({ charset, charsetSource, lang, title }: PageWithUrl): string | undefined {
  if (charset && charset !== 'UTF-8' && charsetSource !== 'default') return charset;
  // Chinese sites that have moved to UTF-8 keep their URLs in GBK.
  const isChinese = lang
    ? /^zh(?!.*(?:tw|hk|hant))/i.test(lang)
    : /\p{sc=Han}/u.test(title ?? '') && !/[\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}]/u.test(title ?? '');
  return isChinese ? 'GBK' : undefined;
}

/** What is searched of a readable URL: no scheme. Remaining escapes separate words, but for C++ and C#. */
export function searchableUrl(readable: string): string {
  return readable
    .replace(/^https?:\/\//, '')
    .replace(/%2B|%23/g, decodeURIComponent)
    .replace(/%[\dA-F]{2}/g, ' ');
}

/** A pasted URL comes without its page's charset, so that reading must find the page too. */
export const searchablePageUrl = (page: PageWithUrl): string =>
  Array.from(new Set([readablePageUrl(page), readableUrl(page.url)]), searchableUrl).join(' ');
