import { STATUS_CODES } from 'node:http';
import {
  accepts,
  challengeOf,
  headerValues,
  isFeedType,
  KINDS,
  looksLikeDocument,
  mediaTypeOf,
  type Answer,
  type Capture,
  type Fetched,
  type Header,
  type Problem,
  type RequestDetails,
  type Settings,
  type UrlKind,
} from '@crawlfleet/model';
import { resolveLocation, strippedParams, type UrlRefusal } from '@crawlfleet/url';

const REDIRECTS = new Set([300, 301, 302, 303, 307, 308]);
const MAX_HEADER_LENGTH = 1000;

/** What a URL was requested as. */
interface Requested {
  kind: UrlKind;
  /** It is embedded as well as linked. */
  isEmbedded?: boolean;
  revisit: boolean;
  request?: RequestDetails;
}

export interface ResponseClass {
  state: Fetched['state'];
  /** Set if the answer shows that it is not of the kind that it was fetched as. */
  kind?: UrlKind;
  answer?: Answer;
  followAt?: number;
  followWith?: RequestDetails;
  problem?: Problem;
  /** Another attempt may end differently. */
  isTransient?: boolean;
}

export function wantsBody(
  { kind, isEmbedded, request }: Requested,
  settings: Settings,
  { url, status, headers }: Pick<Capture, 'url' | 'status' | 'headers'>,
): boolean {
  if (!KINDS[kind].isStored || status < 200 || status >= 300) return false;
  if (!KINDS[kind].isDocument || isEmbedded || request?.chain) return true;
  return isAccepted(settings, { url, headers }) || (settings.sitemaps && isFeedType(mediaTypeOf(headers).essence));
}

/** Whether a crawl takes it for a page, by `--accept` and `--documents`. */
export function isAccepted({ accept, documents }: Settings, response: { url: string; headers: Header[] }): boolean {
  return accepts(accept, mediaTypeOf(response.headers).essence) || (documents && looksLikeDocument(response));
}

/** What a response means for its URL. */
export function classifyResponse(
  url: Requested,
  settings: Settings,
  capture: Capture,
  setCookie: boolean,
): ResponseClass {
  const { status, headers } = capture;
  const shortHeader = (name: string): string | null => {
    const value = headerValues(headers, name).at(-1);
    return value === undefined || value.length > MAX_HEADER_LENGTH ? null : value;
  };
  const answer: Answer = {
    status,
    fetchedAt: capture.fetchedAt,
    contentType: shortHeader('content-type'),
    bytes: capture.body.length,
    truncated: capture.truncated,
    location: null,
    etag: shortHeader('etag'),
    lastModified: shortHeader('last-modified'),
    setCookie,
  };
  const challenge = challengeOf(capture);
  if (challenge) return { state: 'blocked', answer, problem: challenge };
  if (status >= 200 && status < 300) {
    const isEitherKind = url.isEmbedded && !url.request?.chain && KINDS[url.kind].isDocument;
    if (isEitherKind && !isAccepted(settings, capture)) return { state: 'done', kind: 'asset', answer };
    return { state: wantsBody(url, settings, capture) ? 'done' : 'skipped', answer };
  }
  if (status === 304 && url.revisit && !url.request?.method) return { state: 'unmodified', answer };
  if (REDIRECTS.has(status)) return classifyRedirect(capture, answer, settings);
  const message = `The server answered ${status}${STATUS_CODES[status] ? ` (${STATUS_CODES[status]})` : ''}.`;
  const isTransient = status >= 500 || status === 429 || status === 408;
  return { state: 'failed', answer, problem: { code: `http_${status}`, message }, isTransient };
}

function classifyRedirect({ url, headers, status }: Capture, answer: Answer, settings: Settings): ResponseClass {
  const [header] = headerValues(headers, 'location');
  const resolve = (stripParam: string[]): string | UrlRefusal | undefined =>
    header === undefined ? undefined : resolveLocation(header, url, { stripParam });
  const stripped = resolve(strippedParams(settings));
  // A server that redirects to the same URL with a tracking parameter insists on it.
  const target = stripped === url ? resolve(settings.stripParam) : stripped;
  if (typeof target === 'string') return { state: 'redirected', answer: { ...answer, location: target } };
  const message = `The server answered ${status} with no ${target ? `usable Location. ${target.message}` : 'Location.'}`;
  return { state: 'failed', answer, problem: { code: 'bad_location', message } };
}
