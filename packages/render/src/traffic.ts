import { createHash } from 'node:crypto';
import { formatCount, headerValues } from '@crawlfleet/model';
import type { Protocol } from 'devtools-protocol';
import type { Session } from './cdp.ts';
import type { PageRequest, RenderJob, RequestedUrl, RequestType } from './job.ts';
import { MAX_LISTED_URLS } from './limits.ts';
import { BLANK_IMAGE, toFulfilment, toRequest, typeOf, withCharset, type Response } from './messages.ts';
import type { Notes } from './notes.ts';
import { Allowance, purposeOf } from './resources.ts';

/** The page's process does not report the end of every request: not of a worker's script, nor of an unread body. */
const MAX_TRANSIT_MS = 1000;
const NOT_CONTENT = new Set<Protocol.Network.ResourceType>(['Ping', 'CSPViolationReport', 'Prefetch', 'Manifest']);

export interface OpenRequest {
  url: string;
  type: RequestType;
  since: number;
  /** The page has made the very same request before, so it is probably polling. */
  repeated: boolean;
}

/** What a page requests besides itself: answered through the job's `fetch` within the limits, or refused. */
export class Traffic {
  /** Those that `fetch` has not answered yet. */
  readonly open = new Set<OpenRequest>();
  /** Goes up whenever a request starts or ends. */
  events = 0;
  readonly #session: Session;
  readonly #job: RenderJob;
  readonly #notes: Notes;
  readonly #listed = new Map<string, RequestType>();
  readonly #seen = new Set<string>();
  /** Requests on their way between the page's process and this one, with the time of their last news. */
  readonly #inTransit = new Map<string, number>();
  readonly #ended = new AbortController();
  readonly #startedAt = performance.now();
  readonly #content = new Allowance((limit) =>
    this.#notes.addLimit(`The page's requests after the first ${limit} were refused.`),
  );
  readonly #looks = new Allowance((limit) =>
    this.#notes.addOnScreenshot(`The screenshot lacks the images and fonts after the first ${limit}.`),
  );
  readonly #missingLooks = { count: 0, first: '' };

  constructor(session: Session, job: RenderJob, notes: Notes) {
    this.#session = session;
    this.#job = job;
    this.#notes = notes;
    // Unlike Fetch's events these come from the page's process, in order with its answers, and also for cached files.
    session.on('Network.requestWillBeSent', ({ requestId, request, type, initiator }) => {
      if (type === 'Document' || initiator.type === 'preflight') return;
      if (type && type !== 'Other' && !NOT_CONTENT.has(type)) this.#list(request, typeOf(type));
      if (type !== 'Other') this.#noteNews(requestId);
    });
    const finished = ({ requestId }: { requestId: string }) => this.#inTransit.delete(requestId) && this.events++;
    session.on('Network.loadingFinished', finished).on('Network.loadingFailed', finished);
    session.on('Network.webSocketCreated', ({ url }) => notes.add(`The WebSocket to ${url} was not opened.`));
  }

  get requested(): RequestedUrl[] {
    return Array.from(this.#listed, ([url, type]) => ({ url, type }));
  }

  /** A note on the images and fonts that were not loaded, if there are any. */
  get missingLooks(): string[] {
    const { count, first } = this.#missingLooks;
    return count > 0 ? [`The screenshot lacks ${formatCount(count)} of its images and fonts, such as ${first}`] : [];
  }

  get isInTransit(): boolean {
    const since = performance.now() - MAX_TRANSIT_MS;
    return [...this.#inTransit.values()].some((at) => at > since);
  }

  async answer(event: Protocol.Fetch.RequestPausedEvent): Promise<void> {
    const { requestId, networkId } = event;
    const response = await this.#responseTo(event).catch((error) => {
      if (!this.#ended.signal.aborted) throw error;
    });
    const fail = () => this.#session.tell('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
    if (!response) return fail();
    if (networkId && this.#inTransit.has(networkId)) this.#noteNews(networkId);
    await this.#session.send('Fetch.fulfillRequest', toFulfilment(requestId, response)).catch(fail);
  }

  end(): void {
    this.#ended.abort();
    for (const name of ['requestWillBeSent', 'loadingFinished', 'loadingFailed', 'webSocketCreated'] as const) {
      this.#session.removeAllListeners(`Network.${name}`);
    }
  }

  async #responseTo(event: Protocol.Fetch.RequestPausedEvent): Promise<Response | undefined> {
    const request = toRequest(event);
    if (NOT_CONTENT.has(event.resourceType) || isBackground(request)) return undefined;
    this.#list(request, request.type);
    const purpose = purposeOf(request.type, this.#job);
    if (purpose === 'content') return this.#fetchContent(request);
    const response = purpose && (await this.#fetchLooks(request));
    return response ?? (request.type === 'image' ? BLANK_IMAGE : undefined);
  }

  async #fetchContent(request: PageRequest): Promise<Response | undefined> {
    if (headerValues(request.headers, 'accept')[0] === 'text/event-stream') {
      return this.#notes.add(`The event stream ${request.url} was not opened.`);
    }
    if (!this.#content.takeRequest(request.body)) return undefined;
    const response = await this.#fetch(request);
    if ('refused' in response) {
      if (response.isPastLimit) this.#notes.addLimit('A response was past a limit.');
      return this.#notes.add(`${request.url} was not loaded: ${response.refused}`);
    }
    return this.#content.takeBytes(response.body) ? withCharset(response, request.type, this.#job.charset) : undefined;
  }

  /** It waits a third of the page's time at most, and not into the last third, since the page's load waits for it. */
  async #fetchLooks(request: PageRequest): Promise<Response | undefined> {
    if (!this.#looks.takeRequest(request.body)) return undefined;
    const third = this.#job.timeoutMs / 3;
    const waitMs = Math.min(third, this.#startedAt + 2 * third - performance.now());
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), Math.max(waitMs, 0));
    const response = await this.#fetch({ ...request, isOptional: true }, late.signal).finally(() =>
      clearTimeout(timer),
    );
    if (!('refused' in response)) return this.#looks.takeBytes(response.body) ? response : undefined;
    const cause = late.signal.aborted ? 'It did not come in time.' : response.refused;
    this.#missingLooks.count++;
    this.#missingLooks.first ||= `${request.url.slice(0, 200)}: ${cause}`;
    return undefined;
  }

  async #fetch(request: PageRequest, ...signals: AbortSignal[]) {
    const { url, method, type, body = '' } = request;
    const key = createHash('sha1').update(`${method} ${url} `).update(body).digest('base64');
    const open = { url, type, since: performance.now(), repeated: this.#seen.has(key) };
    this.#seen.add(key);
    this.open.add(open);
    try {
      // A signal each, since Node warns of many listeners on one.
      return await this.#job.fetch({ ...request, signal: AbortSignal.any([this.#ended.signal, ...signals]) });
    } finally {
      this.open.delete(open);
      this.events++;
    }
  }

  #list({ url, method }: { url: string; method: string }, type: RequestType): void {
    if (method !== 'GET' || !/^https?:/.test(url) || this.#listed.has(url)) return;
    if (this.#listed.size < MAX_LISTED_URLS) this.#listed.set(url, type);
    else
      this.#notes.addLimit(`Only the first ${formatCount(MAX_LISTED_URLS)} URLs that the page asked for were noted.`);
  }

  #noteNews(networkId: string): void {
    this.#inTransit.set(networkId, performance.now());
    this.events++;
  }
}

/** What the browser asks for on its own or for later: an icon, a prefetch, a service worker. */
function isBackground({ url, type, headers }: PageRequest): boolean {
  if (!/^https?:/.test(url) || headers.some(([name]) => /^((sec-)?purpose|service-worker)$/i.test(name))) return true;
  return type === 'other' && headerValues(headers, 'accept').some((accept) => accept.startsWith('image/'));
}
