// How a plug-in's request is sent, repeated and redirected.
import {
  bodyOf,
  formatCount,
  isSafeMethod,
  type Header,
  type ParsedPage,
  type RequestDetails,
  type Settings,
} from '@crawlfleet/model';
import { originOf, withRequestTag } from '@crawlfleet/url';
import { isOverloaded } from './attempt.ts';
import { asksToSignIn, type Symptom } from './fault.ts';
import type { ResponseClass } from './response.ts';

/** Any other may hold a secret, whatever its name. */
const OPEN_HEADER = /^(?:accept(?:-language)?|content-(?:type|language|encoding)|origin|referer|x-requested-with)$/i;
const MAX_CHAIN = { length: 10_000, repeats: 100 };

const isOpen = ([name]: Header): boolean => OPEN_HEADER.test(name);

interface Message {
  method: string;
  headers: Header[];
  secretHeaders: Header[];
  body?: Uint8Array;
}

/** Undefined for a GET with the usual headers. */
export function messageFor(request: RequestDetails | undefined): Message | undefined {
  if (!request?.method && !request?.headers) return undefined;
  const { method = 'GET', headers = [] } = request;
  // The client joins `Cookie` with the jar's, and keeps it secret itself.
  const isPassedOn = (header: Header): boolean => isOpen(header) || header[0].toLowerCase() === 'cookie';
  const secretHeaders = headers.filter((header) => !isPassedOn(header));
  return { method, headers: headers.filter(isPassedOn), secretHeaders, body: bodyOf(request) };
}

/** A server that answers a POST with an error may have acted on it, unless it says that it was too busy to. */
export function responseTo(request: RequestDetails | undefined, url: string, response: ResponseClass): ResponseClass {
  const { answer, isTransient } = response;
  if (!request || !answer) return response;
  if (answer.location === null)
    return { ...response, isTransient: isTransient && (isSafeMethod(request.method) || isOverloaded(answer.status)) };
  const next = redirected(request, answer.status, originOf(url) === originOf(answer.location));
  const location = withRequestTag(answer.location, next.method ?? 'GET', bodyOf(next));
  return { ...response, answer: { ...answer, location }, followWith: next };
}

/** The Fetch Standard's "HTTP-redirect fetch", but another origin gets no header that may be a secret. */
function redirected(request: RequestDetails, status: number, isSameOrigin: boolean): RequestDetails {
  const becomesGet = status === 303 || (status < 303 && request.method === 'POST');
  const headers = request.headers?.filter(
    (header) => (isSameOrigin || isOpen(header)) && !(becomesGet && /^(?:content-|origin$)/i.test(header[0])),
  );
  return { ...request, headers, ...(becomesGet && { method: undefined, body: undefined }) };
}

/**
 * A probe is a plain GET, so a URL that needs more never counts as served. And since a URL whose failure was not its own
 * is queued again, a POST that may have been acted on blames neither the site nor the session.
 */
export function symptomFor(request: RequestDetails | undefined, symptom: Symptom, response: ResponseClass): Symptom {
  if (!request?.method && !request?.headers) return symptom;
  if (symptom.is === 'served') return { is: 'answered' };
  if (isSafeMethod(request.method)) return symptom;
  if (symptom.is === 'turnedAway' && !asksToSignIn(symptom)) return { is: 'answered' };
  return symptom.is === 'down' && !response.isTransient ? { is: 'unclear' } : symptom;
}

/** Without the requests that would go on with a pager that seems to have no end. `--max-depth` takes the place of this. */
export function withoutEndlessPager(page: ParsedPage, { maxDepth }: Pick<Settings, 'maxDepth'>): ParsedPage {
  if (!page.requests || maxDepth !== null) return page;
  const chain = [...page.requests.values()].find((request) => request.chain)?.chain;
  if (!chain || (chain.length <= MAX_CHAIN.length && chain.repeats < MAX_CHAIN.repeats)) return page;
  const cause =
    chain.length > MAX_CHAIN.length
      ? `It has added ${formatCount(MAX_CHAIN.length)} requests in a row`
      : `Its last ${MAX_CHAIN.repeats} requests in a row brought nothing new`;
  const dataError = `links: ${cause}, so this pager seems endless and was stopped. To go further, reparse with --max-depth.`;
  return { ...page, links: page.links.filter((url) => !page.requests?.get(url)?.chain), dataError };
}
