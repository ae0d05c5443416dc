// The three encodings of a form's entries (HTML 4.10.21.7 to 9).
import { hash } from 'node:crypto';
import { normalizeEncoding } from '@exodus/bytes/encoding.js';
import { percentEncodeAfterEncoding } from '@exodus/bytes/whatwg.js';

export interface Entry {
  name: string;
  value: string;
  /** A file input, in which no file is chosen. */
  isFile?: boolean;
}

/** The URL standard's application/x-www-form-urlencoded percent-encode set. */
const ESCAPED = ' !"#$%&\'()+,/:;<=>?@[\\]^`{|}~';

const withCrlf = (text: string): string => text.replace(/\r\n?|\n/g, '\r\n');

export function formCharset(acceptCharset: string | undefined, pageCharset: string): string {
  const labels = acceptCharset?.split(/[\s,]+/) ?? [pageCharset];
  const charset = labels.map((label) => normalizeEncoding(label)).find(Boolean);
  return !charset || /^(?:utf-16|replacement)/.test(charset) ? 'utf-8' : charset;
}

export function urlEncoded(entries: Entry[], charset: string): string {
  const escape = (text: string): string => percentEncodeAfterEncoding(charset, withCrlf(text), ESCAPED, true);
  return entries.map(({ name, value }) => `${escape(name)}=${escape(value)}`).join('&');
}

/** A character for each byte. What the charset lacks becomes `&#N;`, as in a URL. */
function bytesOf(text: string, charset: string): string {
  const escaped = percentEncodeAfterEncoding(charset, withCrlf(text), '%');
  return escaped.replace(/%([\dA-F]{2})/g, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}

export function encodeBody(entries: Entry[], enctype: string, charset: string): { type: string; body: Buffer } {
  if (enctype === 'text/plain') {
    const lines = entries.map(({ name, value }) => `${bytesOf(name, charset)}=${bytesOf(value, charset)}\r\n`);
    return { type: enctype, body: Buffer.from(lines.join(''), 'latin1') };
  }
  if (enctype !== 'multipart/form-data')
    return { type: 'application/x-www-form-urlencoded', body: Buffer.from(urlEncoded(entries, charset)) };
  const parts = entries.map(({ name, value, isFile }) => {
    const quoted = bytesOf(name, charset).replace(/["\r\n]/g, encodeURIComponent);
    const file = isFile ? '; filename=""\r\nContent-Type: application/octet-stream' : '';
    return `Content-Disposition: form-data; name="${quoted}"${file}\r\n\r\n${bytesOf(value, charset)}\r\n`;
  });
  // Not random: the same entries must make the same request, or it could not be deduplicated.
  const boundary = `----form${hash('sha256', parts.join('')).slice(0, 32)}`;
  const body = `${parts.map((part) => `--${boundary}\r\n${part}`).join('')}--${boundary}--\r\n`;
  return { type: `${enctype}; boundary=${boundary}`, body: Buffer.from(body, 'latin1') };
}
