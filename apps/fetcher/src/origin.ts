import type { Problem } from '@crawlfleet/core/errors';
import { NEW_ORIGIN, type OriginState } from '@crawlfleet/core/origin';
import { backoffAfter, LONGEST_CRAWL_DELAY_MS } from '@crawlfleet/core/pacing';
import { parseRobots, type Robots } from '@crawlfleet/core/robots';
import type { Settings } from '@crawlfleet/core/settings';
import { formatDuration } from '@crawlfleet/core/units';
import { resolveUrl } from '@crawlfleet/core/url';
import { productTokenOf } from '@crawlfleet/core/user-agent';
import { LRUCache } from 'lru-cache';
import type { FetchFailure } from './http/failures.ts';

const HOUR_MS = 3_600_000;
const ROBOTS_LIFE_MS = 24 * HOUR_MS;
const SILENCES = { backOff: 3, giveUp: 9, longestBackOffMs: 8000 };
const REFUSALS = { neverServed: 50, otherwise: 500 };
const MOST_SITEMAPS = 1000;

const parsed = new LRUCache<string, Robots>({ maxSize: 8_000_000, sizeCalculation: (_, key) => key.length + 200 });

export type Verdict = Problem & { state: 'failed' | 'blocked' };

/** A scheme, host and port during one batch: its robots.txt, and whether it is still worth asking. */
export class Origin {
  readonly name: string;
  readonly state: OriginState;
  readonly #settings: Settings;
  readonly #stored: OriginState;
  #robots: Robots | undefined;
  #silentAt = 0;

  constructor(name: string, stored: OriginState | undefined, settings: Settings, now: number) {
    this.name = name;
    this.#settings = settings;
    this.#stored = stored ?? NEW_ORIGIN;
    this.state = { ...this.#stored };
    if (this.state.aside && this.state.aside.until <= now) {
      Object.assign(this.state, { aside: null, silences: 0, refusals: 0, robotsFailures: 0 });
    }
  }

  get hasChanged(): boolean {
    return (Object.keys(this.state) as (keyof OriginState)[]).some((key) => this.state[key] !== this.#stored[key]);
  }

  get robots(): Robots | undefined {
    if (this.#robots || this.state.robots === null) return this.#robots;
    const token = productTokenOf(this.#settings);
    const key = `${token}\n${this.state.robots}`;
    this.#robots = parsed.get(key) ?? parseRobots(this.state.robots, token);
    parsed.set(key, this.#robots);
    return this.#robots;
  }

  /** One that is too long to keep blocks the origin instead. */
  get crawlDelay(): number {
    const delay = this.robots?.crawlDelay ?? 0;
    return delay > LONGEST_CRAWL_DELAY_MS ? 0 : delay;
  }

  /** Only a request for robots.txt, which every live server answers, can tell now whether it is dead. */
  get seemsDead(): boolean {
    return this.state.silences >= SILENCES.giveUp;
  }

  needsRobots(now: number): boolean {
    return this.state.aside === null && (this.state.robotsDueAt <= now || this.seemsDead);
  }

  /** How a URL ends without a request, if it does. */
  verdictOn(url: string): Verdict | null {
    if (this.state.aside) return this.state.aside;
    const rule = this.robots?.disallows(url);
    if (rule) {
      const sentence = `Line ${rule.line} of ${this.name}/robots.txt forbids it: ${rule.text.slice(0, 300)}`;
      return { state: 'blocked', code: 'robots_disallowed', sentence };
    }
    const delay = this.robots?.crawlDelay ?? 0;
    if (delay <= LONGEST_CRAWL_DELAY_MS) return null;
    const sentence = `robots.txt asks for ${formatDuration(delay)} between requests, and an hour is the most that is kept.`;
    return { state: 'blocked', code: 'crawl_delay_too_long', sentence };
  }

  gotRobots(text: string, now: number): void {
    this.#robots = undefined;
    const robotsDueAt = now + ROBOTS_LIFE_MS;
    Object.assign(this.state, { robots: text, robotsDueAt, robotsFailures: 0, robotsProblem: null, silences: 0 });
  }

  missedRobots({ kind, code, sentence }: FetchFailure, now: number): void {
    const { state } = this;
    if (this.seemsDead && kind === 'unreachable') {
      const cause = `${this.name} stopped answering, so its URLs were set aside. ${sentence}`;
      return this.#setAside({ state: 'failed', code: 'host_unreachable', sentence: cause }, now);
    }
    if (state.robots !== null) {
      // RFC 9309 §2.4: the copy that we have stands while the file is unreachable.
      Object.assign(state, { robotsDueAt: now + HOUR_MS, silences: 0 });
      return;
    }
    state.robotsFailures += 1;
    state.robotsProblem = { code, sentence };
    state.robotsDueAt = now + backoffAfter(state.robotsFailures);
    if (kind === 'refused' || (code.startsWith('tls_') && kind === 'permanent') || code === 'proxy_auth') {
      this.#setAside({ state: 'blocked', code, sentence }, now);
    } else if (kind === 'permanent' || state.robotsFailures > this.#settings.retries) {
      const isOwnCause = code.startsWith('dns_');
      const cause =
        code === 'robots_unreachable' || isOwnCause ? sentence : `robots.txt could not be read (${code}). ${sentence}`;
      this.#setAside({ state: 'blocked', code: isOwnCause ? code : 'robots_unreachable', sentence: cause }, now);
    }
  }

  answered(status: number, now: number): void {
    const { state } = this;
    state.silences = 0;
    state.refusals = status === 403 ? state.refusals + 1 : 0;
    state.hasServedPage ||= status >= 200 && status < 300;
    if (state.refusals < (state.hasServedPage ? REFUSALS.otherwise : REFUSALS.neverServed)) return;
    const sentence = `${this.name} answered ${state.refusals} requests in a row with 403, so its URLs were set aside.`;
    this.#setAside({ state: 'failed', code: 'host_refuses', sentence }, now);
  }

  /** Returns how long to leave the host alone. Requests that were in flight together count as one. */
  wasSilent(startedAt: number): number {
    if (startedAt >= this.#silentAt) {
      this.#silentAt = performance.now();
      this.state.silences += 1;
    }
    const beyond = this.state.silences - SILENCES.backOff;
    return beyond < 0 ? 0 : Math.min(1000 * 2 ** beyond, SILENCES.longestBackOffMs);
  }

  /** The origin's sitemaps, the first time that it is asked. */
  takeSitemaps(): string[] | undefined {
    if (!this.#settings.sitemaps || this.state.sitemapsQueued || !this.robots) return undefined;
    this.state.sitemapsQueued = true;
    const base = new URL(this.name);
    const named = [...this.robots.sitemaps.slice(0, MOST_SITEMAPS), '/sitemap.xml'].map((url) => resolveUrl(url, base));
    return named.filter((url) => typeof url === 'string');
  }

  #setAside(verdict: Verdict, now: number): void {
    this.state.aside = { ...verdict, until: now + HOUR_MS };
  }
}
