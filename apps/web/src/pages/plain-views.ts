import { html } from './html.ts';
import type { View } from './layout.ts';
import { withInlineCode } from './parts.ts';

export function errorView(status: number, message: string): View {
  const title = status === 404 ? 'Not found' : status < 500 ? 'That did not work' : 'The server has a problem';
  const advice = status < 500 ? 'Go back and change it' : 'Try again in a moment';
  const body = html`<section class="card">
    <h1>${title}</h1>
    <p role="alert">${withInlineCode(message)}</p>
    <p class="muted">${advice}, or open the <a href="/">dashboard</a>.</p>
  </section>`;
  return { title, body };
}

export function signInView(next: string, wasWrong = false): View {
  const body = html`<form class="card" method="post" action="/sign-in">
    <h1>Sign in</h1>
    ${wasWrong && html`<p class="notice bad" role="alert">That is not the token.</p>`}
    <p class="muted">Give the token that <code>crawlfleet serve</code> was started with.</p>
    <input type="hidden" name="next" value="${next}" />
    <div class="row">
      <label class="grows"
        >Token <input name="token" type="password" autocomplete="current-password" required autofocus
      /></label>
      <button class="primary">Sign in</button>
    </div>
  </form>`;
  return { title: 'Sign in', body };
}
