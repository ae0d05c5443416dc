import type { App, Context } from './context.ts';

/** Node looks for progress only when the timer fires, so a client is dropped after once to twice this time. */
const SEND_TIMEOUT_MS = 30_000;

/** Drops a client that has stopped reading. One that has read everything may wait for more as long as it likes. */
export function dropStalledClients(app: App, { log, sendTimeoutMs = SEND_TIMEOUT_MS }: Context): void {
  app.addHook('onRequest', async (request, reply) => {
    const { socket } = request.raw;
    reply.raw.setTimeout(sendTimeoutMs, () => {
      if (socket.writableLength === 0) return;
      log.info({ route: request.routeOptions.url }, 'Dropped a client that had stopped reading.');
      // A plain close would leave the unsent bytes with the kernel.
      socket.resetAndDestroy();
    });
  });
}
