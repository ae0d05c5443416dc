import { createHmac, timingSafeEqual } from 'node:crypto';
import { CrawlfleetError } from '@crawlfleet/model';
import type { FastifyRequest } from 'fastify';
import type { App, Context } from './context.ts';
import { sendFailure } from './failures.ts';

const COOKIE = 'crawlfleet_session';
const OPEN_ROUTES = new Set(['/healthz', '/sign-in', '/assets/:file']);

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

/** The cookie holds this in place of the token, since a browser sends it to every port of the host. */
const proofOf = (token: string): Buffer => createHmac('sha256', token).update('crawlfleet session').digest();

export function isToken(given: string, token: string): boolean {
  return timingSafeEqual(proofOf(given), proofOf(token));
}

export function sessionCookie(token: string, isSecure: boolean): string {
  return `${COOKIE}=${proofOf(token).toString('hex')}; Path=/; HttpOnly; SameSite=Lax${isSecure ? '; Secure' : ''}`;
}

function isSignedIn({ headers }: FastifyRequest, token: string): boolean {
  const bearer = /^Bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1];
  if (bearer !== undefined) return isToken(bearer, token);
  const proof = new RegExp(`(?:^|; )${COOKIE}=([\\da-f]{64})(?:;|$)`).exec(headers.cookie ?? '')?.[1];
  return proof !== undefined && timingSafeEqual(Buffer.from(proof, 'hex'), proofOf(token));
}

function refusalOf(request: FastifyRequest, { token }: Context): CrawlfleetError | null {
  const { headers, method, hostname } = request;
  // Without a token, a site could point its own name at this machine and read the answers.
  if (token === undefined && !isLoopback(hostname)) {
    return new CrawlfleetError(
      'wrong_host',
      'Without --token, this server answers only to localhost and loopback addresses.',
    );
  }
  const isForeign = headers.origin !== undefined && URL.parse(headers.origin)?.host !== headers.host?.toLowerCase();
  const isFromElsewhere = ['cross-site', 'same-site'].includes(String(headers['sec-fetch-site']));
  const isFollowedLink = method === 'GET' && headers['sec-fetch-dest'] === 'document';
  if (isForeign || (isFromElsewhere && !isFollowedLink)) {
    return new CrawlfleetError('wrong_origin', 'Requests from other sites are refused.');
  }
  if (token === undefined || OPEN_ROUTES.has(request.routeOptions.url ?? '') || isSignedIn(request, token)) return null;
  return new CrawlfleetError('unauthorized', 'Give the token of `serve --token`, as `Authorization: Bearer TOKEN`.');
}

/** Covers every route. It answers by itself, since Bull Board has an error handler of its own. */
export function guardAccess(app: App, context: Context): void {
  app.addHook('onRequest', (request, reply, next) => {
    reply.headers(SAFETY_HEADERS);
    const refusal = refusalOf(request, context);
    if (refusal) sendFailure(reply, context, refusal);
    else next();
  });
}
