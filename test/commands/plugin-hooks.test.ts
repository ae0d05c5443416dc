// What hooks are given, and what becomes of what they do.
import { loadPlugin } from '@crawlfleet/parser';
import iconv from 'iconv-lite';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ROOT } from '../support/cli.ts';
import { anyDatabase } from '../support/databases.ts';
import { startEngine } from '../support/engine.ts';
import { scratchFile } from '../support/scratch.ts';
import { page, serveSite, text } from '../support/site.ts';

const json = (value, headers = {}) => text(JSON.stringify(value), 'application/json', headers);

/** The rows by their paths. */
async function crawlWith(file, routes, settings = {}) {
  const plugin = await loadPlugin(file);
  const engine = await startEngine(await anyDatabase(), {
    parser: { plugins: [plugin], limits: { hookMemoryMb: 200 } },
  });
  onTestFinished(() => engine.stop());
  const site = await serveSite(routes);
  const crawl = await engine.crawl(site.seed, { plugin: plugin.id, ...settings });
  const rows = Object.fromEntries((await crawl.rows()).map((row) => [row.url.replace(site.origin, ''), row]));
  return { rows, site, status: await crawl.status() };
}

test('hooks see every accepted type, and the rules judge the links that they return', async () => {
  const file = scratchFile(
    'seen.ts',
    `const found = new Map();
    export default {
      name: 'seen',
      async links(page, links) {
        found.set(page.url, links.map((link) => [new URL(link.url).pathname, link.kind, link.rel, link.text]));
        if (page.depth === 0) return [...links.filter((link) => link.text !== 'Compare'), 'gbk', new URL('/no', page.url), 'http://other.localhost/', 'mailto:a@b'];
      },
      extract: ({ url, status, headers, contentType, depth, body, text }) =>
        depth === 0 ? found.get(url) : { status, tag: headers['x-tag'], contentType, depth, bytes: body.length, text },
    };`,
  );
  const home = `<base href=/in/><a href=a>2</a><a href=a rel="Next  UP"> Next\n<b>page</b></a><a href=a>2</a>
    <a href=b>Compare</a><a href=c><img alt=Logo></a><iframe src=d></iframe>`;
  const gbk = text(iconv.encode('图书', 'gbk'), 'text/plain; charset=gbk', { 'X-Tag': ['a', 'b'] });
  const { rows, site, status } = await crawlWith(
    file,
    { '/': text(home), '/in/gbk': gbk, '/in/a': page('A', '/kept'), '*': page('Other') },
    { accept: ['text/*'], exclude: ['/no$'] },
  );
  expect(rows['/'].data).toEqual([
    ['/in/a', 'page', '', '2'],
    ['/in/a', 'page', 'next up', 'Next page'],
    ['/in/b', 'page', '', 'Compare'],
    ['/in/c', 'page', '', 'Logo'],
    ['/in/d', 'page', '', ''],
  ]);
  expect(rows['/in/gbk'].data).toEqual({
    status: 200,
    tag: 'a, b',
    contentType: 'text/plain',
    depth: 1,
    bytes: 4,
    text: '图书',
  });
  expect(site.paths().sort()).toEqual(['/', '/in/a', '/in/c', '/in/d', '/in/gbk', '/kept']);
  expect(status.leftOut).toEqual({ excluded: 1, out_of_scope: 1 });
});

const FAULTS = {
  throws: [`throw new Error('no price')`, 'no price'],
  rejects: [`return Promise.reject('later')`, 'later'],
  loops: [`for (;;);`, '--plugin-timeout'],
  waits: [`return new Promise(() => {})`, '--plugin-timeout'],
  exits: [`process.exit(0)`, 'process.exit'],
  huge: [`return 'é'.repeat(600_000)`, '1,000,000 bytes'],
  vast: [`let a = []; for (let i = 0; i < 60; i++) a = [a, a]; return a`, '1,000,000 bytes'],
  deep: [`let a = []; for (let i = 0; i < 1000; i++) a = [a]; return a`, 'nested over 100'],
  circular: [`const a = {}; a.a = a; return a`, 'circular'],
  bigint: [`return { id: 1n }`, 'BigInt under "id"'],
  map: [`return new Map([[1, 2]])`, 'Map'],
  error: [`return { cause: new Error('lost') }`, 'an Error under "cause"'],
  object: [`throw { reason: 'sold out' }`, 'sold out'],
  nul: [`return { a: '\\0' }`, 'NUL'],
  'links-throws': [`throw new Error('no links')`, 'no links'],
  'links-loops': [`for (;;);`, '--plugin-timeout'],
  'links-number': [`return [7]`, 'not a link'],
  'links-many': [`return Array.from({ length: 50_001 }, (_, i) => '/' + i)`, '50,000 links'],
};

