import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { chromiumPath } from '../support/tools.ts';
import { FLAT_OUT, ROOT, type Bench, type Scenario } from './harness.ts';
import { flatOut, usual } from './speed.ts';

const NO_BROWSER = { skipped: 'install Chromium' };

const APP = `${'// A line of the framework that every page has to load.\n'.repeat(3000)}
  const { title, hrefs } = await (await fetch(location.href, { headers: { accept: 'application/json' } })).json();
  document.title = title;
  document.querySelector('main').innerHTML = hrefs.map((href) => '<li><a href="' + href + '">More</a>').join('');`;

/** Empty shells, which a cacheable script from another host fills from their own host's JSON. */
async function appWeb(bench: Bench) {
  const headers = {
    'content-type': 'text/javascript',
    'cache-control': 'max-age=600',
    'access-control-allow-origin': '*',
  };
  const cdn = http.createServer(({ url }, response) =>
    url === '/app.js' ? response.writeHead(200, headers).end(APP) : response.writeHead(404).end(),
  );
  await once(cdn.listen(0, '127.0.0.1'), 'listening');
  bench.later(() => cdn.close());
  const script = `http://127.0.0.1:${(cdn.address() as AddressInfo).port}/app.js`;
  const shell = `<!doctype html><title>Loading</title><main></main><script type="module" src="${script}"></script>`;
  return bench.web({
    hosts: bench.sized(20),
    pages: 25,
    links: 10,
    dress(response, page, request) {
      const isData = request.headers.accept === 'application/json';
      response.writeHead(200, {
        'content-type': isData ? 'application/json' : 'text/html',
        'cache-control': 'no-store',
      });
      response.end(isData ? JSON.stringify(page) : shell);
    },
  });
}

const figuresOf = (pages: number, { seconds, cpu }: { seconds: number; cpu: number }) => ({
  pages,
  'pages/s': pages / seconds,
  'CPU ms a page': (1000 * cpu) / pages,
});

export const RENDERING: Record<string, Scenario> = {
  async render(bench) {
    if (!chromiumPath) return NO_BROWSER;
    const web = await appWeb(bench);
    const result = await bench.crawl('c', web.seeds, [...FLAT_OUT, '--render', 'auto', '--browser', chromiumPath]);
    await bench.check('c', web);
    return figuresOf(web.size, result);
  },

  async 'render-crawlee'(bench) {
    const folder = process.env.CRAWLEE_FOLDER;
    if (!folder) return { skipped: 'set CRAWLEE_FOLDER' };
    if (!chromiumPath) return NO_BROWSER;
    const web = await appWeb(bench);
    const script = path.join(ROOT, 'test/bench/with-crawlee-browser.mjs');
    const result = await bench.run([
      process.execPath,
      script,
      folder,
      chromiumPath,
      bench.file('seeds', web.seeds.join('\n')),
    ]);
    const titles = JSON.parse(result.output);
    const right = Array.from({ length: web.size }, (_, number) => titles[web.url(number)] === web.title(number));
    return figuresOf(right.filter(Boolean).length, result);
  },

  /** What `--render auto` costs where no page needs it. */
  async 'render-plain'(bench) {
    if (!chromiumPath) return NO_BROWSER;
    const crawl = (name: string, flags: string[]) => {
      bench.env.CRAWLFLEET_DATA_DIR = path.join(bench.folder, name);
      return flatOut(bench, usual(bench), flags);
    };
    const never = await crawl('never', []);
    const auto = await crawl('auto', ['--render', 'auto', '--browser', chromiumPath]);
    return {
      pages: auto.pages,
      'pages/s without': never['pages/s'],
      'pages/s with': auto['pages/s'],
      '% of the rate': (100 * auto['pages/s']) / never['pages/s'],
      '% of the CPU': (100 * auto['CPU ms a page']) / never['CPU ms a page'],
    };
  },
};
