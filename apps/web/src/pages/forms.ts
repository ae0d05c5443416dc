import * as z from 'zod';
import { isToken, sessionCookie } from '../access.ts';
import type { App, Context } from '../context.ts';
import { CRAWL_ACTIONS } from './crawl/actions.ts';
import { addActions } from './crawl/add-action.ts';
import { addDeleteRoute } from './crawl/delete-route.ts';
import { HOST_ACTIONS } from './crawl/host-actions.ts';
import { sendPage } from './layout.ts';
import { signInView } from './plain-views.ts';
import { addSettingsRoutes } from './settings/routes.ts';
import { addStartRoute } from './start-route.ts';

/** Each form posts, and is answered with a redirect. */
export function addForms(app: App, context: Context): void {
  const { token } = context;

  const signIn = z.object({ token: z.string().max(10_000), next: z.string().max(20_000).default('/') });
  app.post('/sign-in', { bodyLimit: 100_000, schema: { body: signIn } }, ({ body, headers }, reply) => {
    const next = /^\/(?![/\\])[!-~]*$/.test(body.next) ? body.next : '/';
    if (token === undefined) return reply.redirect(next, 303);
    if (!isToken(body.token, token)) return sendPage(reply.code(401), context, signInView(next, true));
    return reply
      .header('set-cookie', sessionCookie(token, headers.origin?.startsWith('https:') ?? false))
      .redirect(next, 303);
  });

  addStartRoute(app, context);
  addSettingsRoutes(app, context);
  addActions(app, context, { ...CRAWL_ACTIONS, ...HOST_ACTIONS });
  addDeleteRoute(app, context);
}
