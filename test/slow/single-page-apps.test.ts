// Apps that are built from npm packages, crawled by the built command with real Chromium.
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { WARCParser } from 'warcio';
import { describe, expect, test } from 'vitest';
import { commandLine, ROOT } from '../support/cli.ts';
import { serveSite, text } from '../support/site.ts';
import { chromiumPath, hasChromium } from '../support/tools.ts';

const QUICK = ['--name', 'app', '--delay', '0'];
const BROWSER = ['--browser', chromiumPath!];
const script = (source: string | Uint8Array) => text(source, 'text/javascript', { 'cache-control': 'max-age=600' });
const json = (value: object) => text(JSON.stringify(value), 'application/json');
const byPath = (rows, origin: string) => Object.fromEntries(rows.map((row) => [row.url.replace(origin, ''), row]));

function serveManual() {
  const markdown = (source: string) => text(source, 'text/markdown');
  return serveSite({
    '/docs/': text(`<!doctype html><title>Manual</title><div id="app"></div>
      <script>window.$docsify = { loadSidebar: true, subMaxLevel: 2 }</script><script src="/docsify.js"></script>`),
    '/docsify.js': script(fs.readFileSync(path.join(ROOT, 'node_modules/docsify/lib/docsify.min.js'))),
    '/docs/_sidebar.md': markdown('- [Home](/)\n- [Tides](tides.md)\n- [Knots](knots.md)'),
    '/docs/README.md': markdown('# Welcome\n\nStart with the [spring tides](tides.md#spring-tides).'),
    '/docs/tides.md': markdown('# Tides\n\nThe water rises twice a day.\n\n## Spring tides\n\nThey follow a new moon.'),
    '/docs/knots.md': markdown('# Knots\n\nA bowline does not slip. See also [ropes](ropes.md).'),
    '/docs/ropes.md': markdown('# Ropes\n\nHemp rots.'),
  });
}

async function serveShop() {
  const { outputFiles } = await build({
    entryPoints: [path.join(ROOT, 'test/support/shop/app.js')],
    bundle: true,
    splitting: true,
    format: 'esm',
    outdir: '/',
    write: false,
  });
  const products = ['Lantern', 'Compass'].map((name, id) => ({ id, name, price: 10 + id }));
  return serveSite({
    ...Object.fromEntries(outputFiles.map((file) => [`/${path.basename(file.path)}`, script(file.text)])),
    ...Object.fromEntries(products.map((product) => [`/api/products/${product.id}`, json(product)])),
    '/api/': json({ name: 'Shop', products }),
    '/about': text('<title>About</title><p>We sell what boats need.</p><script src="/counter.js"></script>'),
    '*': text(`<!doctype html><title>Loading</title><nav><a href="/about">About</a></nav><shop-app></shop-app>
      <footer>Harbour Road 1</footer><script type="module" src="/app.js"></script>`),
  });
}

describe.skipIf(!hasChromium)('with --render auto', () => {
  test('each route of a docsify manual is a page, from a seed that is a route too', async () => {
    const [site, cli] = [await serveManual(), commandLine()];
    await cli.run('crawl', `${site.origin}/docs/#/knots`, ...QUICK, ...BROWSER, '--render', 'auto');

    const rows = byPath(await cli.rows('app', '--with', 'markdown'), site.origin);
    expect(Object.keys(rows).sort()).toEqual(['/docs/', '/docs/#/knots', '/docs/#/ropes', '/docs/#/tides']);
    expect(rows['/docs/#/knots']).toMatchObject({ title: 'Knots', depth: 0, rendered: true });
    expect(rows['/docs/#/ropes']).toMatchObject({ depth: 1, markdown: expect.stringContaining('Hemp rots.') });
    expect(site.paths().filter((target) => target.includes('#'))).toEqual([]);
    expect(await cli.run('why', 'app', `${site.origin}/docs/#/ropes`)).toContain('/docs/#/knots');
    expect(await cli.run('search', 'tides')).toContain('/docs/#/tides');
  });

  test("the summary's command renders the pages of a crawl that had no browser, and goes on", async () => {
    const [site, cli] = [await serveManual(), commandLine()];
    const summary = await cli.attempt('crawl', `${site.origin}/docs/#/knots`, ...QUICK);
    expect(await cli.rows('app')).toMatchObject([{ url: `${site.origin}/docs/`, rendered: false }]);

    const [, command] = /JavaScript.*: crawlfleet (.*)/.exec(summary.stdout + summary.stderr)!;
    const again = await cli.attempt(...command.split(' '), ...BROWSER);
    expect(again.stdout + again.stderr).not.toContain('JavaScript');
    const titles = (await cli.rows('app')).map(({ title }) => title);
    expect(titles).toEqual(expect.arrayContaining(['Home', 'Knots', 'Tides']));
  });

  test('what a page asked for in the browser is among its assets, even if --assets comes later', async () => {
    const site = await serveSite({
      '/': text('<title>App</title><script src="/app.js"></script>'),
      '/app.js': script(`new Image().src = '/drawn.png'; fetch('/data.json'); fetch('/log', { method: 'POST' });
        document.currentScript.remove();`),
      '*': json({}),
    });
    const cli = commandLine();
    await cli.run('crawl', site.seed, ...QUICK, ...BROWSER, '--render', 'always');
    await cli.run('reparse', 'app', '--assets');
    await cli.run('crawl', '--name', 'app', ...BROWSER);
    const assets = (await cli.rows('app')).filter(({ kind }) => kind === 'asset');
    expect(Object.keys(byPath(assets, site.origin)).sort()).toEqual(['/app.js', '/data.json', '/drawn.png']);
  });

  test('fields, a plug-in and exports read the shadow roots of a Lit shop, also without a browser', async () => {
    const [site, cli] = [await serveShop(), commandLine()];
    await cli.run('crawl', site.seed, ...QUICK, ...BROWSER, '--render', 'auto', '--extract', 'price=.price');
    const rows = byPath(await cli.rows('app', '--with', 'text'), site.origin);
    expect(rows['/about']).toMatchObject({ title: 'About', rendered: false });
    expect(rows['/products/1']).toMatchObject({ title: 'Compass', rendered: true, fields: { price: ['€11'] } });
    expect(rows['/products/1'].text).toContain('€11');
    expect(rows['/products/1'].digest).toBe(rows['/'].digest);
    expect(site.paths().filter((target) => /^\/(products\/1|photo|counter)/.test(target))).toEqual(['/products/1']);

    site.close();
    const plugin = `export default { name: 'shop', extract: (page) => page.$('h1').text() }`;
    fs.writeFileSync(path.join(cli.folder, 'shop.mjs'), plugin);
    await cli.run('reparse', 'app', '--plugin', 'shop.mjs');
    expect(byPath(await cli.rows('app'), site.origin)['/products/0']).toMatchObject({
      data: 'Lantern',
      rendered: true,
    });

    await cli.run('export', 'app', '--output', 'app.warc.gz');
    const titles = [];
    for await (const record of new WARCParser(fs.createReadStream(path.join(cli.folder, 'app.warc.gz')))) {
      const title = /<title>(\w+)/.exec(await record.contentText())?.[1];
      if (title && record.warcTargetURI === `${site.origin}/products/0`) titles.push([record.warcType, title]);
    }
    expect(titles).toEqual([
      ['response', 'Loading'],
      ['conversion', 'Lantern'],
    ]);
  });
});
