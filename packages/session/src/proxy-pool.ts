import { crc32 } from 'node:zlib';
import type { FetchFailure, HttpClient } from '@crawlfleet/http';
import { withoutProxyCredentials, type Problem, type ProxyNews, type Settings } from '@crawlfleet/model';
import type { Clock } from './clock.ts';

/** A dead proxy is tried again after half the time that it has been dead, or after the least if no other is left. */
const RETRY_MS = { least: 1000, most: 60_000 };

export interface PooledProxy {
  /** The crawl's settings, with this as their only proxy. */
  readonly settings: Settings;
  readonly position: number;
  readonly name: string;
  readonly hash: number;
  answeredAt: number;
  /** `isOnTrial` once it has passed a check. Only a request can show that it takes its password. */
  death?: { problem: Problem; since: number; failedAt: number; isOnTrial?: true };
  checking?: Promise<FetchFailure | null>;
}

type Checker = Pick<HttpClient, 'checkProxy'>;

const pools = new WeakMap<Checker, WeakMap<Settings, ProxyPool>>();

/** The request got no further than its proxy. */
export const stoppedAtProxy = ({ code }: FetchFailure): boolean =>
  code === 'proxy_unreachable' || code === 'proxy_auth';

const isUsable = ({ death }: PooledProxy): boolean => !death || death.isOnTrial === true;

/** MurmurHash3's finalizer. CRCs alone are linear, and would share hosts out unevenly. */
function mix(hash: number): number {
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return (hash ^ (hash >>> 16)) >>> 0;
}

/** A crawl's proxies, as one process finds them. */
export class ProxyPool {
  readonly #proxies: PooledProxy[];
  readonly #client: Checker;
  readonly #clock: Clock;
  readonly #news = new Map<PooledProxy, Problem | null>();

  /** The one that all of a client's sessions share for these settings. Undefined without `--proxy`. */
  static for(settings: Settings, client: Checker, clock: Clock): ProxyPool | undefined {
    if (settings.proxy.length === 0) return undefined;
    const own = pools.get(client) ?? new WeakMap<Settings, ProxyPool>();
    const pool = own.get(settings) ?? new ProxyPool(settings, client, clock);
    pools.set(client, own.set(settings, pool));
    return pool;
  }

  private constructor(settings: Settings, client: Checker, clock: Clock) {
    this.#client = client;
    this.#clock = clock;
    this.#proxies = settings.proxy.map((url, position) => ({
      settings: { ...settings, proxy: [url] },
      position,
      name: withoutProxyCredentials(url),
      hash: mix(crc32(url)),
      answeredAt: -Infinity,
    }));
  }

  /** Set while all are dead. It counts as aborted, since it says nothing of the URL or its site. */
  get outage(): FetchFailure | undefined {
    const [first] = this.#proxies;
    if (!first?.death || this.#proxies.some(isUsable)) return undefined;
    const message = `Every proxy is dead. ${first.name}: ${first.death.problem.message}`;
    return { kind: 'aborted', code: 'aborted', message };
  }

  /**
   * Rendezvous hashing: the living proxy that scores highest with the host. Every machine comes to the same one, and a
   * proxy's death moves only its own hosts. Undefined if all are dead.
   */
  async choose(host: string): Promise<PooledProxy | undefined> {
    const isOut = !this.#proxies.some(isUsable);
    const checks = this.#proxies.filter((proxy) => this.#isDue(proxy, isOut)).map((proxy) => this.#tryAgain(proxy));
    if (isOut) await Promise.all(checks);
    const hash = crc32(host);
    const scoreOf = (proxy: PooledProxy): number => mix(hash ^ proxy.hash);
    let best: PooledProxy | undefined;
    for (const proxy of this.#proxies) if (isUsable(proxy) && (!best || scoreOf(proxy) > scoreOf(best))) best = proxy;
    return best;
  }

  /** Any response counts, whatever its status: a site's refusal is no reason to change proxy. */
  recordAnswer(proxy: PooledProxy): void {
    proxy.answeredAt = this.#clock.monotonic();
    this.#recordLife(proxy);
  }

  #recordLife(proxy: PooledProxy): void {
    proxy.death = undefined;
    this.#news.set(proxy, null);
  }

  /** Whether a request failed because its proxy is dead. Silence or a broken connection may be the site's, so that takes a check. */
  async isToBlameFor(proxy: PooledProxy, failure: FetchFailure): Promise<boolean> {
    if (stoppedAtProxy(failure)) return this.#recordDeath(proxy, failure);
    // A site must not be able to talk the crawl out of a proxy that has worked.
    if (failure.code === 'proxy_or_site_auth')
      return proxy.answeredAt === -Infinity && this.#recordDeath(proxy, { ...failure, code: 'proxy_auth' });
    const failedAt = this.#clock.monotonic();
    const problem = await this.#check(proxy);
    if (problem && proxy.answeredAt <= failedAt) return this.#recordDeath(proxy, problem);
    this.#recordLife(proxy);
    return false;
  }

  /** What has been found since the last call. */
  takeNews(): ProxyNews[] {
    const news = Array.from(this.#news, ([{ position, name }, problem]) => ({ position, name, problem }));
    this.#news.clear();
    return news;
  }

  #isDue({ death }: PooledProxy, isOut: boolean): boolean {
    if (!death || death.isOnTrial) return false;
    const backoff = isOut ? 0 : Math.min((death.failedAt - death.since) / 2, RETRY_MS.most);
    return this.#clock.monotonic() >= death.failedAt + Math.max(backoff, RETRY_MS.least);
  }

  async #tryAgain(proxy: PooledProxy): Promise<void> {
    const problem = await this.#check(proxy);
    if (!proxy.death) return;
    if (problem) this.#recordDeath(proxy, problem);
    else if (proxy.death.problem.code === 'proxy_auth') proxy.death.isOnTrial = true;
    else this.#recordLife(proxy);
  }

  #check(proxy: PooledProxy): Promise<FetchFailure | null> {
    return (proxy.checking ??= this.#client
      .checkProxy(proxy.settings)
      .then((failure) => (failure && stoppedAtProxy(failure) ? failure : null))
      .finally(() => (proxy.checking = undefined)));
  }

  #recordDeath(proxy: PooledProxy, { code, message }: Problem): true {
    const now = this.#clock.monotonic();
    proxy.death = { problem: { code, message }, since: proxy.death?.since ?? now, failedAt: now };
    this.#news.set(proxy, proxy.death.problem);
    return true;
  }
}
