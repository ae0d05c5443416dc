import { CrawlfleetError, messageOf, UnavailableError } from '@crawlfleet/model';
import type { App, Context } from './context.ts';
import { sendFailure } from './failures.ts';
import { html } from './pages/html.ts';

// Bull Board styles its elements inline and sets a <base>. Scripts stay limited to our own files.
const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src 'self'; connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'self'";
const REMOTE_STYLES = /<link href="https:[^>]*>/g;

// Bull Board's own place for links is a closed menu, which needs JavaScript.
const WAY_BACK = html`<style>
    #way-back {
      position: fixed;
      bottom: 36px; /* Above the board's version. */
      left: 12px;
      z-index: 100;
      padding: 10px 14px;
      border-radius: 7px;
      background: #0f766e;
      color: #fff;
    }
  </style>
  <a id="way-back" href="/">← Dashboard</a>
  <noscript>
    <style>
      #root {
        display: none;
      }
    </style>
    <p style="margin: 16px">This board needs JavaScript. The dashboard shows the depth of each queue without it.</p>
  </noscript>`;

const ADVICE = 'Crawls wait until Redis is back, and lose nothing.';

export async function addQueueBoard(app: App, context: Context): Promise<void> {
  const { queues, log } = context;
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
    options: { uiConfig: { boardTitle: 'crawlfleet', hideRedisDetails: true, hideDocsLink: true } },
  });
  // An open board shows this answer in a toast. Its own handler would pass on the words of ioredis.
  serverAdapter.setErrorHandler((error) => {
    log.debug({ err: messageOf(error) }, 'Bull Board could not answer.');
    const message = `The queues cannot be read, so these figures are stale. Check that Redis is running. ${ADVICE}`;
    return { status: 500, body: { error: { key: 'ERRORS.INTERNAL_SERVER_ERROR' }, message } };
  });
  await app.register(async (board) => {
    board.addHook('preHandler', async ({ headers }, reply) => {
      if (!headers.accept?.includes('text/html')) return;
      const failure = await queues.depth('fetch').then(() => null, messageOf);
      if (failure)
        return sendFailure(reply, context, new UnavailableError('redis_unavailable', `${failure} ${ADVICE}`));
    });
    board.addHook('onSend', async (_request, reply, payload) => {
      reply.header('content-security-policy', POLICY);
      const isBoard = reply.statusCode === 200 && String(reply.getHeader('content-type')).startsWith('text/html');
      if (!isBoard || typeof payload !== 'string') return payload;
      return payload.replace(REMOTE_STYLES, '').replace(/<body[^>]*>/, (tag) => tag + WAY_BACK.text);
    });
    await board.register(serverAdapter.registerPlugin(), { prefix: '/queues' });
  });
}
