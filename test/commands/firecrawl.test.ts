import { expect, test } from 'vitest';

import { commandLine } from '../support/cli.ts';
import { line, pdf } from '../support/documents.ts';
import { ADDRESS, page, redirect, reply, serveSite, text } from '../support/site.ts';
import { chromiumPath } from '../support/tools.ts';

async function serve(...flags: string[]) {
  const { url } = await commandLine({ SECRET: 'hidden' }).serve('serve', '--token', 'key', ...flags);
  async function call(path: string, body?: object, key = 'key') {
    const response = await fetch(url + path, {
      method: body ? 'POST' : 'GET',
      headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
    return { status: response.status, ...JSON.parse(await response.text()) };
  }
  return call;
}

const ARTICLE = `<html lang=en><title>Tides</title><meta property=og:title content=Ebb>
  <nav>Menu</nav><main><h1>Tides</h1><p>High at noon. <a href=/next>Next</a></p><p class=ad>Buy rope</p></main>`;

test('scrape gives the formats and the content that were asked for, and refuses the rest by name', async () => {
  const site = await serveSite({
    '/': text(ARTICLE),
    '/old': redirect('/'),
    '/gone': reply(404, { 'content-type': 'text/html' }, '<p>No such tide'),
    '/table.pdf': text(pdf([line('Low at six', 700)]), 'application/pdf'),
    '/data': text('{"a":1}', 'application/json'),
    '/picture': text('x', 'image/png'),
    '/silent': () => {},
    '/robots.txt': text('User-agent: *\nDisallow: /drafts', 'text/plain'),
  });
  const call = await serve('--allow-private');
  const scrape = (path: string, options = {}) =>
    call('/v2/scrape', { url: site.origin + path, fastMode: true, ...options });

  const sentByClients = { origin: 'sdk', maxAge: 1, storeInCache: true, blockAds: true, mobile: false, proxy: 'auto' };
  const formats = ['markdown', { type: 'html' }, 'rawHtml', 'links'];
  const { data } = await scrape('/old', { formats, headers: { 'X-Key': 'env:SECRET' }, ...sentByClients });
  expect(data).toEqual({
    markdown: expect.stringMatching(/^# Tides\n\nHigh at noon/),
    html: expect.stringContaining(`href="${site.origin}/next"`),
    rawHtml: ARTICLE,
    links: [`${site.origin}/next`],
    metadata: expect.objectContaining({ title: 'Tides', ogTitle: 'Ebb', language: 'en', statusCode: 200 }),
  });
  expect(data.metadata).toMatchObject({ sourceURL: `${site.origin}/old`, url: site.seed });
  expect(site.requests.at(-1)!.headers['x-key']).toBe('env:SECRET');

  const markdown = async (path: string, options = {}) => (await scrape(path, options)).data.markdown;
  expect(await markdown('/', { onlyMainContent: false })).toContain('Menu');
  expect(await markdown('/', { includeTags: ['nav', 'p'], excludeTags: ['.ad', 'a'] })).toBe('Menu\n\nHigh at noon.');
  expect((await scrape('/', { includeTags: ['video'] })).data.warning).toMatch(/^includeTags matches nothing/);
  expect(await markdown('/table.pdf', { parsers: ['pdf'] })).toContain('Low at six');
  expect(await markdown('/data')).toBe('```\n{"a":1}\n```');
  expect((await scrape('/gone')).data).toMatchObject({ markdown: 'No such tide', metadata: { statusCode: 404 } });

  expect(await scrape('/drafts')).toMatchObject({ status: 403, success: false, code: 'ROBOTS_DISALLOWED' });
  expect(await scrape('/picture')).toMatchObject({ status: 500, code: 'SCRAPE_UNSUPPORTED_FILE_ERROR' });
  expect(await scrape('/silent', { timeout: 300 })).toMatchObject({ status: 408, code: 'SCRAPE_TIMEOUT' });
  for (const [name, options] of Object.entries({
    summary: { formats: ['summary'] },
    json: { formats: [{ type: 'json', prompt: 'Why?' }] },
    executeJavascript: { actions: [{ type: 'executeJavascript', script: '1' }] },
    maxPages: { parsers: [{ type: 'pdf', maxPages: 1 }] },
    mobile: { mobile: true },
    proxy: { proxy: site.origin },
    plugin: { plugin: 'hooks.js' },
    includeTags: { includeTags: ['p['] },
  })) {
    expect(await scrape('/', options)).toMatchObject({ status: 400, error: expect.stringContaining(name) });
  }
});

test.skipIf(!chromiumPath)('scrape renders a page that needs it, acts on it and takes its picture', async () => {
  const script = `document.body.innerHTML = '<p>Drawn</p><button onclick="this.outerHTML = \\'Opened\\'">Open</button>'`;
  const site = await serveSite({ '/': text(`<body><div id=root></div><script>${script}</script>`) });
  const call = await serve('--allow-private', '--browser', chromiumPath!);
  expect((await call('/v2/scrape', { url: site.seed })).data.markdown).toContain('Drawn');
  const actions = [{ type: 'wait', selector: 'button' }, { type: 'click', selector: 'button' }, { type: 'scroll' }];
  const { data } = await call('/v2/scrape', {
    url: site.seed,
    waitFor: 10,
    actions,
    formats: ['markdown', 'screenshot'],
  });
  expect(data.markdown).toContain('Opened');
  expect(data.screenshot).toMatch(/^data:image\/jpeg;base64,\/9j\//);
});

test('map lists links and sitemaps, ends in time, and leaves no crawl', async () => {
  const site = await serveSite({
    '/': page('Home', '/docs/rope?from=home', '/lost'),
    '/docs/rope?from=home': page('Rope'),
    '/docs/': page('Docs'),
    '/docs/knots': page('Bowline'),
    '/sitemap.xml': (response) => response.end(`<urlset><url><loc>${site.origin}/docs/knots</loc></url></urlset>`),
  });
  const slow = await serveSite({ '/': page('Home', '/silent'), '/silent': () => {} });
  const call = await serve('--allow-private');
  const paths = async (options: object) =>
    (await call('/v2/map', { url: site.seed, timeout: 60_000, ...options })).links
      .map(({ url }: { url: string }) => url.slice(site.origin.length))
      .sort();

  expect(await paths({})).toEqual(['/', '/docs/knots', '/docs/rope']);
  expect(await paths({ sitemap: 'skip', ignoreQueryParameters: false })).toEqual(['/', '/docs/rope?from=home']);
  expect(await paths({ sitemap: 'only' })).toEqual(['/docs/knots']);
  expect(await paths({ search: 'bowline' })).toEqual(['/docs/knots']);
  expect(await paths({ url: `${site.origin}/docs/` })).toEqual(['/docs/', '/docs/knots']);
  expect(await paths({ limit: 2 })).toHaveLength(2);
  expect((await call('/v2/map', { url: slow.seed, timeout: 500 })).warning).toContain('may have more URLs');
  expect((await call('/api/crawls')).crawls).toEqual([]);
});

test('the token and the address guard hold', async () => {
  const site = await serveSite({ '/': page('Home') }, { host: ADDRESS });
  const call = await serve();
  for (const route of ['/v2/scrape', '/v2/map']) {
    expect(await call(route, { url: site.seed }, 'wrong')).toMatchObject({ status: 401, success: false });
    expect(await call(route, { url: site.seed })).toMatchObject({ status: 400, code: 'PRIVATE_ADDRESS' });
    expect(await call(route, { url: site.seed, allowPrivate: true })).toMatchObject({ status: 400 });
    expect(await call(route, { url: import.meta.url })).toMatchObject({ status: 400 });
  }
  expect(site.requests).toEqual([]);
});

test.runIf(chromiumPath)('an action that fails is an error of a scrape, and a warning in a job', async () => {
  const site = await serveSite({ '/': text(ARTICLE) });
  const call = await serve('--allow-private', '--browser', chromiumPath!);
  const actions = [{ type: 'click', selector: 'a' }];
  const cause = expect.stringContaining(`Action 1 (click:a) failed: it leads to ${site.origin}/next`);
  expect(await call('/v2/scrape', { url: site.seed, actions })).toMatchObject({
    code: 'SCRAPE_ACTION_ERROR',
    error: cause,
  });
  const { id } = await call('/v2/batch/scrape', { urls: [site.seed], actions });
  await expect
    .poll(async () => (await call(`/v2/batch/scrape/${id}`)).data, { timeout: 30_000 })
    .toMatchObject([{ warning: cause }]);
});
