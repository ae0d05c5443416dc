import net from 'node:net';
import { codeOf } from '@crawlfleet/model';
import { connectError } from './failures.ts';
import type { Endpoint } from './proxy.ts';

// RFC 8305's 250 ms would open a second connection to every distant server.
const ATTEMPT_DELAY = 1000;
/** These may only mean that this machine lacks an address family. */
const NO_ROUTE = new Set(['ENETUNREACH', 'EADDRNOTAVAIL', 'EAFNOSUPPORT']);

/**
 * Connects to these addresses and no others, so a name cannot be rebound between the check and the connection.
 * Attempts overlap, as in RFC 8305 §5. Node's `autoSelectFamily` ends each before the next, which loses a slow server
 * whose other address cannot be reached from here.
 */
export function connect({ host, port }: Endpoint, addresses: string[], signal: AbortSignal): Promise<net.Socket> {
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const waiting = alternateFamilies(addresses);
    const sockets = new Set<net.Socket>();
    const errors: unknown[] = [];
    let timer: NodeJS.Timeout | undefined;
    const closeAllBut = (kept?: net.Socket): void => {
      clearTimeout(timer);
      for (const socket of sockets) if (socket !== kept) socket.destroy();
    };
    const tryNext = (): void => {
      clearTimeout(timer);
      const address = waiting.shift();
      if (address === undefined) {
        const cause = errors.find((error) => !NO_ROUTE.has(codeOf(error) ?? '')) ?? errors[0];
        if (sockets.size === 0) reject(connectError(cause, host, port));
        return;
      }
      const socket = net.connect({ host: address, port, noDelay: true });
      const onFailure = (error: Error): void => {
        errors.push(error);
        sockets.delete(socket);
        if (!signal.aborted) tryNext();
      };
      sockets.add(socket);
      // Each step has its own error listener. This one keeps an error between two steps from crashing the process.
      socket.on('error', () => {});
      socket.once('error', onFailure).once('connect', () => {
        closeAllBut(socket);
        resolve(socket.off('error', onFailure));
      });
      if (waiting.length > 0) timer = setTimeout(tryNext, ATTEMPT_DELAY);
    };
    signal.addEventListener('abort', () => {
      closeAllBut();
      reject(connectError(signal.reason, host, port));
    });
    tryNext();
  });
}

function alternateFamilies(addresses: string[]): string[] {
  const family = net.isIP(addresses[0] ?? '');
  const others = addresses.filter((address) => net.isIP(address) !== family);
  const preferred = addresses.filter((address) => net.isIP(address) === family);
  return [...preferred.flatMap((address) => [address, ...others.splice(0, 1)]), ...others];
}
