import { headerValues, type Capture, type Header } from '@crawlfleet/model';

/** The wait that a response asks for (RFC 9110 §10.2.3), in milliseconds. Of several, the longest. It has no ceiling. */
export function retryAfterOf(headers: Header[], now: number): number | null {
  // A date is compared with the response's Date header, so a wrong clock on the server cancels out.
  const sentAt = parseHttpDate(headerValues(headers, 'date')[0] ?? '') ?? now;
  const waits = headerValues(headers, 'retry-after').flatMap((value) => waitOf(value.trim(), sentAt) ?? []);
  return waits.length > 0 ? waits.reduce((longest, wait) => Math.max(longest, wait)) : null;
}

/** The wait that a redirect asks for before its target is requested, or 0. */
export function redirectWaitOf({ status, headers }: Pick<Capture, 'status' | 'headers'>, now: number): number {
  const isRedirect = status >= 300 && status < 400 && headerValues(headers, 'location').length > 0;
  return isRedirect ? (retryAfterOf(headers, now) ?? 0) : 0;
}

function waitOf(value: string, sentAt: number): number | null {
  // Fractions, and repeats joined by a proxy, are outside the grammar but plain in meaning.
  const seconds = /^(\d+(?:\.\d+)?)\s*(?:,|$)/.exec(value)?.[1];
  if (seconds !== undefined) return Math.min(Math.round(Number(seconds) * 1000), Number.MAX_SAFE_INTEGER);
  const date = parseHttpDate(value);
  return date === null ? null : Math.max(0, date - sentAt);
}

function parseHttpDate(text: string): number | null {
  // Date.parse finds a date in almost anything, and reads one without a zone as local time.
  if (!/\d\d:\d\d:\d\d/.test(text)) return null;
  const hasZone = /(?:GMT|UTC?|Z|[ECMP][SD]T|[+-]\d\d:?\d\d)$/i.test(text);
  const time = Date.parse(hasZone ? text : `${text} GMT`);
  return Number.isNaN(time) ? null : time;
}
