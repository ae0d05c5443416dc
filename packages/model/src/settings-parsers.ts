import { X509Certificate } from 'node:crypto';
import { expressionOf, mayNeverEnd, parseSeed } from '@crawlfleet/url';
import { labelToName } from '@exodus/bytes/encoding-lite.js';
import ipaddr from 'ipaddr.js';
import { parseHost } from './parse-host.ts';
import { messageOf } from './errors.ts';
import { refuse } from './settings-types.ts';
import { counted } from './words.ts';

// Each function checks the text of one setting and returns its stored form. None quotes a value that may be secret.

// RFC 9110 §5.6.2.
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const PRINTABLE_ASCII = /^[\t -~]*$/;
// These frame the message or follow from other settings.
const MANAGED_HEADERS = ['host', 'connection', 'content-length', 'transfer-encoding', 'upgrade', 'accept-encoding'];

export function splitAt(separator: string, text: string): [before: string, after: string | undefined] {
  const at = text.indexOf(separator);
  return at === -1 ? [text.trim(), undefined] : [text.slice(0, at).trim(), text.slice(at + 1).trim()];
}

export function parsePattern(text: string): string {
  const expression = expressionOf(text);
  if (expression === '') refuse('An empty regular expression would match every URL.');
  try {
    RegExp(expression);
  } catch (error) {
    return refuse(`${messageOf(error)}.${text.startsWith('*') ? ' For "any text", write .* rather than *.' : ''}`);
  }
  if (!mayNeverEnd(expression)) return text;
  return refuse(
    'With a backreference or inline flags, a repeated group that can match in several ways, such as (\\w+/?)+, may never end on a long URL. So may more than two repeats such as .*; write [^/]*/ where you can.',
  );
}

export function parsePageUrl(text: string): string {
  const url = parseSeed(text, { keepsRoute: true });
  return typeof url === 'string' ? url : refuse(url.message);
}

export function parseParameterName(text: string): string {
  return /^(?:[^\s&=#*]+\*?|\*)$/.test(text)
    ? text
    : refuse('Give a parameter name such as sid, or utm_* for a prefix.');
}

export function parseMediaRange(text: string): string {
  const range = splitAt(';', text)[0].toLowerCase();
  const isRange = /^(?:\*\/\*|[\w.+-]+\/(?:\*|[\w.+-]+))$/.test(range);
  return isRange ? range : refuse('Give a media type or range such as application/pdf, image/* or */*.');
}

export function parseEncoding(text: string): string {
  const [first, second] = splitAt('=', text);
  const label = second ?? first;
  const name = labelToName(label);
  if (!name || name === 'replacement') {
    refuse(`${JSON.stringify(label)} is not a known charset; give a label such as utf-8, gbk or shift_jis.`);
  }
  return second === undefined ? name : `${parseHost(first)}=${name}`;
}

export function parseExtraction(text: string): string {
  const [name, selector] = splitAt('=', text);
  if (!/^\p{L}[\p{L}\p{M}\p{N}_-]{0,63}$/u.test(name) || !selector || selector.startsWith('@')) {
    refuse('Write NAME=SELECTOR or NAME=SELECTOR@ATTRIBUTE, such as price=.price or image=img@src.');
  }
  return `${name}=${selector}`;
}

export function parseUserAgent(text: string): string {
  const agent = text.trim();
  const isValid = /^\w/.test(agent) && PRINTABLE_ASCII.test(agent);
  return isValid ? agent : refuse('Give one line of ASCII that starts with a product name, such as mybot/1.0.');
}

export function parseContact(text: string): string {
  const contact = text.trim();
  if (/^(?:mailto:)?[\w.+-]+@[\w.-]+$/.test(contact)) return contact;
  const url = parseSeed(contact);
  return typeof url === 'string' ? url : refuse('Give a URL or an e-mail address at which site owners can reach you.');
}

export function parseAddressRange(text: string): string {
  const [address, bits] = splitAt('/', text);
  const isIpv4 = ipaddr.IPv4.isValidFourPartDecimal(address);
  const range = `${address}/${bits ?? (isIpv4 ? 32 : 128)}`;
  if (!(isIpv4 ? ipaddr.IPv4 : ipaddr.IPv6).isValidCIDR(range)) {
    refuse('Give an IP address or a range such as 10.0.0.0/8 or fd00::/8.');
  }
  const [parsed, length] = ipaddr.parseCIDR(range);
  return `${parsed.toString()}/${length}`;
}

/** Keeps the certificates alone, so that a private key in the same file is never stored. */
export function parseCertificates(text: string): string {
  const blocks = text.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g);
  if (!blocks) refuse('No certificate was found; it must be in PEM, starting with -----BEGIN CERTIFICATE-----.');
  const certificates = blocks.map((block, index) => {
    try {
      return new X509Certificate(block).toString();
    } catch {
      return refuse(`Certificate ${index + 1} is damaged.`);
    }
  });
  return certificates.join('');
}

export function countCertificates(pem: string): string {
  return counted(pem.match(/BEGIN CERTIFICATE/g)?.length ?? 0, 'certificate');
}

export function parseProxy(text: string): string {
  const url = URL.parse(text.includes('://') ? text : `http://${text.trim()}`);
  if (!url || !/^(?:https?|socks5h?):\/\/[^/]/.test(url.href) || url.pathname.length > 1 || url.search || url.hash) {
    refuse(
      'Give an HTTP or SOCKS5 proxy such as http://proxy.example:3128, with any / ? or # in its password percent-encoded.',
    );
  }
  return url.href;
}

export function parseHeader(text: string): string {
  const [name, value] = splitAt(':', text);
  if (!TOKEN.test(name) || value === undefined) refuse('Write a header as "Name: value".');
  if (!PRINTABLE_ASCII.test(value)) refuse(`The value of ${name} must be one line of ASCII.`);
  if (MANAGED_HEADERS.includes(name.toLowerCase())) refuse(`The crawler sets ${name} itself.`);
  return `${name}: ${value}`;
}

export function parseCookie(text: string): string {
  const [name, value] = splitAt('=', text);
  if (!TOKEN.test(name) || value === undefined) refuse('Write a cookie as name=value.');
  if (!PRINTABLE_ASCII.test(value)) refuse("A cookie's value must be one line of ASCII.");
  return `${name}=${value}`;
}

export function parseLoginUrl(text: string): string {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol)) refuse('Give a whole URL, such as https://example.org/login.');
  if (url.username || url.password) refuse('Give the user and the password with --login-field, and not in the URL.');
  url.hash = '';
  return url.href;
}

export function parseLoginField(text: string): string {
  const equals = text.indexOf('=');
  if (equals < 1) refuse('Write a field as name=value.');
  if (text.slice(equals + 1) === '***') refuse('Type the value in place of ***.');
  return text;
}

/** Its syntax is for whatever matches it to judge. */
/** Pages are counted by selector, and the index of the counters takes no long key. */
export function parseClick(typed: string): string {
  return typed.length > 500 ? refuse('A selector to click may have 500 characters at most.') : parseSelector(typed);
}

export function parseSelector(typed: string): string {
  return typed.trim() || refuse('Give a CSS selector, such as .product.');
}
