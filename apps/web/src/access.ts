import { createHash, timingSafeEqual } from 'node:crypto';
import { isSignInValid } from '@crawlfleet/client';
import { CrawlfleetError } from '@crawlfleet/model';
import type { FastifyRequest } from 'fastify';
import type { App, Context } from './context.ts';
import { sendFailure } from './failures.ts';
import { signInSecretOf } from './sign-in-cookie.ts';

const OPEN_ROUTES = new Set(['/healthz', '/sign-in', '/sign-out', '/assets/:file']);

const SAFETY_HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
  'x-content-type-options': 'nosniff',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'cache-control': 'no-store',
};

export function isLoopback(host: string): boolean {
  return /^(?:localhost|127(?:\.\d{1,3}){3}|::1|\[::1\])$/i.test(host);
}

/** Space around a token comes with pasting it, or with reading it from a file. */
const digestOf = (token: string): Buffer => createHash('sha256').update(token.trim()).digest();

export function isToken(given: string, token: string): boolean {
  return given !== '' && timingSafeEqual(digestOf(given), digestOf(token));
}

/** Whether there is no token, or the request has it, or a sign-in that has not ended. */
export async function isAuthorized(request: FastifyRequest, context: Context): Promise<boolean> {
  const { token } = context;
  if (token === undefined) return true;
  const bearer = /^Bearer +(.+)$/i.exec(request.headers.authorization ?? '')?.[1];
  if (bearer !== undefined) return isToken(bearer, token);
  const secret = signInSecretOf(request);
  return secret !== undefined && isSignInValid(context, token, secret);
}

function isFromAnotherSite({ headers, method }: FastifyRequest, { token }: Context): boolean {
  const site = String(headers['sec-fetch-site']);
  // No page can set this header, and unlike Origin it stays right behind a proxy that changes Host.
  if (token !== undefined && site === 'same-origin') return false;
  if (headers.origin !== undefined && URL.parse(headers.origin)?.host !== headers.host?.toLowerCase()) return true;
  const isFollowedLink = method === 'GET' && headers['sec-fetch-dest'] === 'document';
  return ['cross-site', 'same-site'].includes(site) && !isFollowedLink;
}

async function checkAccess(request: FastifyRequest, context: Context): Promise<void> {
  // Without a token, a site could point its own name at this machine and read the answers.
  if (context.token === undefined && !isLoopback(request.hostname)) {
    throw new CrawlfleetError(
      'wrong_host',
      'Without --token, this server answers only to localhost and loopback addresses.',
    );
  }
  if (isFromAnotherSite(request, context))
    throw new CrawlfleetError('wrong_origin', 'Requests from other sites are refused.');
  if (OPEN_ROUTES.has(request.routeOptions.url ?? '') || (await isAuthorized(request, context))) return;
  throw new CrawlfleetError('unauthorized', 'Give the token of `serve --token`, as `Authorization: Bearer TOKEN`.');
}

/** Covers every route. It answers by itself, since Bull Board has an error handler of its own. */
export function guardAccess(app: App, context: Context): void {
  app.addHook('onRequest', (request, reply, next) => {
    reply.headers(SAFETY_HEADERS);
    checkAccess(request, context).then(
      () => next(),
      (error: unknown) => void sendFailure(reply, context, error),
    );
  });
}
