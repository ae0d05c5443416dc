import type net from 'node:net';
import { messageOf } from '@crawlfleet/model';
import { FetchError } from './failures.ts';
import type { Endpoint, Proxy } from './proxy.ts';

/** RFC 1928. The proxy is given the name, as an HTTP proxy is: this machine may have no DNS. */
export async function openSocksTunnel(socket: net.Socket, { host, port }: Endpoint, proxy: Proxy): Promise<void> {
  // In the bundle, a CommonJS module that is loaded lazily has only a default export.
  const { SocksClient } = (await import('socks')).default;
  try {
    await SocksClient.createConnection({
      command: 'connect',
      existing_socket: socket,
      proxy: { type: 5, host: proxy.host, port: proxy.port, ...proxy.socks },
      destination: { host, port },
    });
  } catch (error) {
    socket.destroy();
    const reason = messageOf(error);
    if (/authentication/i.test(reason)) {
      const remedy = 'give them as socks5://USER:PASSWORD@HOST:PORT';
      throw new FetchError('permanent', 'proxy_auth', `The proxy wants a valid user name and password; ${remedy}.`);
    }
    const message = `The proxy gave no tunnel to ${host} on port ${port} (${reason}).`;
    throw reason.includes('NotAllowed')
      ? new FetchError('permanent', 'proxy_refused', message)
      : new FetchError('unreachable', 'proxy_tunnel_failed', message);
  }
}
