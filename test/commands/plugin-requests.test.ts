// Requests that a plug-in's `links` returns.
import fs from 'node:fs';
import path from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { loadPlugin } from '@crawlfleet/parser';
import { expect, onTestFinished, test } from 'vitest';
import { commandLine } from '../support/cli.ts';
import { anyDatabase, createDatabase } from '../support/databases.ts';
import { startEngine } from '../support/engine.ts';
import { scratchFile } from '../support/scratch.ts';
import { hasServers } from '../support/servers.ts';
import { inTurn, page, reply, serveSite, text, type Route } from '../support/site.ts';

const json = (value, headers = {}) => text(JSON.stringify(value), 'application/json', headers);
const echo: Route = async (response, request, visit) => {
  const { method, headers } = request;
  const sent = { method, body: await readText(request), type: headers['content-type'], key: headers['x-key'] };
  json(sent, { etag: '"1"' })(response, request, visit);
};

const pluginFile = (links: string, extract = `page.contentType === 'application/json' ? page.json() : null`) =>
  scratchFile(
    'requests.mjs',
    `export default { name: 'requests', links: (page, found) => ${links},
      extract: (page) => ({ ...(${extract}), ...page.userData }) };`,
  );

async function rowsOf(links: string, site, settings) {
  const plugin = await loadPlugin(pluginFile(links));
  const engine = await startEngine(await anyDatabase(), { parser: { plugins: [plugin] } });
  onTestFinished(() => engine.stop());
  return (await engine.crawl(site.seed, { plugin: plugin.id, ...settings })).rows();
}

/** `fromSeed` is what the hook returns for the seed. Rows are by their paths, without the digest in a tag. */
async function crawl(fromSeed: string, routes, settings = {}, later = '[]') {
  const site = await serveSite({ '/': page('Home'), ...routes });
  const list = await rowsOf(`page.depth === 0 ? ${fromSeed} : ${later}`, site, settings);
  const rows = Object.fromEntries(list.map((row) => [row.url.replace(site.origin, '').replace(/-\w{16}$/, ''), row]));
  return { rows, list, site, count: (at: string) => site.paths().filter((each) => each === at).length };
}

test('requests are sent as given, once for each method, URL and body', async () => {
  const form = '<form method=post action=/find><input type=hidden name=t value=7><input name=q></form>';
  const { rows, list, count } = await crawl(
    `[{ url: '/a', json: { n: 1 }, userData: { from: 'first' } }, { url: '/a', json: { n: 1 }, userData: { from: 'second' } },
      { url: '/a', json: { n: 2 } }, '/a', { url: '/b', method: 'put', form: { q: ['x y', 2] }, headers: { 'X-Key': 'k' } },
      page.form('form', { q: 'é' }), ...found.map((link) => ({ ...link, userData: { from: 'link' } }))]`,
    { '/': text(`${form}<a href=/page>1</a><a href=/data>2</a>`), '/page': page('Page'), '*': echo },
  );
  expect(list.filter(({ url }) => /\/a\b/.test(url)).map(({ data }) => data)).toEqual([
    { method: 'POST', body: '{"n":1}', type: 'application/json', from: 'first' },
    { method: 'POST', body: '{"n":2}', type: 'application/json' },
    { method: 'GET', body: '' },
  ]);
  expect(count('/a')).toBe(3);
  expect(rows['/b#PUT'].data).toMatchObject({ method: 'PUT', body: 'q=x+y&q=2', key: 'k' });
  expect(rows['/find#POST'].data).toMatchObject({ body: 't=7&q=%C3%A9', type: 'application/x-www-form-urlencoded' });
  expect([rows['/page'].data, rows['/data'].state]).toEqual([{ from: 'link' }, 'skipped']);
});

test('a POST is repeated only if the server was too busy for it', async () => {
  const { rows, count } = await crawl(`['/500', '/reset', '/503'].map((url) => ({ url, method: 'POST' }))`, {
    '/500': reply(500),
    '/reset': (response) => response.destroy(),
    '/503': inTurn(reply(503), echo),
  });
  expect(['/500', '/reset', '/503'].map((at) => [rows[`${at}#POST`].state, count(at)])).toEqual([
    ['failed', 1],
    ['failed', 1],
    ['done', 2],
  ]);
});

