// Sites of light pages, with something for every report to list.
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { dice } from '../support/generated-web.mjs';
import type { Bench } from './harness.ts';

const HOSTS = 10;
/** Each flaw is on one page of so many. */
const FLAW_EVERY = 50;
const WORDS = 'tide rope lantern orchard granite signal winter market copper meadow archive compass ferry'.split(' ');

/** About 4 KB, with 20 links and at most one flaw. Only the sitemap leads to the pages that nothing links to. */
function page(host: string, own: number, { linked, port }: { linked: number; port: number }) {
  const roll = dice(own);
  const original = own % FLAW_EVERY === 6 ? own + 1 : own;
  const pick = dice(original);
  const words = (count: number, by = pick) => Array.from({ length: count }, () => WORDS[by(WORDS.length)]).join(' ');
  const flaw = own % FLAW_EVERY;
  const targets = [2 * own + 1, 2 * own + 2, ...Array.from({ length: 18 }, () => roll(linked))];
  const flawedLink = [`/gone/${own}`, `/moved/${own}`, `/private/${own}`, `http://outside.localhost:${port}/${own}`][
    flaw
  ];
  const links = [...targets.filter((target) => target < linked).map((target) => `/p/${target}`), flawedLink ?? '/p/0'];
  return `<!doctype html><html lang="en"><title>Page ${flaw === 4 ? own + 1 : original} of ${host}</title>
    ${flaw === 5 ? '<meta name="robots" content="noindex">' : ''}
    <nav>${links.map((href) => `<a href="${href}">${words(2, roll)}</a>`).join('')}</nav>
    <main><h1>${words(4)} of ${host}</h1>${Array.from({ length: 4 }, () => `<p>${words(110)}.</p>`).join('')}</main>`;
}

/** Gives the seeds, the number of pages that a crawl with `--sitemaps` finds, and a way to change one page in ten. */
export async function serveFlawedWeb(bench: Bench, size: number) {
  const pages = Math.ceil(size / HOSTS);
  const linked = pages - Math.ceil(pages / FLAW_EVERY);
  let isRevised = false;
  const server = http.createServer(({ url, headers: { host } }, response) => {
    const send = (type: string, body: string) => response.writeHead(200, { 'content-type': type }).end(body);
    const [, folder, number] = /^\/(\w+)\/(\d+)$/.exec(url!) ?? [];
    if (folder === 'p') {
      const news = isRevised && Number(number) % 10 === 9 ? '<p>The ferry is full.</p>' : '';
      return send(
        'text/html; charset=utf-8',
        page(host!, Number(number), { linked, port }).replace('</main>', `${news}$&`),
      );
    }
    if (folder === 'moved') return response.writeHead(301, { location: `/p/${number}` }).end();
    if (url === '/robots.txt')
      return send('text/plain', `User-agent: *\nDisallow: /private/\nSitemap: http://${host}/sitemap.xml`);
    if (url !== '/sitemap.xml') return response.writeHead(404).end();
    const urls = Array.from(
      { length: pages - linked },
      (_, n) => `<url><loc>http://${host}/p/${linked + n}</loc></url>`,
    );
    send('application/xml', `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">${urls.join('')}</urlset>`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  bench.later(() => server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  return {
    seeds: Array.from({ length: HOSTS }, (_, host) => `http://site${host}.localhost:${port}/p/0`),
    pages: HOSTS * pages,
    revise: () => void (isRevised = true),
  };
}
