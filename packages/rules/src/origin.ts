import {
  formatDuration,
  NEW_ORIGIN,
  productTokenOf,
  type Health,
  type OriginState,
  type Problem,
  type Settings,
} from '@crawlfleet/model';
import { hostOf, parseRobots, resolveUrl, type Robots } from '@crawlfleet/url';
import { LRUCache } from 'lru-cache';
import type { FetchFailure } from './attempt.ts';
import { MAX_CRAWL_DELAY_MS } from './pacing.ts';
import { backoffAfter } from './retries.ts';

const HOUR_MS = 3_600_000;
const ROBOTS_LIFE_MS = 24 * HOUR_MS;
const MAX_CONSECUTIVE_403S = { neverServed: 50, otherwise: 500 };
const MAX_SITEMAPS = 1000;

const robotsCache = new LRUCache<string, Robots>({ maxSize: 8_000_000, sizeCalculation: (_, key) => key.length + 200 });

/** Why a URL is not requested. It costs no attempt. */
export interface Rejection extends Problem {
  state: 'failed' | 'blocked';
  trap?: string;
  /** Set if it only waits for robots.txt, which is asked for again at that time. */
  postponed?: { dueAt: number; isLast: boolean };
}

/** Why a host may be sent no request at all, or null if it may. */
export function hostRejectionOf(host: string, banned: boolean, closedUntil: number | null): Rejection | null {
  if (banned) return { state: 'blocked', code: 'banned', message: `${host} is banned; \`unban\` lifts that.` };
  if (closedUntil === null) return null;
  const until = new Date(closedUntil).toISOString();
  const message = `${host} asked, by Retry-After, for no requests until ${until}; in a crawl, \`retry --host ${host}\` lifts that.`;
  return { state: 'failed', code: 'host_closed', message };
}

/** A scheme, host and port during one session: its robots.txt and its circuit breaker. */
export class Origin {
  readonly name: string;
  readonly state: OriginState;
  readonly #settings: Settings;
  readonly #stored: OriginState;
  readonly #ignoresRobots: boolean;
  #robots: Robots | undefined;

