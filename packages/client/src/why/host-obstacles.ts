// What a fetcher has refused a URL for or failed at, and what it would refuse it for.
import type { HostAccess } from '@crawlfleet/frontier';
import { productTokenOf, type Problem, type Settings } from '@crawlfleet/model';
import type { HostStanding } from '@crawlfleet/queries';
import { MAX_CRAWL_DELAY_MS } from '@crawlfleet/rules';
import { hostOf, isAllowedAddress, originOf, parseRobots, urlPattern, withoutFragment } from '@crawlfleet/url';
import { ADD_SEED, type Obstacle, type Remedy } from './remedy.ts';

const MAX_TIMEOUT_S = 3600;
const CERTIFICATE = /^tls_(?:unknown_issuer|self_signed|expired|not_yet_valid|wrong_host|weak_key|bad_certificate)$/;

const ALLOW_PRIVATE: Remedy = {
  does: 'allow private addresses',
  condition: 'if this crawl may reach your own network',
  settings: { allowPrivate: true },
};

export interface AtHost {
  url: string;
  settings: Settings;
  host: HostAccess & HostStanding;
  /** Only near-identical pages link to it. */
  isViaTrap: boolean;
}

/** `failure` is that of the URL's last attempt, if it stands. */
export function hostObstacles(at: AtHost, failure: Problem | undefined): Obstacle[] {
  const ahead = refusalsAhead(at).filter(({ code }) => code !== failure?.code);
  return [
    ...(failure ? [{ ...failure, remedies: remediesFor(failure.code, at, 'retry') }] : []),
    ...ahead.map(({ code, message }) => ({ code, message, remedies: remediesFor(code, at, 'reset') })),
  ];
}

/** For a host that is new to the crawl, and private by its very name. */
export function privateHostObstacles(at: AtHost): Obstacle[] {
  const name = hostOf(at.url);
  const address = /(?:^|\.)localhost$/.test(name) ? '127.0.0.1' : name;
  if (at.host.trusted || isAllowedAddress(name, address, at.settings)) return [];
  return [{ code: 'private_address', message: `${name} is a private address.`, remedies: [ALLOW_PRIVATE] }];
}

function refusalsAhead({ url, settings, host, isViaTrap }: AtHost): Problem[] {
  const [name, origin] = [hostOf(url), originOf(url)];
  const { robots: text = null, breaker = null } = host.origins[origin] ?? {};
  const isObeyed = text !== null && !settings.ignoreRobots.includes(name);
  const robots = isObeyed ? parseRobots(text, productTokenOf(settings)) : undefined;
  const rule = robots?.disallows(withoutFragment(url));
  const refusals: (Problem | false | null | undefined)[] = [
    host.banned && {
      code: 'banned',
      message: `${name} is banned${host.isBannedEverywhere ? ' from all crawls' : ''}.`,
    },
    isViaTrap &&
      host.traps.includes(urlPattern(url)) && { code: 'trap', message: `URLs like ${urlPattern(url)} are a trap.` },
    host.closedUntil !== null && {
      code: 'host_closed',
      message: `${name} has asked, by Retry-After, for no requests.`,
    },
    breaker && breaker.until > Date.now() && breaker,
    rule && {
      code: 'robots_disallowed',
      message: `Line ${rule.line} of ${origin}/robots.txt forbids it: ${rule.text.slice(0, 300)}`,
    },
    (robots?.crawlDelay ?? 0) > MAX_CRAWL_DELAY_MS && {
      code: 'crawl_delay_too_long',
      message: 'robots.txt asks for over an hour between requests.',
    },
  ];
  return refusals.flatMap((refusal) => refusal || []);
}

function remediesFor(code: string, { url, settings, host: standing }: AtHost, when: 'retry' | 'reset'): Remedy[] {
  const host = hostOf(url);
  const again: Remedy = { does: 'try again', [when]: { host, code } };
  const once = (condition: string): Remedy => ({ ...again, condition });
  if (code === 'banned' && standing.banned) {
    const everywhere = standing.isBannedEverywhere;
    return [{ does: `lift the ban${everywhere ? ' for all crawls' : ''}`, unban: { host, everywhere } }];
  }
  if (code === 'sign_out_link') return [ADD_SEED];
  if (code === 'trap') return [{ does: "lift the host's traps", unban: { host, everywhere: false } }];
  if (code === 'robots_disallowed' || code === 'crawl_delay_too_long') {
    const ignore: Remedy = {
      does: 'ignore its robots.txt',
      condition: `if you run ${host}`,
      settings: { ignoreRobots: [...settings.ignoreRobots, host] },
    };
    // Only a seed's host can be named.
    if (standing.seedOrigins.length === 0)
      Object.assign(ignore, { does: `make it a seed, ${ignore.does}`, addsSeed: true });
    return [ignore, once('once robots.txt allows it')];
  }
  if (code === 'private_address' && !settings.allowPrivate) return [{ ...again, ...ALLOW_PRIVATE }];
  if (CERTIFICATE.test(code)) {
    const insecure = [...settings.insecure, host];
    const skip = { ...once(`if you trust the way to ${host}`), does: 'skip the check', settings: { insecure } };
    return [skip, once('once the certificate is valid')];
  }
  if (/^(?:connect|response|body)_timeout$/.test(code)) {
    const seconds = Math.min(Math.max(Math.ceil(settings.timeout / 250), 30), MAX_TIMEOUT_S);
    return [
      { ...once('if the server is only slow'), does: `wait up to ${seconds} s`, settings: { timeout: `${seconds}s` } },
    ];
  }
  if (code === 'banned') return [again];
  if (code === 'host_closed') return [once('if the site is ready for requests again')];
  if (/^http_(?:404|410)$/.test(code)) return [once('once the site has this page')];
  if (/^(?:http_40[13]|host_refuses|challenge)$/.test(code)) return [once('once the site lets the crawler in')];
  return [once('once the cause is mended')];
}
