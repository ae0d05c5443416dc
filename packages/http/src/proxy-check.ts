import { once } from 'node:events';
import type { FetchFailure } from '@crawlfleet/rules';
import type { Dialer } from './dialer.ts';
import { failureOf } from './failures.ts';
import type { Route } from './fetch-types.ts';
import type { Proxy } from './proxy.ts';

const MAX_CHECK_MS = 5000;
// Neither names a site, so the proxy must answer by itself: with 400 for the missing Host (RFC 9112 §3.2), and with its
// choice of the methods "none" and "password" (RFC 1928 §3).
const HTTP_GREETING = 'OPTIONS * HTTP/1.1\r\nMax-Forwards: 0\r\n\r\n';
const SOCKS_GREETING = Buffer.from([5, 2, 0, 2]);

/** Null if the proxy takes a connection and answers on it, in its protocol. Never rejects. */
export async function checkProxy(
  dialer: Dialer,
  route: Route,
  proxy: Proxy,
  stop: AbortSignal,
): Promise<FetchFailure | null> {
  const limitMs = Math.min(route.settings.timeout, MAX_CHECK_MS);
  const ending = new AbortController();
  const end = (): void => ending.abort();
  const timer = setTimeout(end, limitMs);
  stop.addEventListener('abort', end);
  const dead = (message: string): FetchFailure => ({ kind: 'unreachable', code: 'proxy_unreachable', message });
  const greet = async (): Promise<FetchFailure | null> => {
    const socket = await dialer.reachProxy(route, proxy, ending.signal);
    const answer = await new Promise<Buffer | undefined>((resolve) => {
      socket.once('data', resolve).once('close', () => resolve(undefined));
      socket.write(proxy.socks ? SOCKS_GREETING : HTTP_GREETING);
    });
    socket.destroy();
    if (!answer) return dead('The proxy closes connections without an answer.');
    const isInProtocol = proxy.socks ? answer[0] === 5 : answer.toString('latin1', 0, 1) === 'H';
    return isInProtocol ? null : dead(`The proxy does not speak ${proxy.socks ? 'SOCKS5' : 'HTTP'}.`);
  };
  const silence = once(ending.signal, 'abort').then(() => dead(`The proxy gave no answer within ${limitMs / 1000} s.`));
  const failure = await Promise.race([silence, greet().catch(failureOf)]);
  clearTimeout(timer);
  stop.removeEventListener('abort', end);
  end();
  return stop.aborted ? null : failure;
}