  constructor(name: string, stored: OriginState | undefined, settings: Settings, now: number) {
    this.name = name;
    this.#settings = settings;
    this.#ignoresRobots = settings.ignoreRobots.includes(hostOf(`${name}/`));
    this.#stored = stored ?? NEW_ORIGIN;
    this.state = { ...this.#stored };
    if (this.state.breaker && this.state.breaker.until <= now) {
      Object.assign(this.state, { breaker: null, consecutive403s: 0, robotsFailures: 0 });
    }
  }

  get hasChanged(): boolean {
    return (Object.keys(this.state) as (keyof OriginState)[]).some((key) => this.state[key] !== this.#stored[key]);
  }

  /** The rules to obey, once they are known. Under `--ignore-robots` the file only names sitemaps. */
  get robots(): Robots | undefined {
    if (!this.#ignoresRobots) return this.#parsedRobots();
    return { disallows: () => null, crawlDelay: null, sitemaps: this.#parsedRobots()?.sitemaps ?? [] };
  }

  #parsedRobots(): Robots | undefined {
    if (this.#robots || this.state.robots === null) return this.#robots;
    const token = productTokenOf(this.#settings);
    const key = `${token}\n${this.state.robots}`;
    this.#robots = robotsCache.get(key) ?? parseRobots(this.state.robots, token);
    robotsCache.set(key, this.#robots);
    return this.#robots;
  }

  /** 0 if Crawl-delay is over the maximum, since `rejectionOf` then blocks every URL. */
  get crawlDelay(): number {
    const delay = this.robots?.crawlDelay ?? 0;
    return delay > MAX_CRAWL_DELAY_MS ? 0 : delay;
  }

  get health(): Health {
    return this.state.health;
  }

  set health(health: Health) {
    this.state.health = health;
  }

  /** One that never has is not waited for. */
  get hasAnswered(): boolean {
    return this.state.hasServedPage || this.state.robots !== null;
  }

  recordSilence({ message }: Problem, now: number): void {
    const cause = `${this.name} does not answer, so its circuit breaker opened. ${message}`;
    this.#openBreaker({ state: 'failed', code: 'host_unreachable', message: cause }, now);
  }

  expireRobots(): void {
    this.state.robotsDueAt = 0;
  }

  needsRobots(now: number): boolean {
    return this.state.breaker === null && this.state.robotsDueAt <= now;
  }

  /** Why a URL may not be requested, or null if it may. */
  rejectionOf(url: string): Rejection | null {
    const { breaker, robotsProblem, robotsDueAt: dueAt } = this.state;
    if (breaker) return breaker;
    if (robotsProblem && !this.robots) {
      return { ...robotsProblem, state: 'blocked', postponed: { dueAt, isLast: this.isOnLastTry } };
    }
    const rule = this.robots?.disallows(url);
    if (rule) {
      const message = `Line ${rule.line} of ${this.name}/robots.txt forbids it: ${rule.text.slice(0, 300)}`;
      return { state: 'blocked', code: 'robots_disallowed', message };
    }
    const delay = this.robots?.crawlDelay ?? 0;
    if (delay <= MAX_CRAWL_DELAY_MS) return null;
    const message = `robots.txt asks for ${formatDuration(delay)} between requests, and an hour is the most that is kept.`;
    return { state: 'blocked', code: 'crawl_delay_too_long', message };
  }

  recordRobots(text: string, now: number): void {
    this.#robots = undefined;
    Object.assign(this.state, { robots: text, robotsDueAt: now + ROBOTS_LIFE_MS });
    Object.assign(this.state, { robotsFailures: 0, robotsProblem: null });
  }

  isHttpsOnly(now: number): boolean {
    return (this.state.httpsOnlyUntil ?? 0) > now;
  }

  recordHttpsOnly(now: number): void {
    this.state.httpsOnlyUntil = now + ROBOTS_LIFE_MS;
  }

  /** Whether one more failure to get robots.txt ends the waiting for it. */
  get isOnLastTry(): boolean {
    return this.#ignoresRobots || this.state.robotsFailures >= this.#settings.retries;
  }

  recordRobotsFailure({ kind, code, message }: FetchFailure, now: number): void {
    const { state } = this;
    const isDispensable = this.#ignoresRobots && (kind === 'transient' || kind === 'unreachable');
    if (state.robots !== null || isDispensable) {
      // RFC 9309 §2.4: the copy that we have stands while the file is unreachable. An ignored one is not waited for.
      state.robotsDueAt = now + HOUR_MS;
      return;
    }
    state.robotsFailures += 1;
    state.robotsProblem = { code, message };
    state.robotsDueAt = now + backoffAfter(state.robotsFailures);
    if (kind === 'refused' || (code.startsWith('tls_') && kind === 'permanent') || code === 'proxy_auth') {
      this.#openBreaker({ state: 'blocked', code, message }, now);
    } else if (kind === 'permanent' || state.robotsFailures > this.#settings.retries) {
      const isOwnCause = code.startsWith('dns_') || code === 'tls_unknown_issuer';
      const cause =
        code === 'robots_unreachable' || isOwnCause ? message : `robots.txt could not be read (${code}). ${message}`;
      this.#openBreaker({ state: 'blocked', code: isOwnCause ? code : 'robots_unreachable', message: cause }, now);
    }
  }

  /** A bot challenge counts as a 403, whatever its status. */
  recordResponse(status: number, now: number, challenge?: Problem): void {
    const { state } = this;
    state.consecutive403s = status === 403 || challenge ? state.consecutive403s + 1 : 0;
    state.hasServedPage ||= status >= 200 && status < 300 && !challenge;
    if (state.consecutive403s < MAX_CONSECUTIVE_403S[state.hasServedPage ? 'otherwise' : 'neverServed']) return;
    const run = `${state.consecutive403s} requests in a row`;
    const message = challenge
      ? `${this.name} refused ${run}, so its circuit breaker opened. ${challenge.message}`
      : `${this.name} answered ${run} with 403, so its circuit breaker opened.`;
    this.#openBreaker(
      { state: challenge ? 'blocked' : 'failed', code: challenge?.code ?? 'host_refuses', message },
      now,
    );
  }

  /** The sitemaps of its robots.txt on the first call, so that they are queued once. */
  takeSitemaps(): string[] | undefined {
    if (!this.#settings.sitemaps || this.state.sitemapsQueued || !this.robots) return undefined;
    this.state.sitemapsQueued = true;
    const base = new URL(this.name);
    const named = this.robots.sitemaps.slice(0, MAX_SITEMAPS).map((url) => resolveUrl(url, base));
    return named.filter((url) => typeof url === 'string');
  }

  #openBreaker(rejection: Rejection, now: number): void {
    this.state.breaker = { ...rejection, until: now + HOUR_MS };
  }
}
