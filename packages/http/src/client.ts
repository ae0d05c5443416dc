import { createHash } from 'node:crypto';
import net from 'node:net';
import type { Settings } from '@crawlfleet/model';
import type { FetchFailure } from '@crawlfleet/rules';
import { Dialer } from './dialer.ts';
import { Exchange } from './exchange.ts';
import { ABORTED, failureOf, timeoutFailure } from './failures.ts';
import type { FetchRequest, FetchResult } from './fetch-types.ts';
import { Http2Fallback } from './http2-fallback.ts';
import { Issuers } from './issuers.ts';
import { Pool } from './pool.ts';
import { checkProxy } from './proxy-check.ts';
import { endpointOf, proxyChoiceOf, type ProxyChoice } from './proxy.ts';
import { crawlHeadersOf, requestHeadersOf, type CrawlHeaders } from './request-headers.ts';
import { Resolver, type NameSources } from './resolver.ts';
import { SecureContexts } from './secure-contexts.ts';
import type { PreparedRequest } from './transfer.ts';

/** Each defaults to the machine's own, or to a built-in limit. */
export interface HttpClientOptions {
  env?: NodeJS.ProcessEnv;
  names?: NameSources;
  maxIdleSockets?: number;
}

export type Lookup = { address: string | null } | { failure: FetchFailure };

interface Profile {
  /** A hash of the settings that decide whether a connection is allowed. Only equal keys share connections. */
  key: string;
  headers: CrawlHeaders;
  proxyFor: ProxyChoice;
}

/** Makes single requests: no redirects, retries or decompression. One serves a whole process. */
export class HttpClient {
  readonly #env: NodeJS.ProcessEnv;
  readonly #resolver: Resolver;
  readonly #dialer: Dialer;
  readonly #pool: Pool;
  readonly #fallback = new Http2Fallback();
  readonly #profiles = new WeakMap<Settings, Profile>();
  readonly #running = new Map<Pick<Exchange, 'fail'>, AbortSignal>();
  readonly #watched = new WeakSet<AbortSignal>();
  #isClosed = false;

  constructor({ env = process.env, names, maxIdleSockets }: HttpClientOptions = {}) {
    this.#env = { ...env };
    this.#resolver = new Resolver(names);
    this.#dialer = new Dialer(
      this.#resolver,
      new SecureContexts(this.#env),
      new Issuers((request) => this.fetch(request)),
    );
    this.#pool = new Pool(maxIdleSockets);
  }

  /** Never rejects. */
  fetch(request: FetchRequest): Promise<FetchResult> {
    return new Promise((resolve) => {
      if (this.#isClosed || request.signal.aborted) return resolve({ failure: ABORTED });
      try {
        const exchange = new Exchange(this.#prepare(request), (result) => {
          this.#running.delete(exchange);
          resolve(result);
        });
        this.#running.set(exchange, request.signal);
        this.#watch(request.signal);
      } catch (error) {
        resolve({ failure: failureOf(error) });
      }
    });
  }

  /**
   * The IP address that stands for a URL's host: of the preferred family, the first in order of text, since DNS shuffles
   * its answers. Null if only a proxy can resolve the name. Never rejects.
   */
  addressOf(url: string, settings: Settings, signal: AbortSignal): Promise<Lookup> {
    return new Promise((resolve) => {
      if (this.#isClosed || signal.aborted) return resolve({ failure: ABORTED });
      const end = (lookup: Lookup): void => {
        clearTimeout(timer);
        this.#running.delete(running);
        resolve(lookup);
      };
      const running = { fail: (failure: FetchFailure) => end({ failure }) };
      const timer = setTimeout(() => running.fail(timeoutFailure('connect', settings.timeout)), settings.timeout);
      this.#running.set(running, signal);
      this.#watch(signal);
      this.#resolve(url, settings).then(
        (addresses) => {
          const preferred = addresses.filter((address) => net.isIP(address) === net.isIP(addresses[0] ?? ''));
          end({ address: preferred.toSorted()[0] ?? null });
        },
        (error: unknown) => running.fail(failureOf(error)),
      );
    });
  }

  /** Why the crawl's first proxy is of no use, or null if it answers. No site is asked. Never rejects. */
  async checkProxy(settings: Settings): Promise<FetchFailure | null> {
    const [url] = settings.proxy;
    if (url === undefined || this.#isClosed) return null;
    const { key, proxyFor } = this.#profileOf(settings);
    const target = endpointOf(new URL(url));
    const proxy = proxyFor(target);
    const stop = new AbortController();
    const running = { fail: () => stop.abort() };
    this.#running.set(running, stop.signal);
    const route = { key, target, proxy, trusted: true, settings, offersHttp2: false };
    const failure = proxy && (await checkProxy(this.#dialer, route, proxy, stop.signal));
    this.#running.delete(running);
    return failure;
  }

  /** Aborts what is running, and closes every connection. */
  close(): void {
    this.#isClosed = true;
    for (const exchange of this.#running.keys()) exchange.fail(ABORTED);
    this.#pool.destroy();
    this.#resolver.close();
  }

  async #resolve(url: string, settings: Settings): Promise<string[]> {
    const target = endpointOf(new URL(url));
    const isProxied = this.#profileOf(settings).proxyFor(target) !== null;
    return isProxied ? this.#resolver.resolveIfQuick(target.host) : this.#resolver.resolve(target.host);
  }

  #prepare(request: FetchRequest): PreparedRequest {
    const { settings, trusted } = request;
    const profile = this.#profileOf(settings);
    const url = new URL(request.url);
    const target = endpointOf(url);
    const key = `${url.protocol}${url.host} ${trusted} ${profile.key}`;
    return {
      request,
      url,
      route: {
        key,
        target,
        proxy: profile.proxyFor(target),
        trusted,
        settings,
        offersHttp2: target.isSecure && !this.#fallback.isBroken(key),
      },
      headers: requestHeadersOf(request, url, profile.headers),
      pool: this.#pool,
      dialer: this.#dialer,
      fallback: this.#fallback,
    };
  }

  #profileOf(settings: Settings): Profile {
    let profile = this.#profiles.get(settings);
    if (!profile) {
      const { allowPrivate, allowAddress, ca, insecure, proxy } = settings;
      const connectionSettings = JSON.stringify([allowPrivate, allowAddress, ca, insecure, proxy]);
      profile = {
        key: createHash('sha256').update(connectionSettings).digest('base64').slice(0, 22),
        headers: crawlHeadersOf(settings),
        proxyFor: proxyChoiceOf(proxy[0] ?? null, this.#env),
      };
      this.#profiles.set(settings, profile);
    }
    return profile;
  }

  /** One listener for each signal: adding one for each request takes time in proportion to those already there. */
  #watch(signal: AbortSignal): void {
    if (this.#watched.has(signal)) return;
    this.#watched.add(signal);
    signal.addEventListener(
      'abort',
      () => {
        for (const [exchange, ownSignal] of this.#running) if (ownSignal === signal) exchange.fail(ABORTED);
      },
      { once: true },
    );
  }
}
