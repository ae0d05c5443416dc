import type { FastifyReply, FastifyRequest } from 'fastify';

const NAME = 'crawlfleet_session';
const SECRET = new RegExp(`(?:^|; )${NAME}=([\\da-f]{64})(?:;|$)`);

/** The secret of the sign-in that the browser holds, which may have ended. */
export function signInSecretOf({ headers }: FastifyRequest): string | undefined {
  return SECRET.exec(headers.cookie ?? '')?.[1];
}

export function setSignInCookie(reply: FastifyReply, secret: string, lifetimeMs: number): FastifyReply {
  // Behind a proxy the request is plain HTTP, but a form's Origin has the scheme that the browser sees.
  const secure = reply.request.headers.origin?.startsWith('https:') ? '; Secure' : '';
  return reply.header(
    'set-cookie',
    `${NAME}=${secret}; Max-Age=${lifetimeMs / 1000}; Path=/; HttpOnly; SameSite=Lax${secure}`,
  );
}
