import { isUtf8 } from 'node:buffer';
import type { FetchFailure, FetchResult } from '@crawlfleet/http';
import { challengeOf, formatDuration, headerValues, messageOf, type Capture } from '@crawlfleet/model';
import { decodeContent } from '@crawlfleet/reader';
import { redirectWaitOf, retryAfterOf } from '@crawlfleet/rules';
import { resolveLocation } from '@crawlfleet/url';

/** RFC 9309 §2.5 asks for at least 500 KiB. */
export const ROBOTS_MAX_SIZE = 512 * 1024;
const MAX_REDIRECTS = 5;

export type RobotsFile = { text: string } | { failure: FetchFailure; retryAfter: number | null };

/** Makes one request, after the wait that a redirect to it asked for. */
type Get = (url: string, waitMs: number) => Promise<FetchResult>;

/** RFC 9309 §2.3.1. Empty text means no rules; a failure means that nothing may be fetched for now. */
export async function fetchRobots(origin: string, get: Get, maxWaitMs: number): Promise<RobotsFile> {
  const visited = new Set<string>();
  let url = `${origin}/robots.txt`;
  let waitMs = 0;
  for (let redirects = 0; redirects <= MAX_REDIRECTS && !visited.has(url); redirects++) {
    const result = await get(url, waitMs);
    if ('failure' in result) return { failure: result.failure, retryAfter: null };
    const { status, headers } = result.capture;
    // The rules behind a challenge are unknown. A 4xx means that there are none, whoever sends it.
    const challenge = (status < 400 || status >= 500) && challengeOf(result.capture);
    if (challenge) return { failure: { kind: 'refused', ...challenge }, retryAfter: null };
    if (status >= 200 && status < 300) return read(result.capture);
    if (status >= 500 || status === 429 || status < 200) {
      return unreachable(`robots.txt answered with status ${status}.`, retryAfterOf(headers, Date.now()));
    }
    const next = status < 400 && resolveLocation(headerValues(headers, 'location')[0] ?? '', url);
    if (typeof next !== 'string') break;
    waitMs = redirectWaitOf(result.capture, Date.now());
    if (waitMs > maxWaitMs) {
      return unreachable(`robots.txt redirects with a Retry-After of over ${formatDuration(maxWaitMs)}.`, null);
    }
    // With a new cookie, the same URL may answer differently.
    if (result.cookiesChanged) visited.clear();
    else visited.add(url);
    url = next;
  }
  return { text: '' };
}

function read({ body, headers, truncated }: Capture): RobotsFile {
  try {
    const content = decodeContent(body, headers, ROBOTS_MAX_SIZE);
    const isCut = truncated || content.truncated;
    const text = textOf(Buffer.from(content.bytes), isCut).replaceAll('\0', '');
    return { text };
  } catch (error) {
    return unreachable(`robots.txt cannot be read: ${messageOf(error)}`, null);
  }
}

function textOf(bytes: Buffer, isCut: boolean): string {
  const mark = bytes.toString('hex', 0, 2);
  if (mark === 'fffe' || mark === 'feff') {
    return textOf(Buffer.from(new TextDecoder(mark === 'fffe' ? 'utf-16le' : 'utf-16be').decode(bytes)), isCut);
  }
  // Drop a truncated last line: a shortened path would match more URLs than the site meant.
  const end = isCut ? Math.max(bytes.lastIndexOf('\n'), bytes.lastIndexOf('\r')) + 1 : bytes.length;
  const lines = bytes.subarray(bytes.toString('hex', 0, 3) === 'efbbbf' ? 3 : 0, end);
  if (isUtf8(lines)) return lines.toString();
  // Rules match bytes, so escapes keep the meaning of a path in any charset.
  return lines
    .toString('latin1')
    .replace(/[^\r\n]+/g, withPlainSpaces)
    .replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
}

// After another high byte, A0 may be the end of a character in GBK or Shift_JIS.
const SPACES = /(?<![\x80-\xff])(?:\xc2?\xa0|[\t ])+/g;

/** Turns the no-break spaces around a line's name and value into spaces. Those within a path belong to it. */
function withPlainSpaces(line: string): string {
  const pathStart = line.indexOf('/');
  return line.replace(SPACES, (spaces: string, at: number) => {
    const isInPath = pathStart !== -1 && at > pathStart && (line[at + spaces.length] ?? '#') !== '#';
    return isInPath ? spaces : ' ';
  });
}

function unreachable(message: string, retryAfter: number | null): RobotsFile {
  return { failure: { kind: 'transient', code: 'robots_unreachable', message }, retryAfter };
}
