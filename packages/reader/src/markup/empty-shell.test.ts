import { expect, test } from 'vitest';
import { read } from '../test-pages.ts';

const needsBrowser = async (body: string) =>
  (await read(`<!doctype html><title>A page</title><body>${body}<script src=/app.js></script>`)).needsJavaScript;

const PROSE = '<p>The harbour opens at six, and the first ferry leaves half an hour later.</p>'.repeat(20);
const LINKS = Array.from({ length: 60 }, (_, index) => `<li><a href=/${index}>Department ${index}</a>`).join('');
const ROOT = '<div id=root></div>';

test.each(
  Object.entries({
    'nothing but a script': '',
    'an empty root': ROOT,
    'a custom element': '<shop-front></shop-front>',
    'a long footer': `${ROOT}<footer>${PROSE}</footer>`,
    'a footer by its class': `<div class="dark site-footer">${PROSE}</div><div class=view></div>`,
    'a footer without a name': `${ROOT}<p>© The Harbour Company. <a href=/terms>Terms</a></p>`,
    'a header and navigation': `<header><img src=logo.png><form><input></form></header><nav>${LINKS}</nav><main></main>`,
    'a menu without a name': `<ul>${LINKS}</ul>${ROOT}`,
    'navigation within the root': `<div id=app><div role=navigation>${LINKS}</div><div><div></div></div></div>`,
    'a noscript notice': `<noscript>${PROSE}</noscript>${ROOT}`,
    'a heading and a noscript notice': '<h1>Shop</h1><noscript>This needs JavaScript.</noscript>',
    'a notice in the root': '<div id=app><p>Please enable JavaScript to continue.</p></div>',
    'a spinner': '<h1>Shop</h1><div class="big spinner"><svg><circle/></svg></div>',
    'a spinner as an image': '<div class=centre><img src=/img/loading.gif></div>',
    'a loading notice': '<h1>Shop</h1><p>Loading products&hellip;</p>',
    'a placeholder in another language': '<div id=app>Ladataan</div>',
    'an empty list under a heading': '<h1>Products</h1><ul id=products></ul>',
    'an unfilled template': '<h1>{{ title }}</h1><a href=/>Home</a>',
    'a large state': `<h1>Shop</h1><script>window.__STATE__ = ${JSON.stringify({ html: PROSE.repeat(100) })}</script>`,
    'a state as JSON': `<h1>Shop</h1><script type=application/json>${JSON.stringify([PROSE, PROSE])}</script>`,
    'a script that writes': `<h1>Quotes</h1><script>for (const q of all) document.write('<p>' + q)</script>`,
  }),
)('a page with %s needs a browser', async (_, body) => {
  expect(await needsBrowser(body)).toBe(true);
});

test.each(
  Object.entries({
    'a root that the server filled': `<div id=root>${PROSE}</div><noscript>Enable JavaScript</noscript>`,
    'a short root that the server filled': '<div id=app><h1>Sold out</h1></div>',
    'an empty root beside its text': `${ROOT}${PROSE}`,
    'one sentence': '<h1>Contact</h1><p>Call the harbour master.</p><div id=modal></div><div class=clear></div>',
    'one link': '<a href=/x>x</a>',
    'only navigation': `<nav>${LINKS}</nav>`,
    'one image': '<img src=/uploads/1.jpg loading=lazy>',
    'many images': `${'<img src=1.jpg>'.repeat(9)}<div id=viewer></div>`,
    frames: '<iframe src=/map></iframe>',
    'a form': '<form><input name=q></form><div id=results></div>',
    'a wrapper that names its parts': `<div class="has-sidebar menu-open loading">${PROSE}</div>${ROOT}`,
    'navigation that is left open': `<nav>${LINKS}<main>${PROSE}</main>${ROOT}`,
    'a heading about loading': '<h1>Loading dock hours</h1>',
    'a script that writes the year': '<p>Closed.</p><script>document.write(new Date().getFullYear())</script>',
  }),
)('a page with %s needs none', async (_, body) => {
  expect(await needsBrowser(body)).toBe(false);
});

test('a page without scripts needs none, however empty', async () => {
  expect((await read(`${ROOT}<script type=application/ld+json>{}</script>`)).needsJavaScript).toBe(false);
});

test('elements that are never closed, or never opened, are read in one pass', async () => {
  expect(await needsBrowser('<div>'.repeat(50_000) + '</span>'.repeat(50_000))).toBe(true);
});
