// What a real browser's requests carry and wait for, through the whole crawler.
import { expect, test } from 'vitest';
import { quickCommandLine } from '../support/fleet.ts';
import { inTurn, reply, serveSite, text } from '../support/site.ts';
import { chromiumPath, hasChromium } from '../support/tools.ts';

const app = (source: string, headers = {}) =>
  text(`<title>Loading</title><div id="root"></div><script type="module">${source}</script>`, 'text/html', headers);
const titleFrom = (path: string) => `document.title = root.textContent = await (await fetch('${path}')).text();`;

test.skipIf(!hasChromium)("a page's requests keep to credentials, bans, Crawl-delay and Retry-After", async () => {
  const cors = { 'access-control-allow-origin': '*', 'access-control-allow-headers': '*' };
  const [api, banned] = [await serveSite({ '*': text('Answer', 'text/plain', cors) }), await serveSite({})];
  const signedIn = await serveSite({
    '/': app(
      `document.cookie = 'own=1';
       await Promise.allSettled([fetch('/logout'), fetch('${banned.seed}'), fetch('/data')]);
       const answer = await fetch('${api.seed}', { method: 'POST', headers: { 'X-App': '1' }, body: '{}' });
       document.title = root.textContent = await answer.text() + ' ' + document.cookie;`,
      { 'set-cookie': ['session=renewed', 'id=1; HttpOnly'] },
    ),
    '/data': text(''),
  });
  const slow = await serveSite({
    '/robots.txt': text('User-agent: *\nCrawl-delay: 0.5'),
    '/': app(`await fetch('/first'); ${titleFrom('/second')}`),
    '*': text('Slow'),
  });
  const busy = await serveSite({
    '/': app(titleFrom('/data')),
    '/data': inTurn(reply(429, { 'retry-after': '1' }), text('Busy')),
  });
  const broken = await serveSite({
    '/': app(`await fetch('/extras'); ${titleFrom('/data')}`),
    '/extras': reply(503, { 'retry-after': '0' }),
    '/data': text('Enough'),
  });

  const cli = await quickCommandLine();
  const seeds = [signedIn, slow, busy, broken].map(({ seed }) => seed);
  await cli.run('ban', banned.host);
  const flags = ['--render', 'always', '--browser', chromiumPath, '--allow-private', '--delay', '0'];
  await cli.run('crawl', ...seeds, '--name', 'c', '--cookie', 'session=given', '--header', 'X-Key: key', ...flags);

  const rows = await cli.rows('c');
  const titles = seeds.map((seed) => rows.find(({ url }) => url === seed).title);
  expect(titles).toEqual(['Answer session=renewed; own=1', 'Slow', 'Busy', 'Enough']);
  expect([signedIn.paths(), banned.requests]).toEqual([['/', '/data'], []]);
  expect(signedIn.requests.at(-1).headers).toMatchObject({ cookie: 'id=1; session=renewed; own=1', 'x-key': 'key' });
  expect(api.requests.at(-1).headers['x-app']).toBe('1');
  expect(api.requests.filter(({ headers }) => headers.cookie ?? headers['x-key'])).toEqual([]);
  const gaps = ({ requests }) => requests.slice(1).map(({ at }, index) => at - requests[index].at);
  expect(Math.min(...gaps(slow))).toBeGreaterThanOrEqual(500);
  expect(gaps(busy).at(-1)).toBeGreaterThanOrEqual(1000);
  expect(await cli.run('why', 'c', broken.seed)).toContain('429 or 503');
});

test.skipIf(!hasChromium)("a page's cookies keep their bytes and their attributes", async () => {
  const city = Buffer.from('city=Zürich').toString('latin1');
  const cookies = [city, 'app=1; Path=/app', 'safe=1; Secure', 'old=\xfc', 'renewed=1; Path=/app'];
  const site = await serveSite({
    '/': app(
      `document.cookie = 'renewed=2; Path=/app';
       await fetch('/app/data');
       await fetch('/data');
       document.title = root.textContent = document.cookie;`,
      { 'set-cookie': cookies },
    ),
    '*': text(''),
  });
  const cli = await quickCommandLine();
  await cli.run('crawl', site.seed, '--name', 'c', '--render', 'always', '--browser', chromiumPath, '--delay', '0');
  const sentTo = (path) =>
    site.requests
      .find((request) => request.path === path)
      .headers.cookie.split('; ')
      .sort();
  expect((await cli.rows('c'))[0].title).toBe('city=Zürich; safe=1');
  expect(sentTo('/data')).toEqual([city, 'old=\xfc', 'safe=1']);
  expect(sentTo('/app/data')).toEqual(['app=1', city, 'old=\xfc', 'renewed=2', 'safe=1']);
});

test.skipIf(!hasChromium)('a cookie that a script deletes is not sent', async () => {
  const site = await serveSite({
    '/': app(
      `await fetch('/set');
       for (const name of ['first', 'later', 'id']) document.cookie = name + '=; Max-Age=0';
       ${titleFrom('/data')}`,
      { 'set-cookie': ['first=1', 'kept=1', 'id=1; HttpOnly'] },
    ),
    '/set': text('', 'text/plain', { 'set-cookie': 'later=1' }),
    '/data': text('Done'),
  });
  const cli = await quickCommandLine();
  await cli.run('crawl', site.seed, '--name', 'c', '--render', 'always', '--browser', chromiumPath, '--delay', '0');
  expect(site.requests.find(({ path }) => path === '/data').headers.cookie).toBe('id=1; kept=1');
});

test.skipIf(!hasChromium)(
  'a page that a limit cut says so in its row, the summary and why, also after reparse',
  async () => {
    const site = await serveSite({
      '/': app(`root.innerHTML = '<a class="price" href="/sold">1</a>'`),
      '/sold': app(`root.textContent = 'Sold'`),
    });
    const cli = await quickCommandLine();
    const flags = ['--render', 'always', '--browser', chromiumPath, '--wait-for', '.price', '--timeout', '8s'];
    await cli.run('crawl', site.seed, '--name', 'c', '--delay', '0', ...flags);
    for (const isReparsed of [false, true]) {
      if (isReparsed) await cli.run('reparse', 'c', '--extract', 'text=#root', '--browser', chromiumPath);
      expect(await cli.rows('c')).toMatchObject([{ truncated: false }, { rendered: true, truncated: true }]);
      expect(await cli.run('status', 'c')).toContain('Rendered: 2 pages; 1 cut short at a limit');
      const why = await cli.run('why', 'c', '/sold');
      expect(why).toMatch(/may be incomplete.*nothing matched \.price/s);
      expect(why).not.toContain('--max-size');
    }
  },
);
