// Rendering through the built command, with Chromium.
import { describe, expect, test } from 'vitest';
import { createDatabase } from '../support/databases.ts';
import { fleetOn, quickCommandLine, sharedServers } from '../support/fleet.ts';
import { hasServers } from '../support/servers.ts';
import { inTurn, serveSite, text, type Route } from '../support/site.ts';
import { chromiumPath, hasChromium } from '../support/tools.ts';

const SCRIPT = `fetch('/data').then((answer) => answer.text()).then((name) => {
  document.title = name + location.pathname;
  root.innerHTML = '<a href="/item">Item</a>';
})`;

const serveApp = (data = text('Shop')) =>
  serveSite({
    '*': text('<title>Loading</title><div id="root"></div><script src="/app.js"></script>'),
    '/app.js': text(SCRIPT, 'text/javascript'),
    '/data': data,
  });

const titles = (rows: { title: string; rendered: boolean }[]) => rows.map(({ title, rendered }) => [title, rendered]);
const RENDERED = [
  ['Shop/', true],
  ['Shop/item', true],
];

test('refuses to start without a browser, and says how to get one', async () => {
  const [cli, site] = await Promise.all([quickCommandLine({ PATH: '' }), serveApp()]);
  const refused = await cli.attempt(
    'crawl',
    site.seed,
    '--name',
    'shop',
    '--render',
    'auto',
    '--browser',
    '/no/such/browser',
  );
  expect(refused).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/no program at \/no\/such\/browser. Install Chromium/),
  });
  expect((await cli.attempt('status', 'shop')).status).not.toBe(0);
  expect(site.requests).toEqual([]);
});

describe.skipIf(!hasChromium || !hasServers)('with Chromium', () => {
  const env = { CRAWLFLEET_BROWSER: chromiumPath! };

  test('reparse --render renders the pages of a finished crawl without requesting them again', async () => {
    const [cli, site] = await Promise.all([quickCommandLine(env), serveApp()]);
    await cli.run('crawl', site.seed, '--name', 'shop');
    await cli.run('reparse', 'shop', '--render', 'auto');
    expect(titles(await cli.rows('shop'))).toEqual(RENDERED);
    expect(site.paths().filter((path) => path === '/')).toHaveLength(1);
  });

  test('a page that stays blank for want of an answer is rendered again, and the third time is kept', async () => {
    const drop: Route = (response) => void response.destroy();
    const scripts = await serveSite({
      '/late.js': inTurn(() => {}, text(`root.innerText = document.title = 'Late'`, 'text/javascript')),
      '/gone.js': drop,
      '/tracker.js': drop,
    });
    const app = (name: string, shown = '') =>
      text(`<div id="root">${shown}</div><script src="${scripts.origin}/${name}.js"></script>`);
    const site = await serveSite({ '/late': app('late'), '/gone': app('gone'), '/tracked': app('tracker', 'Text') });
    const cli = await quickCommandLine(env);
    const seeds = ['/late', '/gone', '/tracked'].map((path) => site.origin + path);
    await cli.run('crawl', ...seeds, '--name', 'c', '--render', 'always', '--timeout', '5s', '--allow-private');
    const rows = await cli.rows('c');
    expect(seeds.map((seed) => rows.find(({ url }) => url === seed))).toMatchObject([
      { title: 'Late', truncated: false },
      { rendered: true, truncated: true },
      { rendered: true, truncated: false },
    ]);
  });

  test('a page waits for a fetcher with a browser, is copied meanwhile, and outlives one that is killed', async () => {
    const [first, site] = await Promise.all([sharedServers(env), serveApp(inTurn(() => {}, text('Shop')))]);
    await first.cli.run('crawl', site.seed, '--name', 'shop', '--render', 'auto', '--detach');
    const workers = [['scheduler'], ['parser'], ['fetcher', '--browser', 'none']].map((args) =>
      first.cli.start(...args),
    );
    await expect.poll(async () => (await first.cli.status('shop')).awaitingRender).toBe(1);
    await Promise.all(workers.map(({ stop }) => stop('SIGTERM')));

    const { cli, finish, databaseUrl } = fleetOn(await createDatabase(), undefined, env);
    await first.cli.run('copy', 'shop', '--to', databaseUrl);
    for (const role of ['scheduler', 'parser']) cli.start(role);
    const doomed = cli.start('fetcher');
    await expect.poll(site.paths).toContain('/data');
    await doomed.stop('SIGKILL');
    cli.start('fetcher');
    expect(titles(await finish('shop'))).toEqual(RENDERED);
    expect(site.paths().filter((path) => path === '/')).toHaveLength(1);
  });
});
