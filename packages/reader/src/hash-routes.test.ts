import { expect, test } from 'vitest';
import { isSignOutUrl, parseRobots, resolveLocation, resolveUrl, rootOf } from '@crawlfleet/url';
import { ORIGIN, pathsOf, read } from './test-pages.ts';

const SHELL = '<title>Loading</title><div id=app></div><script src=/app.js></script>';
const anchors = (...hrefs: string[]) => hrefs.map((href) => `<a href="${href}">x</a>`).join('');
const linksOf = async (dom: string, options = {}) => pathsOf((await read(SHELL, { path: '/', dom, ...options })).links);

test("a rendered page is read from its DOM, and keeps its response's charset and digest", async () => {
  const type = 'text/html; charset=gbk';
  const plain = await read(SHELL, { type });
  const page = await read(SHELL, { type, dom: `<title>商店</title><script></script>${anchors('/中?q=中#/中')}` });
  expect(page).toMatchObject({ title: '商店', charset: 'GBK', digest: plain.digest, needsJavaScript: false });
  expect(pathsOf(page.links)).toEqual(['/%E4%B8%AD?q=%D6%D0#/%E4%B8%AD']);
  expect(page.textHash).not.toBe(plain.textHash);
});

test('only a rendered page has routes among its links', async () => {
  const html = anchors('#/a', '#!b', '/app#!/c?d=1#part', '#/%61', '#/', '#!', '#!/', '#part');
  expect(await linksOf(html)).toEqual(['/#/a', '/#!b', '/app#!/c?d=1', '/']);
  expect(pathsOf((await read(html, { path: '/' })).links)).toEqual(['/', '/app']);
});

test('`?id=` is dropped only where it names headings', async () => {
  const heading = (route: string) => `<h2 id="5" tabindex="-1"><a href="${route}?id=5" class="anchor">x</a></h2>`;
  const options = { path: '/#/guide' };
  expect(await linksOf(heading('#/guide') + anchors('#/faq?id=why'), options)).toEqual(['/#/guide', '/#/faq']);
  expect(await linksOf(heading('#/product'), options)).toEqual(['/#/product?id=5']);
});

test('--strip-param holds on both sides of the `#`', async () => {
  expect(await linksOf(anchors('/?ref=1#/a?ref=2&b=3'), { stripParam: ['ref'] })).toEqual(['/#/a?b=3']);
});

test('a route needs a browser, whatever its document holds', async () => {
  const html = '<p>Welcome.</p><script>location.href = "#/home"</script>';
  expect(await read(html, { path: '/#/a' })).toMatchObject({ needsJavaScript: true });
});

test('a route that signs out is known by its path or its text', async () => {
  expect(isSignOutUrl(`${ORIGIN}/#!logout`)).toBe(true);
  const { linkHints } = await read(SHELL, { path: '/', dom: '<a href="#/bye">Sign out</a><a href="#/">Sign out</a>' });
  expect([...linkHints!]).toEqual([[`${ORIGIN}/#/bye`, 'sign_out']]);
});

test('the scope and robots.txt see only what the server does', () => {
  expect(rootOf(`${ORIGIN}/docs/#/guide/setup`).folder).toBe('/docs/');
  const robots = parseRobots('User-agent: *\nDisallow: /app$\nDisallow: /*secret', 'crawlfleet');
  expect(robots.disallows(`${ORIGIN}/app#/a`)).not.toBeNull();
  expect(robots.disallows(`${ORIGIN}/#/secret`)).toBeNull();
});

test('a redirect passes a route on, and brings none of its own to a URL that had none', () => {
  expect(resolveLocation('/docs/', `${ORIGIN}/docs#/a`)).toBe(`${ORIGIN}/docs/#/a`);
  expect(resolveLocation('/docs/#/b', `${ORIGIN}/docs#/a`)).toBe(`${ORIGIN}/docs/#/b`);
  expect(resolveLocation('/docs/#/b', `${ORIGIN}/docs`)).toBe(`${ORIGIN}/docs/`);
  expect(resolveUrl(`${ORIGIN}/#/${'a'.repeat(9000)}`, undefined, { keepsRoute: true })).toHaveProperty('code');
});
