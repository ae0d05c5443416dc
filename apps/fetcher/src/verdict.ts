import { STATUS_CODES } from 'node:http';
import { headerValues, type Capture, type Header } from '@crawlfleet/core/capture';
import type { Problem } from '@crawlfleet/core/errors';
import { accepts, isFeedType, mediaTypeOf } from '@crawlfleet/core/media-type';
import type { Answer, Outcome } from '@crawlfleet/core/outcome';
import type { Settings } from '@crawlfleet/core/settings';
import { resolveLocation } from '@crawlfleet/core/url';
import type { BatchUrl } from '@crawlfleet/store/leases/claim';

const REDIRECTS = new Set([300, 301, 302, 303, 307, 308]);
const LONGEST_HEADER_KEPT = 1000;

export interface Judgement {
  state: Outcome['state'];
  answer?: Answer;
  problem?: Problem;
  /** Another attempt may end differently. */
  isPassing?: boolean;
}

export function wantsBody({ kind }: BatchUrl, settings: Settings, status: number, headers: Header[]): boolean {
  if (status < 200 || status >= 300) return false;
  const { essence } = mediaTypeOf(headers);
  return kind !== 'page' || accepts(settings.accept, essence) || (settings.sitemaps && isFeedType(essence));
}

/** What a response means for its URL. */
export function judgeResponse(url: BatchUrl, settings: Settings, capture: Capture, setCookie: boolean): Judgement {
  const { status, headers } = capture;
  const kept = (name: string): string | null => {
    const value = headerValues(headers, name).at(-1);
    return value === undefined || value.length > LONGEST_HEADER_KEPT ? null : value;
  };
  const answer: Answer = {
    status,
    fetchedAt: capture.fetchedAt,
    contentType: kept('content-type'),
    bytes: capture.body.length,
    truncated: capture.truncated,
    location: null,
    etag: kept('etag'),
    lastModified: kept('last-modified'),
    setCookie,
  };
  if (status >= 200 && status < 300) {
    return { state: wantsBody(url, settings, status, headers) ? 'done' : 'skipped', answer };
  }
  if (status === 304 && url.revisit) return { state: 'unmodified', answer };
  if (REDIRECTS.has(status)) return judgeRedirect(capture, answer, settings);
  const sentence = `The server answered ${status}${STATUS_CODES[status] ? ` (${STATUS_CODES[status]})` : ''}.`;
  const isPassing = status >= 500 || status === 429 || status === 408;
  return { state: 'failed', answer, problem: { code: `http_${status}`, sentence }, isPassing };
}

function judgeRedirect({ url, headers, status }: Capture, answer: Answer, { stripParam }: Settings): Judgement {
  const [header] = headerValues(headers, 'location');
  const target = header === undefined ? undefined : resolveLocation(header, url, { stripParam });
  if (typeof target === 'string') return { state: 'redirected', answer: { ...answer, location: target } };
  const sentence = `The server answered ${status} with no ${target ? `usable Location. ${target.sentence}` : 'Location.'}`;
  return { state: 'failed', answer, problem: { code: 'bad_location', sentence } };
}
