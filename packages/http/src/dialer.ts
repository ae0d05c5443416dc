import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import tls from 'node:tls';
import { isAllowedAddress } from '@crawlfleet/url';
import { LRUCache } from 'lru-cache';
import { connect } from './connect.ts';
import { failureOf, FetchError, missingIssuerError, privateAddressError, PROXY_AUTH, tlsError } from './failures.ts';
import type { Route } from './fetch-types.ts';
import { ISSUER_TTL, type Issuers } from './issuers.ts';
import type { Endpoint, Proxy } from './proxy.ts';
import type { Resolver } from './resolver.ts';
import type { SecureContexts } from './secure-contexts.ts';
import { openSocksTunnel } from './socks.ts';

const MAX_INTERMEDIATES = 3;
// OpenSSL's own minimum. Its security level sets the one for checked connections.
const MIN_DH_BITS = 512;

/** What each TLS connection runs over. Node can reset only a TCP socket. */
const carriers = new WeakMap<net.Socket, net.Socket>();

/** Closes a connection and discards what is unsent. After a plain close, the kernel goes on sending that for minutes. */
export function reset(socket: net.Socket): void {
  // libuv refuses to reset a socket that is being shut down.
  if (!socket.writable) return;
  const carrier = carriers.get(socket);
  if (carrier) reset(carrier);
  else socket.resetAndDestroy();
}

/** Opens connections: DNS, the address guard, TCP, a proxy's tunnel and TLS. */
export class Dialer {
  readonly #resolver: Resolver;
  readonly #contexts: SecureContexts;
  readonly #issuers: Issuers;
  readonly #sessions = new LRUCache<string, Buffer>({ max: 2000 });
  /** By route, the intermediates that its server omits, in PEM. */
  readonly #omitted = new LRUCache<string, string>({ max: 2000, ttl: ISSUER_TTL });

  constructor(resolver: Resolver, contexts: SecureContexts, issuers: Issuers) {
    this.#resolver = resolver;
    this.#contexts = contexts;
    this.#issuers = issuers;
  }

  /** Rejects with a FetchError. The signal closes whatever has been opened. */
  async dial(route: Route, signal: AbortSignal): Promise<net.Socket> {
    if (!route.target.isSecure) return this.#open(route, signal);
    let intermediates = this.#omitted.get(route.key) ?? '';
    let last: X509Certificate | undefined;
    const fetched: X509Certificate[] = [];
    for (;;) {
      try {
        const socket = await this.#secure(await this.#open(route, signal), route, signal, intermediates);
        if (fetched.length > 0) this.#omitted.set(route.key, intermediates);
        return socket;
      } catch (error) {
        if (failureOf(error).code !== 'tls_unknown_issuer' || fetched.length === MAX_INTERMEDIATES) throw error;
        last ??= await this.#lastOfChain(route, signal);
        const issuer = await this.#issuers.issuerOf(last, route);
        if (issuer === null) throw error;
        if ('reason' in issuer) throw missingIssuerError(shownName(route.target), issuer);
        fetched.push((last = issuer));
        intermediates = fetched.map((each) => `\n${each.toString()}`).join('');
      }
    }
  }

