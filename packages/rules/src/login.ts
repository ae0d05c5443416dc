// What `--login` makes of a URL or a response.
import { hash } from 'node:crypto';
import type { LoginState, Settings } from '@crawlfleet/model';
import { hostOf } from '@crawlfleet/url';

/** Sites commonly lock an account at the third wrong password. */
export const MAX_LOGIN_ATTEMPTS = 2;

export const signsInAt = (host: string, { login }: Settings): boolean => login !== null && hostOf(login) === host;

/** What was stored, unless it is about other credentials. */
export function loginStateOf(stored: LoginState | undefined, { login, loginField }: Settings): LoginState {
  const digest = hash('sha256', JSON.stringify([login, loginField.toSorted()])).slice(0, 16);
  return stored?.digest === digest ? stored : { digest, attempts: 0, isSignedIn: false };
}

/** It may have more parameters, such as the page to go back to. */
export function isLoginPage(url: string, loginUrl: string): boolean {
  const [page, login] = [new URL(url), new URL(loginUrl)];
  const pathOf = ({ pathname }: URL): string => pathname.replace(/;.*/, '').replace(/\/$/, '');
  return (
    page.hostname === login.hostname &&
    pathOf(page) === pathOf(login) &&
    [...login.searchParams].every(([name, value]) => page.searchParams.has(name, value))
  );
}
