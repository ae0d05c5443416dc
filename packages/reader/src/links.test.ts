import { expect, test } from 'vitest';
import { ORIGIN, pathsOf, read } from './test-pages.ts';

test.each([
  ['<a href=/a?x rel="noopener NoFollow">Edit</a><a href=/b rel=nofollow>', { '/a?x': 'action', '/b': 'nofollow' }],
  ['<base href=//b.test><a href=/?x rel=nofollow>', { 'http://b.test/?x': 'nofollow' }],
  ['<a href=/a?x rel=nofollow></a><a href=/a?x#top></a><a href=/b?x></a><a href=/b?x rel=nofollow>', {}],
  ['<a href=/a></a><a href=/a><b>Sign</b>&nbsp;out</a> now or later<a href=../a></a>', { '/a': 'sign_out' }],
  ['<a href=/a>Log out<a href=/b>D&eacute;connexion', { '/a': 'sign_out', '/b': 'sign_out' }],
  ['<a href=/a title="Log out"><svg/></a><a href=/b><img alt=Logout></a>', { '/a': 'sign_out', '/b': 'sign_out' }],
  ['<a href=/a>How to sign out</a><a href=/b></a>Sign out<a href=/c title=Logout>Manual</a>', {}],
  ['<a href=/imap#logout>logout()</a><a href=/ onclick=leave()>Sign out</a>', {}],
])('hints of %s', async (html, expected) => {
  const { linkHints = [] } = await read(html);
  expect(Object.fromEntries([...linkHints].map(([url, hint]) => [url.replace(ORIGIN, ''), hint]))).toEqual(expected);
});

test('reads a label in a legacy charset', async () => {
  const body = Buffer.from('<a href=/a>\xcd\xcb\xb3\xf6</a>', 'latin1');
  expect((await read(body, { type: 'text/html; charset=gbk' })).linkHints?.get(`${ORIGIN}/a`)).toBe('sign_out');
});

test.each([
  ['<meta name=HarbourBot content=nofollow>', '', true],
  ['<p>', 'otherbot: noindex, harbourbot: nofollow', true],
  ['<meta name=robots content=nofollow>', '', true],
  ['<meta name=crawlfleet content=nofollow>', 'crawlfleet: nofollow', false],
])("%s and the header %j answer to the user agent's name", async (html, header, nofollow) => {
  expect(await read(html, { userAgent: 'Harbourbot/1.0', headers: [['X-Robots-Tag', header]] })).toMatchObject({
    nofollow,
  });
});

test('a link that was seen on other pages resolves as it would alone', async () => {
  const references = [
    'a',
    'a#x',
    'a#y',
    'a #x',
    'a&#35;x',
    'a&#98;',
    '../a',
    '.',
    '?q',
    '#x',
    'http:a',
    'http:?r',
    '/a#x',
  ];
  for (const path of ['/one/page', '/one/other?p', '/two/page', '/one/page']) {
    for (const reference of references) {
      const expected = new URL(reference.replace('&#35;', '#').replace('&#98;', 'b'), ORIGIN + path).href.split('#')[0];
      expect((await read(`<a href="${reference}">x</a>`, { path })).links).toEqual([expected]);
    }
  }
});

const hintOf = async (href, label, rel = '') => {
  const { linkHints } = await read(`<a href="${href}" rel="nofollow ${rel}">${label}</a>`, {
    path: '/top-rate?q=rope',
  });
  return [...linkHints.values()].join();
};

test.each([
  ['?q=rope&zz=2', '2'],
  ['/list/page/2?q=rope', ' Next&nbsp;page &raquo;'],
  ['?cursor=abc', 'Load more'],
  ['?o=40', '&rsaquo;'],
  ['?o=40', '41–60'],
  ['?o=40', '<img alt="Nächste Seite">'],
  ['?o=40', 'Onward', 'next'],
  ['?q=rope&offset=40', '<svg/>'],
])('%s as %j is a pager and no action', async (...link) => {
  expect(await hintOf(...link)).toBe('nofollow');
});

test.each([
  ['?q=rope&stars=4', '4'],
  ['/vote?id=7', '12'],
  ['?addToCart=7&page=2', 'Next'],
  ['?id=7', '+1'],
  ['?q=rope&page=2&do=edit', 'Edit'],
  ['/trash?page=2', 'Throw away'],
])('%s as %j is an action', async (...link) => {
  expect(await hintOf(...link)).toBe('action');
});

test('a declarative shadow root gives its links, but not a title, base or robots rule', async () => {
  const page = await read(`<x-y><template shadowrootmode=closed><title>no</title><base href=/no/>
    <meta name=robots content=nofollow><template><a href=inert></a></template><a href=a></a></template></x-y>
    <template><template shadowrootmode=open><a href=inert></a></template><a href=inert></a></template>
    <template shadowrootmode=other><a href=inert></a></template><title>page</title><a href=b>`);
  expect([page.title, pathsOf(page.links)]).toEqual(['page', ['/dir/a', '/dir/b']]);
});

test('a srcdoc frame gives its links, by its own base or its parent’s, and none of its text', async () => {
  const frame = (html) => `<iframe srcdoc="${html.replaceAll('&', '&amp;').replaceAll('"', '&quot;')}"></iframe>`;
  const inner = frame('<base href=in/><a href="b?x=1&amp;y=é">B</a><a href=/bye>Sign out</a>');
  const page = await read(`<base href=/top/>Text${frame(`<a href=a>A</a>${inner}`)}`);
  expect(pathsOf(page.links)).toEqual(['/top/a', '/top/in/b?x=1&y=%C3%A9', '/bye']);
  expect([...page.linkHints]).toEqual([[`${ORIGIN}/bye`, 'sign_out']]);
  expect(page.textHash).toBe((await read('Text')).textHash);
  expect((await read(`<meta name=robots content=nofollow>${inner}`)).links).toEqual([]);
});
