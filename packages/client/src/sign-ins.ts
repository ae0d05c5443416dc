// A browser's sign-in is a random secret, which only the browser keeps.
import { createHmac, randomBytes } from 'node:crypto';
import { deleteSignIn, hasSignIn, insertSignIn } from '@crawlfleet/database';
import type { Context } from './context.ts';

export const SIGN_IN_LIFETIME_MS = 7 * 24 * 3_600_000;

/** Keyed by the token, so that a server with another token knows none of this one's sign-ins. */
const hashOf = (token: string, secret: string): string => createHmac('sha256', token).update(secret).digest('hex');

/** Gives the secret. The caller has checked the token. */
export async function startSignIn({ database }: Context, token: string): Promise<string> {
  const secret = randomBytes(32).toString('hex');
  await insertSignIn(database, hashOf(token, secret), SIGN_IN_LIFETIME_MS);
  return secret;
}

export function isSignInValid({ database }: Context, token: string, secret: string): Promise<boolean> {
  return hasSignIn(database, hashOf(token, secret));
}

export function endSignIn({ database }: Context, token: string, secret: string): Promise<void> {
  return deleteSignIn(database, hashOf(token, secret));
}
