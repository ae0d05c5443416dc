import { looksRandom, withoutSessionId } from '@crawlfleet/url';

/** These never say which page or file is meant. */
const NO_ADDRESS =
  /token|nonce|csrf|xsrf|cache|bust|^(?:utm_|x-amz-|x-goog-)|clid$|^(?:_|_ga|_gl|cb|ts|timestamp|rand|random|rnd|sig|signature|hmac|expires?|exp|policy|key-pair-id|sesskey)$/i;
/** These may: `watch?v=…`, `topic?t=12`, `download?version=2`. */
const VERSION = /^_?(?:v|ver|version|rev|t|time|h|hash|r|build|itok)$/i;
const SESSION = /^(?:s|sid|auth|sess(?:ion)?(?:[_-]?(?:id|key))?)$/i;
const TIME_OR_DIGEST = /^(?:\d{10,}|0\.\d+|(?=.*[a-f])[\da-f]{6,})$/i;
const BUILD_DIGEST = /\.[\da-f]{8,}(?=\.\w+$)/;

function isNoise(name: string, value: string, isImage: boolean): boolean {
  if (value === '') return TIME_OR_DIGEST.test(name) || (isImage && /^\d+$/.test(name));
  if (VERSION.test(name)) return isImage || TIME_OR_DIGEST.test(value);
  return NO_ADDRESS.test(name) || (SESSION.test(name) && looksRandom(value));
}

/** Cloudflare masks an e-mail address anew for each request: a random byte, and the address XORed with it. */
function unmasked(hex: string): string {
  const [key = 0, ...bytes] = Buffer.from(hex, 'hex');
  return Buffer.from(bytes.map((byte) => byte ^ key)).toString();
}

/** An absolute URL without its tokens, session ids and cache-busters. It is for comparing, and may lead nowhere. */
export function stableUrl(href: string, isImage: boolean): string {
  const url = URL.parse(withoutSessionId(href));
  if (!url) return href;
  if (url.pathname === '/cdn-cgi/l/email-protection') return `mailto:${unmasked(url.hash.slice(1))}`;
  const kept = [...url.searchParams].filter(([name, value]) => !isNoise(name, value, isImage));
  url.search = new URLSearchParams(kept).toString();
  if (isImage) url.pathname = url.pathname.replace(BUILD_DIGEST, '');
  return url.href;
}