test('redirects change a POST as a browser does, and keep its secrets within the origin', async () => {
  const other = await serveSite({ '*': echo }, { host: 'www.redirects.localhost' });
  const { rows } = await crawl(
    `['/302', '/307', '/away'].map((url) => ({ url, body: 'b', headers: { 'X-Key': 'k' }, userData: { u: 1 } }))`,
    {
      '/302': reply(302, { location: '/got' }),
      '/307': reply(307, { location: '/posted' }),
      '/away': reply(308, { location: `${other.origin}/` }),
      '*': echo,
    },
    { scope: 'all', allowPrivate: true },
  );
  const type = 'text/plain;charset=UTF-8';
  expect(rows['/got'].data).toEqual({ method: 'GET', body: '', key: 'k', u: 1 });
  expect(rows['/posted#POST'].data).toEqual({ method: 'POST', body: 'b', type, key: 'k', u: 1 });
  expect(rows['/307#POST'].location).toBe(rows['/posted#POST'].url);
  expect(rows[`${other.origin}/#POST`].data).toEqual({ method: 'POST', body: 'b', type, u: 1 });
});

test('POSTs that share a redirect to a page that sets a cookie are not sent again', async () => {
  const { count } = await crawl(`[1, 2, 3].map((n) => ({ url: '/send', json: n }))`, {
    '/send': reply(303, { location: '/thanks' }),
    '/thanks': reply(302, { location: '/end', 'set-cookie': 'a=1' }),
    '/end': page('End'),
  });
  expect(count('/send')).toBe(3);
});

test('a POST that was acted on is not sent again when it also ended the session', async () => {
  let isSignedIn = false;
  const guarded =
    (route: Route): Route =>
    (response, request, visit) =>
      (isSignedIn && request.headers.cookie ? route : reply(302, { location: '/login' }))(response, request, visit);
  const site = await serveSite({
    '/login': text('<form method=post action=/session><input type=password name=password></form>'),
    '/session': (response) => {
      isSignedIn = true;
      response.writeHead(303, { location: '/', 'set-cookie': 's=1' }).end();
    },
    '/send': guarded((response) => {
      isSignedIn = false;
      response.writeHead(303, { location: '/thanks' }).end();
    }),
    '*': guarded(page('Page')),
  });
  const settings = { login: `${site.origin}/login`, loginField: ['password=a'] };
  const rows = await rowsOf(`page.depth ? [] : [{ url: '/send', json: 1 }]`, site, settings);
  expect(rows.map(({ state }) => state)).toEqual(['done', 'redirected', 'done']);
  expect(site.paths().filter((at) => at === '/send')).toHaveLength(1);
});

test('robots.txt, the scope and --exclude hold, and no POST checks a link', async () => {
  const other = await serveSite({ '*': echo });
  const { rows, site } = await crawl(
    `['/private', '/no', '${other.origin}/'].map((url) => ({ url, json: 1 }))`,
    { '/robots.txt': text('User-agent: *\nDisallow: /private$', 'text/plain') },
    { exclude: ['/no$'], checkLinks: true, allowPrivate: true },
  );
  expect(rows['/private#POST'].error).toMatch(/^robots_disallowed/);
  expect([site.paths(), other.requests]).toEqual([['/'], []]);
});

test('a higher priority goes first', async () => {
  const { site } = await crawl(
    `[-1, 0, 1, 5].map((priority) => ({ url: '/' + priority, priority }))`,
    { '*': page('Page') },
    { delay: 1 },
  );
  expect(site.paths()).toEqual(['/', '/5', '/1', '/0', '/-1']);
});