function faultyPlugin(faults) {
  const cases = (isLinks) =>
    Object.entries(faults)
      .filter(([name]) => name.startsWith('links') === isLinks)
      .map(([name, [code]]) => `if (page.url.endsWith('/${name}')) { ${code} }`)
      .join('\n');
  return scratchFile(
    'faulty.js',
    `export default { name: 'faulty', links(page) { ${cases(true)} }, extract(page) { ${cases(false)} return 'fine'; } }`,
  );
}

async function expectOnlyRecordsLost(faults, settings) {
  const names = Object.keys(faults);
  const routes = Object.fromEntries(names.map((name) => [`/${name}`, page(name, `/${name}/child`)]));
  const { rows, status } = await crawlWith(
    faultyPlugin(faults),
    { ...routes, '/': page('Home', ...names), '*': page('Child') },
    settings,
  );
  for (const [name, [, cause]] of Object.entries(faults)) {
    expect(rows[`/${name}`]).toMatchObject({
      state: 'done',
      title: name,
      data: null,
      dataError: expect.stringContaining(cause),
    });
    expect(rows[`/${name}`].dataError).toMatch(name.startsWith('links') ? /^links: / : /^extract: /);
    expect(rows[`/${name}/child`]).toMatchObject({ data: 'fine', dataError: null });
  }
  expect(status.dataErrors).toBe(names.length);
}

test("a hook that fails costs its page's record, and nothing else", async () => {
  const isTimed = ([, [, cause]]) => cause === '--plugin-timeout';
  const faults = Object.entries(FAULTS);
  await Promise.all([
    expectOnlyRecordsLost(Object.fromEntries(faults.filter(isTimed)), { pluginTimeout: 1000 }),
    expectOnlyRecordsLost(Object.fromEntries(faults.filter((fault) => !isTimed(fault)))),
  ]);
});

test('a hook that eats memory costs only its record, on the heap or off it', () =>
  expectOnlyRecordsLost({
    heap: [`const all = []; for (;;) all.push({ n: Math.random() });`, 'memory'],
    buffers: [`const all = []; for (;;) all.push(Buffer.alloc(2 ** 20, 1));`, 'memory'],
  }));

test('an error that no hook waits for costs no page anything', async () => {
  const file = scratchFile(
    'stray.js',
    `export default { name: 'stray', async extract() {
      Promise.reject(new Error('expected by the test'));
      await new Promise((resolve) => setTimeout(resolve, 5));
      return 1;
    } }`,
  );
  const { rows } = await crawlWith(file, { '/': page('Home', '/a'), '/a': page('A') });
  expect(Object.values(rows).map(({ data }) => data)).toEqual([1, 1]);
});

test.each([
  [`export const name = 'a'`, 'its default export must be an object'],
  [`export default { name: '../a', extract() {} }`, 'its `name` must be'],
  [`export default { name: 'a', extrakt() {} }`, 'neither `extract` nor `links`'],
  [`export default { name: 'a', links: [] }`, '`links` is not a function'],
  [`process.exit(0)`, 'process.exit'],
])('refuses to load %s', async (source, message) => {
  await expect(loadPlugin(scratchFile('a.js', source))).rejects.toMatchObject({
    code: 'bad_plugin',
    message: expect.stringContaining(message),
  });
});

test('the JSON-LD example records products, and stays out of the basket', async () => {
  const product = { '@type': 'Product', name: 'Kettle', sku: 'K1', offers: { price: '9.50', priceCurrency: 'EUR' } };
  const script = JSON.stringify({ '@graph': [{ '@type': 'WebSite' }, product] });
  const { rows } = await crawlWith(path.join(ROOT, 'examples/json-ld.ts'), {
    '/': page('Shop', '/kettle', '/cart', '/?sort=price'),
    '/kettle': text(`<script type="application/ld+json">${script}</script><a href=/versus>Compare</a>`),
  });
  expect(Object.keys(rows)).toEqual(['/', '/kettle']);
  expect(rows['/']).toMatchObject({ data: null, dataError: null });
  expect(rows['/kettle'].data).toEqual([{ name: 'Kettle', sku: 'K1', offers: [{ price: 9.5, currency: 'EUR' }] }]);
});

test('the JSON API example walks pages by their bodies and their headers', async () => {
  const routes = {
    '/': json({ results: ['Bücher'], next: '?page=2' }),
    '/?page=2': json({ results: [2] }, { link: '</>; rel="prev", </?page=3>; rel="next"' }),
    '/?page=3': json({ results: [3], next: null }),
  };
  const { rows } = await crawlWith(path.join(ROOT, 'examples/json-api.mjs'), routes, { accept: ['application/json'] });
  expect(Object.values(rows).map(({ data }) => data)).toEqual([['Bücher'], [2], [3]]);
});
