import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import iconv from 'iconv-lite';
import { html } from '../pages/html.ts';
import { SAMPLE_SITES, type SampleSite } from './sites.ts';

export interface SampleWeb {
  seeds: string[];
  close(): void;
}

const MISHAPS = ['/missing', '/moved', '/private/accounts', '/brochure.pdf', 'https://elsewhere.example/'];
const WORSE_MISHAPS = ['/broken', '/loop'];

function pageOf({ lang, places, topics, joiner, text }: SampleSite, number: number): string {
  const children = [1, 2, 3]
    .map((child) => 3 * number + child)
    .filter((child) => child < places.length * topics.length);
  const mishaps = number === 2 ? MISHAPS : number === 5 && lang === 'en' ? WORSE_MISHAPS : [];
  const links = ['/', ...children.map((child) => `/guide/${child}`), ...mishaps].map(
    (href) => html`<a href="${href}">${href}</a> `,
  );
  const title = `${places[number % places.length]}${joiner}${topics[Math.floor(number / places.length)]}`;
  return html`<!doctype html>
    <html lang="${lang}">
      <head>
        <title>${title}</title>
      </head>
      <body>
        <nav>${links}</nav>
        <h1>${title}</h1>
        <p>${text}</p>
      </body>
    </html>`.text;
}

function answer(site: SampleSite, path: string, response: http.ServerResponse): void {
  const number = path === '/' ? 0 : Number(/^\/guide\/(\d+)$/.exec(path)?.[1]);
  if (number < site.places.length * site.topics.length) {
    response.setHeader('content-type', site.label ? `text/html; charset=${site.label}` : 'text/html');
    response.end(iconv.encode(pageOf(site, number), site.charset));
  } else if (path === '/robots.txt') response.end('User-agent: *\nDisallow: /private/\n');
  else if (path === '/moved') response.writeHead(301, { location: '/guide/1' }).end();
  else if (path === '/loop') response.writeHead(302, { location: '/loop' }).end();
  else if (path === '/brochure.pdf') response.writeHead(200, { 'content-type': 'application/pdf' }).end('%PDF-1.7');
  else response.writeHead(path === '/broken' ? 500 : 404).end();
}

/** Each site gets a loopback address of its own, or a port on 127.0.0.1 where the system has no others. */
export async function serveSampleWeb(): Promise<SampleWeb> {
  const servers = await Promise.all(
    SAMPLE_SITES.map(async (site, index) => {
      const server = http.createServer((request, response) => answer(site, request.url ?? '/', response));
      await once(server.listen(0, `127.0.0.${index + 1}`), 'listening').catch(() =>
        once(server.listen(0, '127.0.0.1'), 'listening'),
      );
      return server;
    }),
  );
  return {
    seeds: servers
      .map((server) => server.address() as AddressInfo)
      .map(({ address, port }) => `http://${address}:${port}/`),
    close: () => servers.forEach((server) => server.close().closeAllConnections()),
  };
}
