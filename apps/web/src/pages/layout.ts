import type { FastifyReply } from 'fastify';
import type { Context } from '../context.ts';
import { signInSecretOf } from '../sign-in-cookie.ts';
import { html, type Content } from './html.ts';
import { takeNotice } from './notices.ts';

export interface View {
  title: string;
  /** The entry of the menu that it belongs to. */
  section?: '/' | '/search' | '/scrape' | '/bans';
  /** For someone who is not signed in. */
  hasNoMenu?: boolean;
  body: Content;
}

function menu({ request }: FastifyReply, { queues, scraper, token }: Context, { section }: View): Content {
  const entries = [
    ['/', 'Dashboard'],
    ['/search', 'Search'],
    ...(scraper ? [['/scrape', 'Scrape']] : []),
    ['/bans', 'Bans'],
    ...(queues.shared ? [['/queues', 'Queues']] : []),
  ];
  const links = entries.map(
    ([href, label]) => html`<a href="${href}" ${href === section && html`aria-current="page"`}>${label}</a>`,
  );
  const isSignedIn = token !== undefined && signInSecretOf(request) !== undefined;
  return [links, isSignedIn && html`<form method="post" action="/sign-out"><button>Sign out</button></form>`];
}

export function sendPage(reply: FastifyReply, context: Context, view: View): FastifyReply {
  const { title, body } = view;
  const links = !view.hasNoMenu && menu(reply, context, view);
  const page = html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${title} · crawlfleet</title>
        <link rel="icon" href="/assets/icon.svg" />
        <link rel="stylesheet" href="/assets/app.css" />
        <script type="module" src="/assets/app.js"></script>
      </head>
      <body>
        <a class="skip" href="#main">Skip to the content</a>
        <header>
          <nav>
            <a class="brand" href="/"><img src="/assets/icon.svg" alt="" width="24" height="24" />crawlfleet</a>${links}
          </nav>
        </header>
        <main id="main">
          <p id="offline" class="notice bad" role="status" hidden>
            These figures are stale. Check that <code>crawlfleet serve</code> and its database are running; this page
            keeps trying.
          </p>
          ${takeNotice(reply)} ${body}
        </main>
      </body>
    </html>`;
  return reply.type('text/html; charset=utf-8').send(page.text);
}
