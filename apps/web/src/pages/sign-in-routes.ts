import { endSignIn, SIGN_IN_LIFETIME_MS, startSignIn } from '@crawlfleet/client';
import type { FastifyRequest } from 'fastify';
import * as z from 'zod';
import { isAuthorized, isToken } from '../access.ts';
import type { App, Context } from '../context.ts';
import { setSignInCookie, signInSecretOf } from '../sign-in-cookie.ts';
import { sendPage } from './layout.ts';
import { downloadView, signInView, signOutView } from './sign-in-view.ts';

/** Where to go after signing in: a path on this server, and not one that would sign in or out again. */
const next = z
  .string()
  .max(20_000)
  .regex(/^\/(?![/\\]|sign-)[!-~]*$/)
  .catch('/');

const isDownload = (path: string): boolean => path.startsWith('/api/');

export function addSignIn(app: App, context: Context): void {
  const { token } = context;

  async function endCurrent(request: FastifyRequest): Promise<void> {
    const secret = signInSecretOf(request);
    if (token !== undefined && secret !== undefined) await endSignIn(context, token, secret);
  }

  const opening = z.object({ next, 'signed-out': z.unknown().optional() });
  app.get('/sign-in', { schema: { querystring: opening } }, async (request, reply) => {
    const { next: path, 'signed-out': signedOut } = request.query;
    if (!(await isAuthorized(request, context)))
      return sendPage(reply, context, signInView(path, signedOut === undefined ? undefined : 'signedOut'));
    if (!isDownload(path)) return reply.redirect(path, 303);
    return sendPage(reply.header('refresh', `0; url=${path}`), context, downloadView(path));
  });

  const form = z.object({ token: z.string(), next });
  app.post('/sign-in', { bodyLimit: 100_000, schema: { body: form } }, async (request, reply) => {
    const { token: given, next: path } = request.body;
    if (token === undefined) return reply.redirect(path, 303);
    if (!isToken(given, token)) return sendPage(reply.code(401), context, signInView(path, 'wrongToken'));
    await endCurrent(request);
    setSignInCookie(reply, await startSignIn(context, token), SIGN_IN_LIFETIME_MS);
    // A redirect straight to a download would leave the form on the screen.
    return reply.redirect(isDownload(path) ? `/sign-in?next=${encodeURIComponent(path)}` : path, 303);
  });

  // Only a POST signs out, since browsers fetch links ahead of time.
  app.get('/sign-out', (request, reply) =>
    token !== undefined && signInSecretOf(request)
      ? sendPage(reply, context, signOutView())
      : reply.redirect('/sign-in', 303),
  );

  app.post('/sign-out', { bodyLimit: 1000 }, async (request, reply) => {
    await endCurrent(request);
    return setSignInCookie(reply, '', 0).redirect('/sign-in?signed-out', 303);
  });
}
