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
