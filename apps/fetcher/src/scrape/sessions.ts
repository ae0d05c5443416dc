import type { HostAccess } from '@crawlfleet/frontier';
import { cookieDomainsOf, type OriginState, type Settings } from '@crawlfleet/model';
import type { Origin } from '@crawlfleet/rules';
import { systemClock, type Host, type HostSession, type SessionTools } from '@crawlfleet/session';
import { hostOf } from '@crawlfleet/url';
import type { LRUCache } from 'lru-cache';
import type { HostTurn, ScrapeHosts } from './hosts.ts';

/** The robots.txt files that a scraper has read. */
export type RobotsCache = LRUCache<string, string>;

/** What one scrape knows of the hosts on its way. Only their pace and robots.txt pass to other scrapes. */
export class Sessions {
  readonly #seed: string;
  readonly #seedOrigins: string[];
  readonly #trusted: boolean;
  readonly #settings: Settings;
  readonly #signal: AbortSignal;
  readonly #client: SessionTools['client'];
  readonly #hosts: ScrapeHosts;
  readonly #robots: RobotsCache;
  readonly #cookies = new Map<string, string | null>();
  readonly #domainCookies = new Map<string, Record<string, string>>();
  readonly #origins: Record<string, OriginState> = {};

  constructor(
    seed: { url: string; origins: string[]; trusted: boolean },
    settings: Settings,
    tools: SessionTools,
    shared: { hosts: ScrapeHosts; robots: RobotsCache },
  ) {
    ({ url: this.#seed, origins: this.#seedOrigins, trusted: this.#trusted } = seed);
    ({ hosts: this.#hosts, robots: this.#robots } = shared);
    this.#settings = settings;
    ({ stopping: this.#signal, client: this.#client } = tools);
  }

  /** As in a crawl, only the seed's host is trusted, and gets the credentials. */
  accessOf(host: string): HostAccess {
    const isSeeded = host === hostOf(this.#seed);
    const domains = cookieDomainsOf(host).map((domain) => [domain, this.#domainCookies.get(domain) ?? {}] as const);
    return {
      banned: false,
      closedUntil: null,
      trusted: isSeeded && this.#trusted,
      seedOrigins: isSeeded ? this.#seedOrigins : [],
      cookies: this.#cookies.get(host) ?? null,
      domainCookies: Object.fromEntries(domains),
      origins: this.#origins,
    };
  }

  /** Does `work` once the URL's host is free and its delay has passed. */
  async inTurn<Opened extends { session: HostSession }, Result>(
    url: string,
    open: (host: Host & HostAccess) => Opened,
    work: (opened: Opened, turn: HostTurn) => Promise<Result>,
  ): Promise<Result> {
    const host = hostOf(url);
    const turn = await this.#hosts.take(host, this.#settings, this.#signal, () => this.#addressOf(url));
    const { now, waitMs, minDelayMs, pace, banned, closedUntil } = turn;
    const opened = open({ ...this.accessOf(host), host, now, waitMs, minDelayMs, pace, banned, closedUntil });
    const { session } = opened;
    try {
      const origin = session.originOf(url);
      const known = origin.needsRobots(now) ? this.#robots.get(this.#robotsKey(origin)) : undefined;
      if (known !== undefined) origin.recordRobots(known, now);
      session.gate.crawlDelay = Math.max(session.gate.crawlDelay, origin.crawlDelay);
      if (!session.rejection) await session.gate.waitUntilReady(session.gate.newConnection());
      this.#signal.throwIfAborted();
      const result = await work(opened, turn);
      this.#signal.throwIfAborted();
      return result;
    } finally {
      this.#keep(host, session);
      await turn.release(session);
    }
  }

  async sleep(ms: number): Promise<void> {
    if (ms > 0) await systemClock.sleep(Math.ceil(ms), this.#signal);
    this.#signal.throwIfAborted();
  }

  /** If the lookup fails, so does the request, which says why. */
  async #addressOf(url: string): Promise<string | null> {
    const lookup = await this.#client.addressOf(url, this.#settings, this.#signal);
    return 'address' in lookup ? lookup.address : null;
  }

  #keep(host: string, { cookies, origins }: HostSession): void {
    this.#cookies.set(host, cookies.serialize());
    for (const [domain, changes] of Object.entries(cookies.sharedChanges())) {
      const all = Object.entries({ ...this.#domainCookies.get(domain), ...changes });
      this.#domainCookies.set(domain, Object.fromEntries(all.flatMap(([key, text]) => (text ? [[key, text]] : []))));
    }
    for (const origin of origins.values()) {
      this.#origins[origin.name] = origin.state;
      const key = this.#robotsKey(origin);
      if (origin.state.robots !== null && !this.#robots.has(key)) this.#robots.set(key, origin.state.robots);
    }
  }

  /** A file is only for scrapes that would have asked for it in the same way. */
  #robotsKey({ name }: Origin): string {
    const { trusted, seedOrigins } = this.accessOf(hostOf(`${name}/`));
    const { userAgent, header, cookie, cookieFile, proxy, allowPrivate, allowAddress, insecure } = this.#settings;
    const way = [userAgent, header, cookie, cookieFile, proxy, allowPrivate, allowAddress, insecure];
    return JSON.stringify([name, trusted, seedOrigins, way]);
  }
}
