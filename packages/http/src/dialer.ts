import { constants } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import tls from 'node:tls';
import type { Settings } from '@crawlfleet/model';
import { isAllowedAddress } from '@crawlfleet/url';
import { LRUCache } from 'lru-cache';
import { connectError, failureOf, FetchError, privateAddressError, PROXY_AUTH, tlsError } from './failures.ts';
import type { Endpoint, Proxy } from './proxy.ts';
import type { Resolver } from './resolver.ts';

/** How to reach a server. Requests share a connection only if their routes have the same key. */
export interface Route {
  key: string;
  target: Endpoint;
  proxy: Proxy | null;
  trusted: boolean;
  settings: Settings;
}

// Node's 250 ms gives up on a distant server that is about to answer. The last address has no limit of its own.
const ADDRESS_TIMEOUT = 3000;

/** Opens connections: DNS, the address guard, TCP, a proxy's tunnel and TLS. */
export class Dialer {
  readonly #resolver: Resolver;
  readonly #contexts = new LRUCache<string, tls.SecureContext>({ max: 16, memoMethod: secureContextOf });
  readonly #sessions = new LRUCache<string, Buffer>({ max: 2000 });

  constructor(resolver: Resolver) {
    this.#resolver = resolver;
  }

  /** Rejects with a FetchError. The signal closes whatever has been opened. */
  async dial(route: Route, signal: AbortSignal): Promise<net.Socket> {
    const { target, proxy } = route;
    const socket = proxy
      ? await this.#dialProxy(route, proxy, signal)
      : await connect(target, allowed(route, await this.#resolver.resolve(target.host)), signal);
    return target.isSecure ? this.#secure(socket, target, route, signal) : socket;
  }

  async #dialProxy(route: Route, proxy: Proxy, signal: AbortSignal): Promise<net.Socket> {
    const { target, trusted, settings } = route;
    if (!trusted && !settings.allowPrivate) {
      // The proxy picks the address, so every one must pass.
      const addresses = await this.#resolver.resolveIfQuick(target.host);
      const refused = addresses.find((address) => !isAllowedAddress(address, settings));
      if (refused) throw privateAddressError(target.host, refused);
    }
    let socket: net.Socket;
    try {
      socket = await connect(proxy, await this.#resolver.resolve(proxy.host), signal);
      if (proxy.isSecure) socket = await this.#secure(socket, proxy, { ...route, key: `proxy ${route.key}` }, signal);
    } catch (error) {
      const { kind, message } = failureOf(error);
      throw new FetchError(kind, 'proxy_unreachable', `The proxy cannot be reached: ${message}`);
    }
    if (target.isSecure) await openTunnel(socket, target, proxy);
    return socket;
  }

  async #secure(
    socket: net.Socket,
    { host }: Endpoint,
    { key, settings }: Route,
    signal: AbortSignal,
  ): Promise<net.Socket> {
    const name = host.replace(/\.$/, '');
    const shown = net.isIPv6(name) ? `[${name}]` : name;
    try {
      const secured = tls.connect({
        socket,
        host: name,
        servername: net.isIP(name) ? undefined : name,
        ALPNProtocols: ['http/1.1'],
        secureContext: this.#contexts.memo(settings.ca ?? ''),
        rejectUnauthorized: !settings.insecure.some((entry) => entry.replace(/\.$/, '') === shown),
        session: this.#sessions.get(key),
      });
      secured.on('session', (session: Buffer) => this.#sessions.set(key, session));
      secured.on('error', () => this.#sessions.delete(key));
      await once(secured, 'secureConnect', { signal });
      return secured;
    } catch (error) {
      socket.destroy();
      throw tlsError(error, shown);
    }
  }
}

function allowed({ target, trusted, settings }: Route, addresses: string[]): string[] {
  const kept = trusted ? addresses : addresses.filter((address) => isAllowedAddress(address, settings));
  if (kept.length === 0) throw privateAddressError(target.host, addresses[0] ?? target.host);
  return kept;
}

/** Connects to these addresses and no others, so a name cannot be rebound between the check and the connection. */
async function connect({ host, port }: Endpoint, addresses: string[], signal: AbortSignal): Promise<net.Socket> {
  signal.throwIfAborted();
  const found = addresses.map((address) => ({ address, family: net.isIP(address) }));
  try {
    const socket = net.connect({
      host: addresses.length === 1 ? addresses[0] : host,
      port,
      noDelay: true,
      autoSelectFamily: true,
      autoSelectFamilyAttemptTimeout: ADDRESS_TIMEOUT,
      lookup: (_host, _options, callback) => process.nextTick(callback, null, found),
    });
    // Each step has its own error listener. This one keeps an error between two steps from crashing the process.
    socket.on('error', () => {});
    signal.addEventListener('abort', () => socket.destroy());
    await once(socket, 'connect', { signal });
    return socket;
  } catch (error) {
    throw connectError(error, host, port);
  }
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
  if (status === 407) throw new FetchError(PROXY_AUTH.kind, PROXY_AUTH.code, PROXY_AUTH.message);
  const isRefusal = status !== undefined && status < 500 && status !== 408 && status !== 429;
  const answer = status === undefined ? 'gave no HTTP answer' : `answered ${status}`;
  throw new FetchError(
    isRefusal ? 'permanent' : 'unreachable',
    isRefusal ? 'proxy_refused' : 'proxy_tunnel_failed',
    `The proxy ${answer} when asked for a tunnel to ${authority}.`,
  );
}

function secureContextOf(ca: string): tls.SecureContext {
  return tls.createSecureContext({
    ca: ca ? [...tls.rootCertificates, ca] : undefined,
    // Browsers still talk to servers that predate RFC 5746.
    secureOptions: constants.SSL_OP_LEGACY_SERVER_CONNECT,
  });
}
