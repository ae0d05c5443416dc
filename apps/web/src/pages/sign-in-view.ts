import { html } from './html.ts';
import type { View } from './layout.ts';

const NOTICES = {
  wrongToken: html`<p class="notice bad" role="alert">That is not the token.</p>`,
  notDone: html`<p class="notice bad" role="alert">
    You are not signed in, so nothing was changed. Sign in and try again.
  </p>`,
  ended: html`<p class="notice" role="status">Your sign-in has ended.</p>`,
  signedOut: html`<p class="notice" role="status">You are signed out.</p>`,
};

export type SignInNotice = keyof typeof NOTICES;

export function signInView(next: string, notice?: SignInNotice): View {
  const body = html`<form class="card" method="post" action="/sign-in">
    <h1>Sign in</h1>
    ${notice && NOTICES[notice]}
    <p class="muted">Give the token that <code>crawlfleet serve</code> was started with.</p>
    <input type="hidden" name="next" value="${next}" />
    <div class="row">
      <label class="grows"
        >Token <input name="token" type="password" autocomplete="current-password" required autofocus
      /></label>
      <button class="primary">Sign in</button>
    </div>
  </form>`;
  return { title: 'Sign in', hasNoMenu: true, body };
}

export function downloadView(path: string): View {
  const body = html`<section class="card">
    <h1>You are signed in</h1>
    <p>If nothing happens, <a href="${path}">start the download</a>. Or open the <a href="/">dashboard</a>.</p>
  </section>`;
  return { title: 'Signed in', body };
}

export function signOutView(): View {
  const body = html`<form class="card" method="post" action="/sign-out">
    <h1>Sign out</h1>
    <p class="muted">This ends the sign-in of this browser. Crawls go on.</p>
    <div class="row"><button class="primary">Sign out</button></div>
  </form>`;
  return { title: 'Sign out', body };
}
