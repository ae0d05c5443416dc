// A small site for each thing that a plain crawl does not show.
import { createServer, type RequestListener, type Server, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { html, type Content } from '../pages/html.ts';

function sendPage(response: ServerResponse, title: string, content: Content, head?: Content): void {
  const page = html`<!doctype html>
    <html lang="en">
      <head>
        <title>${title}</title>
        ${head}
      </head>
      <body>
        <main>
          <h1>${title}</h1>
          ${content}
        </main>
      </body>
    </html>`;
  response.setHeader('content-type', 'text/html; charset=utf-8').end(page.text);
}

const pathOf = (name: string): string => `/${name.toLowerCase().replaceAll(' ', '-')}`;

/** A home page that lists these names, and a page for each. */
function sendFromList(
  response: ServerResponse,
  path: string | undefined,
  title: string,
  names: string[],
  about: (name: string) => Content,
): void {
  const name = names.find((each) => pathOf(each) === path);
  const items = names.map((each) => html`<li><a href="${pathOf(each)}">${each}</a></li>`);
  if (path === '/')
    sendPage(
      response,
      title,
      html`<ul>
        ${items}
      </ul>`,
    );
  else if (name) sendPage(response, name, about(name));
  else response.writeHead(404).end();
}

const GOODS: Record<string, string> = {
  Rope: 'Three strands of hemp, tarred against the weather and sold by the metre.',
  Oars: 'A pair in ash, with leather collars, for boats of up to five metres.',
  Lantern: 'Brass and glass. It burns for a night on one filling.',
  Compass: 'It floats in oil, so it stays level in a swell.',
  Anchor: 'Seven kilograms of galvanised steel, which folds flat.',
};

/** By a page's second visit the lantern has gone and the anchor has come. Two prices change at every visit. */
export function shop(): RequestListener {
  const visits = new Map<string | undefined, number>(['', ...Object.keys(GOODS)].map((name) => [pathOf(name), 0]));
  return ({ url: path }, response) => {
    const earlier = visits.get(path) ?? 0;
    if (visits.has(path)) visits.set(path, earlier + 1);
    const absent = earlier > 0 ? 'Lantern' : path === '/' && 'Anchor';
    const names = Object.keys(GOODS).filter((name) => name !== absent);
    sendFromList(response, path, 'Ship supplies', names, (name) => {
      const price = 3 * name.length + (name === 'Rope' || name === 'Oars' ? 2 * earlier : 0);
      return html`<p>${GOODS[name]}</p>
        <p>It costs <span class="price">${price}</span> EUR, with delivery to any berth in the harbour.</p>`;
    });
  };
}

/** It fails once and recovers. At its third request it asks for an hour's rest, which leaves something to redeliver. */
export function receiver(): RequestListener {
  let requests = 0;
  return (request, response) => {
    request.resume();
    requests += 1;
    if (requests === 3) response.writeHead(503, { 'retry-after': '3600' }).end();
    else response.writeHead(requests === 1 ? 500 : 204).end();
  };
}

export const MEMBER = { user: 'member', password: 'low-tide' };
const SESSION = 'session=signed-in';

const SIGN_IN_FORM = html`<form method="post" action="/sign-in">
  <input name="user" /><input name="password" type="password" /><button>Sign in</button>
</form>`;

export const club: RequestListener = (request, response) => {
  const { url: path, method, headers } = request;
  function signIn(body: string): void {
    const fields = new URLSearchParams(body);
    if (Object.entries(MEMBER).every(([name, value]) => fields.get(name) === value))
      response.writeHead(303, { location: '/', 'set-cookie': SESSION }).end();
    else sendPage(response, 'Sign in', SIGN_IN_FORM);
  }
  if (path === '/robots.txt') response.writeHead(404).end();
  else if (path === '/sign-in' && method === 'POST') text(request).then(signIn, () => response.destroy());
  else if (path === '/sign-in') sendPage(response, 'Sign in', SIGN_IN_FORM);
  else if (!headers.cookie?.includes(SESSION)) response.writeHead(302, { location: '/sign-in' }).end();
  else {
    const about = (name: string): Content => html`<p>${name} of the sailing club, for members only.</p>`;
    sendFromList(response, path, 'Sailing club', ['Berths', 'Race results', 'Minutes'], about);
  }
};

export const ferries: RequestListener = ({ url: path }, response) => {
  const about = (name: string): Content => html`<p>The ferry to ${name} leaves at ${name.length}:15.</p>`;
  sendFromList(response, path, 'Ferries', ['North island', 'Seal rock', 'Outer light'], about);
};

const TIDES_STYLE = html`<style>
  body {
    max-width: 40rem;
    margin: 3rem auto;
    font: 1.4rem/2 sans-serif;
    color: #134e4a;
    background: #f0fdfa;
  }
  meter {
    width: 16rem;
  }
</style>`;

const TIDES = html`<ol></ol>
  <button id="more">More days</button>
  <script>
    const [list, more] = document.querySelectorAll('ol, #more');
    more.onclick = () => {
      for (let added = 0; added < 3; added++) {
        const metres = (2 + Math.sin(list.children.length + location.pathname.length)).toFixed(1);
        list.insertAdjacentHTML(
          'beforeend',
          '<li>High water ' + metres + ' m <meter max="3" value="' + metres + '"></meter>',
        );
      }
      more.hidden = list.children.length >= 9;
    };
    more.click();
  </script>`;

/** Only a script draws its figures, and a button brings more of them. */
export const tides: RequestListener = ({ url: path }, response) => {
  if (path === '/')
    sendPage(response, 'Tides in the harbour', [TIDES, html`<p><a href="/bay">In the bay</a></p>`], TIDES_STYLE);
  else if (path === '/bay') sendPage(response, 'Tides in the bay', TIDES, TIDES_STYLE);
  else response.writeHead(404).end();
};

/** Stand-ins for a pool of two proxies, which reach this one site only. The first to be asked breaks for good. */
export function proxiesTo(site: RequestListener): Server[] {
  let broken: Server | undefined;
  return [createServer(), createServer()].map((proxy) =>
    proxy
      .on('connection', (socket) => {
        if ((broken ??= proxy) === proxy) socket.destroy();
      })
      .on('request', (request, response) => {
        request.url = URL.parse(request.url ?? '')?.pathname;
        site(request, response);
      }),
  );
}