  /** Node drops a chain that it refuses, so this reads it from a connection that carries no request. */
  async #lastOfChain(route: Route, signal: AbortSignal): Promise<X509Certificate> {
    const options = { secureContext: this.#contexts.trusting(route.settings.ca ?? ''), rejectUnauthorized: false };
    const socket = await handshake(await this.#open(route, signal), route.target, options, signal);
    let last = socket.getPeerCertificate(true);
    socket.destroy();
    while (last.issuerCertificate && last.issuerCertificate !== last) last = last.issuerCertificate;
    return new X509Certificate(last.raw);
  }

  async #open(route: Route, signal: AbortSignal): Promise<net.Socket> {
    const { target, proxy } = route;
    if (proxy) return this.#dialProxy(route, proxy, signal);
    return connect(target, allowed(route, await this.#resolver.resolve(target.host)), signal);
  }

  async #dialProxy(route: Route, proxy: Proxy, signal: AbortSignal): Promise<net.Socket> {
    const { target, trusted, settings } = route;
    if (!trusted && !settings.allowPrivate) {
      // The proxy picks the address, so every one must pass.
      const addresses = await this.#resolver.resolveIfQuick(target.host);
      const refused = addresses.find((address) => !isAllowedAddress(target.host, address, settings));
      if (refused) throw privateAddressError(target.host, refused);
    }
    const socket = await this.reachProxy(route, proxy, signal);
    if (proxy.socks) await openSocksTunnel(socket, target, proxy);
    else if (target.isSecure) await openTunnel(socket, target, proxy);
    return socket;
  }

  /** A connection to the proxy itself, on which nothing has been asked yet. */
  async reachProxy(route: Route, proxy: Proxy, signal: AbortSignal): Promise<net.Socket> {
    try {
      const socket = await connect(proxy, await this.#resolver.resolve(proxy.host), signal);
      if (!proxy.isSecure) return socket;
      return await this.#secure(
        socket,
        { ...route, target: proxy, key: `proxy ${route.key}`, offersHttp2: false },
        signal,
      );
    } catch (error) {
      const { kind, code, message } = failureOf(error);
      if (code === 'too_many_open_files') throw error;
      throw new FetchError(kind, 'proxy_unreachable', `The proxy cannot be reached: ${message}`);
    }
  }

  #secure(
    socket: net.Socket,
    { key, target, settings, offersHttp2 }: Route,
    signal: AbortSignal,
    intermediates = '',
  ): Promise<net.Socket> {
    const isChecked = !settings.insecure.some((entry) => entry.replace(/\.$/, '') === shownName(target));
    const checks = isChecked
      ? { secureContext: this.#contexts.trusting((settings.ca ?? '') + intermediates), rejectUnauthorized: true }
      : { secureContext: this.#contexts.unchecked(), rejectUnauthorized: false, minDHSize: MIN_DH_BITS };
    const ALPNProtocols = offersHttp2 ? ['h2', 'http/1.1'] : ['http/1.1'];
    return handshake(
      socket,
      target,
      { ...checks, ALPNProtocols, session: this.#sessions.get(key) },
      signal,
      (secured) => {
        secured.on('session', (session: Buffer) => this.#sessions.set(key, session));
        secured.on('error', () => this.#sessions.delete(key));
      },
    );
  }
}

function shownName({ host }: Endpoint): string {
  return net.isIPv6(host) ? `[${host}]` : host.replace(/\.$/, '');
}

async function handshake(
  socket: net.Socket,
  endpoint: Endpoint,
  options: tls.ConnectionOptions,
  signal: AbortSignal,
  onStart?: (secured: tls.TLSSocket) => void,
): Promise<tls.TLSSocket> {
  const host = endpoint.host.replace(/\.$/, '');
  try {
    const servername = net.isIP(host) ? undefined : host;
    const secured = tls.connect({ ...options, socket, host, servername });
    secured.on('error', () => {});
    carriers.set(secured, socket);
    onStart?.(secured);
    await once(secured, 'secureConnect', { signal });
    return secured;
  } catch (error) {
    socket.destroy();
    throw tlsError(error, shownName(endpoint));
  }
}

function allowed({ target, trusted, settings }: Route, addresses: string[]): string[] {
  const kept = trusted ? addresses : addresses.filter((address) => isAllowedAddress(target.host, address, settings));
  if (kept.length === 0) throw privateAddressError(target.host, addresses[0] ?? target.host);
  return kept;
}

async function openTunnel(socket: net.Socket, { host, port }: Endpoint, proxy: Proxy): Promise<void> {
  const authority = `${net.isIPv6(host) ? `[${host}]` : host}:${port}`;
  const headers: http.OutgoingHttpHeaders = { Host: authority, Connection: 'keep-alive' };
  if (proxy.authorization) headers['Proxy-Authorization'] = proxy.authorization;
  const request = http.request({ method: 'CONNECT', path: authority, headers, createConnection: () => socket });
  const status = await new Promise<number | undefined>((resolve) => {
    request.on('connect', (response) => resolve(response.statusCode));
    request.on('error', () => resolve(undefined));
    request.end();
  });
  if (status !== undefined && status >= 200 && status < 300) return;
  socket.destroy();
  // Tinyproxy answers a wrong password with 401.
  if (status === 407 || status === 401) throw new FetchError(PROXY_AUTH.kind, PROXY_AUTH.code, PROXY_AUTH.message);
  const isRefusal = status !== undefined && status < 500 && status !== 408 && status !== 429;
  const answer = status === undefined ? 'gave no HTTP answer' : `answered ${status}`;
  throw new FetchError(
    isRefusal ? 'permanent' : 'unreachable',
    isRefusal ? 'proxy_refused' : 'proxy_tunnel_failed',
    `The proxy ${answer} when asked for a tunnel to ${authority}.`,
  );
}
