import { CrawlfleetError } from '@crawlfleet/model';
import type { App, Context } from './context.ts';

// Bull Board styles its elements inline and sets a <base>. Scripts stay limited to our own files.
const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src 'self'; connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'self'";
const REMOTE_STYLES = /<link href="https:[^>]*>/g;

export async function addQueueBoard(app: App, { queues }: Context): Promise<void> {
  const adapters = await queues.boardAdapters();
  if (!adapters) {
    app.get('/queues', () => {
      throw new CrawlfleetError(
        'not_found',
        'Without --redis-url the queues are inside this process, and have no board.',
      );
    });
    return;
  }
  const [{ createBullBoard }, { FastifyAdapter }] = await Promise.all([
    import('@bull-board/api'),
    import('@bull-board/fastify'),
  ]);
  const serverAdapter = new FastifyAdapter().setBasePath('/queues');
  createBullBoard({
    queues: adapters,
    serverAdapter,
    options: { uiConfig: { boardTitle: 'crawlfleet', hideRedisDetails: true } },
  });
  await app.register(async (board) => {
    board.addHook('onSend', async (_request, reply, payload) => {
      reply.header('content-security-policy', POLICY);
      return typeof payload === 'string' ? payload.replace(REMOTE_STYLES, '') : payload;
    });
    await board.register(serverAdapter.registerPlugin(), { prefix: '/queues' });
  });
}
