import type { Header } from './capture.ts';

const MASK = '***';
const CREDENTIAL = /^(?:cookie|(?:proxy-)?(?:authorization|authentication-info))$/i;
const HOLDS_URL = /^(?:location|content-location|link|refresh|referer)$/i;

/** Headers as they may be shown or exported. A cookie that a site sets is a credential too: it may be a live session. */
export function maskHeaders(headers: Header[]): Header[] {
  return headers.map(([name, value]) => [name, maskedValue(name, value)]);
}

function maskedValue(name: string, value: string): string {
  if (CREDENTIAL.test(name)) return MASK;
  if (HOLDS_URL.test(name)) return value.replace(/\/\/[^/?#\s<>]*@/g, '//');
  if (!/^set-cookie2?$/i.test(name)) return value;
  // A cookie may have no name, and some servers join several with commas.
  return value.replace(/^([^=;]*=)?[^;]*/, `$1${MASK}`).replace(/(,\s*[^\s=;,]+=)[^;]*/g, `$1${MASK}`);
}
