import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import iconv from 'iconv-lite';
import { html } from '../pages/html.ts';
import { brochure } from './brochure.ts';
import { SAMPLE_SITES, type SampleSite } from './sites.ts';
import { club, ferries, proxiesTo, receiver, shop, tides } from './small-sites.ts';

/** The address of each server. */
export interface SampleWeb extends Record<'shop' | 'receiver' | 'club' | 'ferries' | 'tides', string> {
  /** The town guides, each in its own language and charset. */
  seeds: string[];
  proxies: string[];
  close(): void;
}

const MISHAPS = ['/missing', '/moved', '/private/accounts', '/brochure.pdf', 'https://elsewhere.example/'];
const WORSE_MISHAPS = ['/broken', '/loop'];

/** Only the sitemap names it. It is a copy of a page. */
const ORPHAN = '/old-guide';
const NOINDEX_PAGE = 7;
/** Its author forgot to change the title of the page before. */
const MISTITLED_PAGE = 8;

function pageOf({ lang, places, topics, joiner, text }: SampleSite, number: number): string {
  const children = [1, 2, 3]
    .map((child) => 3 * number + child)
    .filter((child) => child < places.length * topics.length);
  const mishaps = number === 2 ? MISHAPS : number === 5 && lang === 'en' ? WORSE_MISHAPS : [];
  const titleOf = (page: number): string =>
    `${places[page % places.length]}${joiner}${topics[Math.floor(page / places.length)]}`;
  const links = ['/', ...mishaps].map((href) => html`<a href="${href}">${href}</a> `);
  const title = titleOf(number);
  return html`<!doctype html>
    <html lang="${lang}">
      <head>
        <title>${number === MISTITLED_PAGE ? titleOf(number - 1) : title}</title>
        ${number === NOINDEX_PAGE && html`<meta name="robots" content="noindex" />`}
      </head>
      <body>
        <nav>${links}</nav>
        <main>
          <h1>${title}</h1>
          <p>${text}</p>
          <p><time class="opens">${8 + (number % 3)}:00</time> - 18:00, <b class="price">${3 + (number % 5)}</b> EUR</p>
          <ul>
            ${children.map((child) => html`<li><a href="/guide/${child}">${titleOf(child)}</a></li>`)}
          </ul>
        </main>
      </body>
    </html>`.text;
}

function sitemapOf(host: string | undefined): string {
  const urls = ['/', ORPHAN].map((path) => html`<url><loc>http://${host}${path}</loc></url>`.text);
  return `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">${urls.join('')}</urlset>`;
}

function answer(
  site: SampleSite,
  { url: path = '/', headers }: http.IncomingMessage,
  response: http.ServerResponse,
): void {
  const number = path === '/' ? 0 : path === ORPHAN ? 4 : Number(/^\/guide\/(\d+)$/.exec(path)?.[1]);
  if (number < site.places.length * site.topics.length) {
    response.setHeader('content-type', site.label ? `text/html; charset=${site.label}` : 'text/html');
    response.end(iconv.encode(pageOf(site, number), site.charset));
  } else if (path === '/robots.txt') response.end('User-agent: *\nDisallow: /private/\n');
  else if (path === '/sitemap.xml') response.setHeader('content-type', 'application/xml').end(sitemapOf(headers.host));
  else if (path === '/moved') response.writeHead(301, { location: '/guide/1' }).end();
  else if (path === '/loop') response.writeHead(302, { location: '/loop' }).end();
  else if (path === '/brochure.pdf') response.writeHead(200, { 'content-type': 'application/pdf' }).end(brochure());
  else response.writeHead(path === '/broken' ? 500 : 404).end();
}

/** Each site gets a loopback address of its own, or a port on 127.0.0.1 where the system has no others. */
export async function serveSampleWeb(): Promise<SampleWeb> {
  const servers: http.Server[] = [];
  async function listen(server: http.Server): Promise<string> {
    await once(server.listen(0, `127.0.0.${servers.push(server)}`), 'listening').catch(() =>
      once(server.listen(0, '127.0.0.1'), 'listening'),
    );
    const { address, port } = server.address() as AddressInfo;
    return `http://${address}:${port}/`;
  }
  const serve = (listener: http.RequestListener): Promise<string> => listen(http.createServer(listener));
  return {
    seeds: await Promise.all(SAMPLE_SITES.map((site) => serve((request, response) => answer(site, request, response)))),
    shop: await serve(shop()),
    receiver: await serve(receiver()),
    club: await serve(club),
    ferries: await serve(ferries),
    tides: await serve(tides),
    proxies: await Promise.all(proxiesTo(ferries).map(listen)),
    close: () => servers.forEach((server) => server.close().closeAllConnections()),
  };
}
