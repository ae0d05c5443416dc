import { setMaxListeners } from 'node:events';
import { ABORTED, decodeResponse, type DecodedResponse, type DecodedResult, type FetchFailure } from '@crawlfleet/http';
import { formatDuration, headerValues, UnavailableError, type Header, type Problem } from '@crawlfleet/model';
import { isOverloaded, redirectWaitOf } from '@crawlfleet/rules';
import { HOST_PAUSED, MAX_PAUSE_MS, type Failed, type HostLease, type HostSession } from '@crawlfleet/session';
import { domainOf, hostOf, isSignOutUrl, resolveUrl, withoutFragment } from '@crawlfleet/url';
import { otherHost, ownHost, type PageContext, type PageHost, type PageTools } from './page-hosts.ts';

export interface PageRequest {
  url: string;
  method: string;
  headers: Header[];
  body?: Uint8Array;
  /** It is only for a screenshot, so the page is whole without its answer. */
  isOptional?: boolean;
  signal?: AbortSignal;
}

type Outgoing = PageRequest & { browserCookies?: ReadonlySet<string> };

const pairOf = (setCookie: string): string => setCookie.split(';', 1)[0]!.trim();

/** The network of one page, while it is rendered. */
export interface PageNetwork {
  /** The Set-Cookie values that the browser starts with. */
  cookies: string[];
  /** One hop: a redirect is an answer. */
  fetch: (request: PageRequest) => Promise<DecodedResponse | { refused: string; isPastLimit?: boolean }>;
  /** Drops the requests that are left. Says why, if one was lost for a passing reason and the DOM may lack its part. */
  close(): Problem | null;
  /** Names a request to which no answer has come, so far or at all. */
  silence(): FetchFailure | null;
}

/** Those that load data. OPTIONS is the browser's CORS preflight. */
const METHODS = new Set(['GET', 'HEAD', 'POST', 'OPTIONS']);
/** The failures that are due to a limit of ours. */
const LIMITS = new Set(['too_large', 'redirect_wait']);

/** Answers what the pages of one visit ask of the network. The visit keeps the delay between its pages. */
export class PageRequests {
  /** Of the pages' own host. */
  readonly session: HostSession;
  readonly #context: PageContext;
  readonly #shared: PageTools;
  readonly #hosts = new Map<string, Promise<PageHost>>();

  constructor(context: PageContext, shared: PageTools, lease?: HostLease) {
    const host = ownHost(context, shared, lease);
    this.session = host.session;
    this.#context = context;
    this.#shared = shared;
    this.#hosts.set(context.batch.host, Promise.resolve(host));
  }