test('what cannot be sent is named in dataError', async () => {
  const cases = {
    large: [`{ url: '/x', body: 'x'.repeat(1e6 + 1) }`, 'too large, with 1,000,001 bytes of body'],
    form: [`page.form('#none')`, 'No form matches "#none"'],
    get: [`{ url: '/x', method: 'GET', json: 1 }`, 'a GET cannot have a body'],
    two: [`{ url: '/x', body: '', json: 1 }`, 'only one of'],
    line: [`{ url: '/x', headers: { A: 'b\\r\\nC: d' } }`, 'the header A has a line break'],
    host: [`{ url: '/x', headers: { Host: 'b' } }`, "Host is the crawler's own"],
    data: [`{ url: '/x', userData: { a: new Map() } }`, '`userData` is not JSON: a Map under "a"'],
  };
  const byName = Object.entries(cases).map(([name, [code]]) => `${name}: () => (${code})`);
  const later = `[({ ${byName.join()} })[page.url.split('/').pop()]()]`;
  const { rows, count } = await crawl(JSON.stringify(Object.keys(cases)), { '*': page('Page') }, {}, later);
  for (const [name, [, message]] of Object.entries(cases)) expect(rows[`/${name}`].dataError).toContain(message);
  expect(count('/x')).toBe(0);
});

test('a pager that brings nothing new is stopped', async () => {
  const next = `[{ url: '/more', json: { page: page.depth + 1 } }]`;
  const { list } = await crawl(next, { '/more': json({ items: [] }) }, {}, next);
  expect(list).toHaveLength(102);
  expect(list.at(-1)!.dataError).toMatch(/^links: Its last 100 requests in a row brought nothing new/);
});

test('a pager goes on while it leads to new items at its own endpoint', async () => {
  const items = `[1, 2].map((n) => ({ url: '/api', json: { item: page.depth + ' ' + n } }))`;
  const next = `[...${items}, { url: '/api', json: { page: page.depth + 1 }, userData: { isList: true } }]`;
  const later = `page.userData.isList && page.depth < 104 ? ${next} : []`;
  const { list } = await crawl(next, { '/api': json({}) }, {}, later);
  expect(list.filter(({ dataError }) => dataError)).toEqual([]);
  expect(list).toHaveLength(1 + 3 * 104);
});

test.runIf(hasServers)(
  'requests outlast a reparse, a copy and a recrawl, and exports tell them apart without their secrets',
  async () => {
    const to = await createDatabase();
    const [local, cli] = [commandLine(), commandLine({ CRAWLFLEET_DATABASE_URL: to })];
    const site = await serveSite({ '/': page('Home'), '/a': json({}, { etag: '"1"' }) });
    const links = `page.depth ? [] : [1, 2].map((n) => ({ url: '/a', json: { n }, headers: { 'X-Key': 'hush', Cookie: 'c=hush' }, userData: { n } }))`;
    const [first, second] = [pluginFile(links), pluginFile(links, '{ method: page.method }')];
    await local.run('crawl', site.seed, '--name', 'a', '--plugin', first, '--delay', '0');
    await local.run('reparse', 'a', '--plugin', second);
    expect(site.paths()).toHaveLength(3);
    await local.run('copy', 'a', '--to', to);
    await local.run('delete', 'a', '--yes');
    await cli.run('recrawl', 'a', '--plugin', second);
    const posts = site.requests.filter((request) => request.path === '/a').map(({ headers }) => headers);
    expect(posts.map((sent) => [sent['x-key'], sent.cookie, sent['if-none-match']].join())).toEqual(
      Array(4).fill('hush,c=hush,'),
    );

    const rows = (await cli.rows('a')).slice(1);
    expect(rows.map(({ data, change }) => [data, change])).toEqual(
      [1, 2].map((n) => [{ method: 'POST', n }, 'unchanged']),
    );
    expect(await cli.run('why', 'a', rows[0].url)).toContain(rows[0].url);
    const file = path.join(path.dirname(first), 'b.warc.gz');
    await cli.run('export', 'a', '--output', file);
    const warc = gunzipSync(fs.readFileSync(file)).toString();
    expect(warc.match(/^POST \/a HTTP|^\{"n":\d\}/gm)).toEqual(['POST /a HTTP', '{"n":1}', 'POST /a HTTP', '{"n":2}']);
    expect(warc).not.toContain('hush');
  },
);
