import net from 'node:net';
import { unescape } from 'node:querystring';
import { isCidr, isInRange } from '@crawlfleet/url';
import { FetchError } from './failures.ts';

export interface Endpoint {
  /** An IPv6 address has no brackets. */
  host: string;
  port: number;
  isSecure: boolean;
}

export interface Proxy extends Endpoint {
  authorization: string | null;
  /** Null for an HTTP proxy. */
  socks: { userId: string; password: string } | null;
}

export type ProxyChoice = (target: Endpoint) => Proxy | null;

export function endpointOf(url: URL): Endpoint {
  const { hostname, port, protocol } = url;
  const isSecure = protocol === 'https:';
  const host = hostname.startsWith('[') ? hostname.slice(1, -1) : hostname;
  return { host, port: port ? Number(port) : isSecure ? 443 : 80, isSecure };
}

export function basicAuthorizationOf({ username, password }: URL): string | null {
  if (!username && !password) return null;
  // Escapes stand for bytes, which need not be UTF-8.
  const bytes = `${username}:${password}`.replace(/%[\da-f]{2}/gi, (escape) =>
    String.fromCharCode(parseInt(escape.slice(1), 16)),
  );
  return `Basic ${btoa(bytes)}`;
}

/** A crawl's own proxy takes every request. Without one, the environment decides, as it does for curl. */
export function proxyChoiceOf(setting: string | null, env: NodeJS.ProcessEnv): ProxyChoice {
  if (setting !== null) return lazyProxy(setting, '--proxy');
  const named = (name: string): string | undefined => env[name.toLowerCase()] || env[name];
  const proxyIn = (own: string) =>
    named(own) ? lazyProxy(named(own), own) : lazyProxy(named('ALL_PROXY'), 'ALL_PROXY');
  const [plain, secure] = [proxyIn('HTTP_PROXY'), proxyIn('HTTPS_PROXY')];
  const exemptions = ((env.no_proxy || env.NO_PROXY)?.toLowerCase().match(/[^\s,]+/g) ?? []).map(exemptionOf);
  return (target) => (exemptions.some((exempts) => exempts(target)) ? null : target.isSecure ? secure() : plain());
}

/** A proxy that cannot be used fails the requests meant for it: going direct would reveal the user's address. */
function lazyProxy(text: string | undefined, source: string): () => Proxy | null {
  if (!text?.trim()) return () => null;
  const url = URL.parse(text.includes('://') ? text : `http://${text.trim()}`);
  const proxy = url && url.hostname && url.pathname.length <= 1 && !url.search && !url.hash ? proxyOf(url) : null;
  return () => {
    if (proxy) return proxy;
    throw new FetchError(
      'permanent',
      'proxy_invalid',
      `${source} is not an HTTP or SOCKS5 proxy, such as http://proxy.example:3128 or socks5://proxy.example:1080.`,
    );
  };
}

function proxyOf(url: URL): Proxy | null {
  if (/^https?:$/.test(url.protocol))
    return { ...endpointOf(url), authorization: basicAuthorizationOf(url), socks: null };
  // GNOME writes `socks://`.
  if (!/^socks(?:5h?)?:$/.test(url.protocol)) return null;
  const socks = { userId: unescape(url.username), password: unescape(url.password) };
  return { ...endpointOf(url), port: Number(url.port || 1080), authorization: null, socks };
}

function exemptionOf(entry: string): (target: Endpoint) => boolean {
  if (entry === '*') return () => true;
  if (isCidr(entry)) return ({ host }) => isInRange(host, entry);
  if (net.isIPv6(entry)) return ({ host }) => isInRange(host, `${entry}/128`);
  const [, written = '', port] = /^(?:\*?\.)?(.*?)\.?(?::(\d+))?$/.exec(entry) ?? [];
  const url = URL.parse(`http://${written}`);
  if (!url) return () => false;
  const name = endpointOf(url).host;
  return (target) => {
    const host = target.host.replace(/\.$/, '');
    return (port === undefined || Number(port) === target.port) && (host === name || host.endsWith(`.${name}`));
  };
}