  open(pageUrl: string): PageNetwork {
    const page = new URL(pageUrl);
    const closing = new AbortController();
    setMaxListeners(0, closing.signal);
    let interruption: Problem | null = null;
    const unanswered = new Set<PageRequest>();
    const cookies = this.session.cookies.setCookiesFor(page, this.#context.batch.seedOrigins);
    const given = new Set(cookies.map(pairOf));
    return {
      cookies,
      fetch: async (request) => {
        const normalUrl = resolveUrl(request.url);
        if (typeof normalUrl !== 'string') return { refused: normalUrl.message };
        if (!METHODS.has(request.method)) return { refused: `A page may not send ${request.method} requests.` };
        if (this.#context.settings.skipLinks !== 'none' && isSignOutUrl(normalUrl)) {
          return { refused: 'It looks like it signs out (--skip-links).' };
        }
        // As the page wrote it, since a signed URL must keep its escapes.
        const url = new URL(withoutFragment(request.url));
        const signal = request.signal ? AbortSignal.any([request.signal, closing.signal]) : closing.signal;
        // To another site the browser may hold back a cookie that no script has deleted.
        const browserCookies = domainOf(url.hostname) === domainOf(page.hostname) ? new Set(given) : undefined;
        if (!request.isOptional) unanswered.add(request);
        const result = await this.#fetch({ ...request, signal, browserCookies }, url, normalUrl);
        if (!('failure' in result && isSilence(result))) unanswered.delete(request);
        if ('headers' in result)
          for (const value of headerValues(result.headers, 'set-cookie')) given.add(pairOf(value));
        if (!signal.aborted && !request.isOptional) interruption ??= interruptionOf(result, url, page);
        if (!('failure' in result)) return result;
        const { code, message } = result.failure;
        return { refused: message, ...(LIMITS.has(code) && { isPastLimit: true }) };
      },
      close() {
        closing.abort();
        return interruption;
      },
      silence() {
        const [request] = unanswered;
        return request
          ? { kind: 'unreachable', code: 'no_answer', message: `${new URL(request.url).host} did not answer.` }
          : null;
      },
    };
  }

  async #fetch(request: Outgoing, url: URL, normalUrl: string): Promise<DecodedResponse | Failed> {
    const host = await this.#hostOf(hostOf(normalUrl));
    if (!host) return { failure: ABORTED };
    // Before the cache, which must not answer for a URL that is forbidden by now.
    const result =
      (await host.session.check(normalUrl, request.signal)) ?? (await this.#fetchCached(host, request, url, normalUrl));
    if ('failure' in result) return result;
    // The browser follows a redirect as soon as it has it.
    const { clock } = this.#context.tools;
    const waitMs = redirectWaitOf(result, clock.wall());
    if (waitMs > MAX_PAUSE_MS) {
      const message = `It redirects with a Retry-After of over ${formatDuration(MAX_PAUSE_MS)}.`;
      return { failure: { kind: 'refused', code: 'redirect_wait', message } };
    }
    if (waitMs > 0) await clock.sleep(waitMs, request.signal);
    const headers = result.headers.flatMap(([name, value]): Header[] => {
      const shown = name.toLowerCase() === 'set-cookie' ? host.session.cookies.forScripts(value, url) : value;
      return shown === null ? [] : [[name, shown]];
    });
    return { ...result, headers };
  }

  /** Null while the database is away. */
  #hostOf(name: string): Promise<PageHost | null> {
    const host = this.#hosts.get(name) ?? otherHost(name, this.session.now(), this.#context, this.#shared);
    this.#hosts.set(name, host);
    return host.catch((error: unknown) => (error instanceof UnavailableError ? null : Promise.reject(error)));
  }

  #fetchCached(
    { session, partition }: PageHost,
    request: Outgoing,
    url: URL,
    normalUrl: string,
  ): Promise<DecodedResult> {
    const { responses, inFlight } = this.#shared;
    const { maxSize } = this.#context.settings;
    const { method, headers, body, signal, browserCookies } = request;
    const send = async (validators: Header[]): Promise<DecodedResult> => {
      const fromPage = { method, headers: [...headers, ...validators], body, browserCookies };
      const result = await session.send({ url: url.href, normalUrl, fromPage, maxSize, wantsBody: () => true, signal });
      return 'failure' in result ? result : decodeResponse(result.capture, maxSize);
    };
    const fetch = (): Promise<DecodedResult> => {
      // For `Vary: Cookie`.
      const cookies: Header = ['Cookie', session.cookies.pairsFor(url).join('; ')];
      return responses.fetch(partition, { method, url: url.href, headers: [...headers, cookies] }, send);
    };
    return method === 'GET' ? inFlight.run(`${partition} ${url.href}`, fetch) : fetch();
  }
}

/** Its own silence, or that of its host's robots.txt. */
function isSilence({ failure, rejection }: Failed): boolean {
  if (rejection) return rejection.postponed !== undefined || rejection.code === 'robots_unreachable';
  return failure.kind !== 'refused' && failure.kind !== 'permanent';
}

/** Another site's overload does not count, since that is most often a tracker's. */
function interruptionOf(result: DecodedResult, url: URL, page: URL): Problem | null {
  if ('failure' in result && result.failure.kind === 'aborted') return result.failure;
  const isPaused = 'failure' in result ? result.failure.code === HOST_PAUSED : isOverloaded(result.status);
  if (!isPaused || domainOf(url.hostname) !== domainOf(page.hostname)) return null;
  return { code: HOST_PAUSED, message: `${url.hostname} answered the page's requests with 429 or 503.` };
}
