import { expect, test } from 'vitest';
import { documentOf } from '../test-documents.ts';

const read = (html) => ({ ...documentOf(html).mainContent(['text']), ...documentOf(html).mainContent(['sections']) });

test.each([
  ['<h2 id=tides>Tides</h2>', 'tides'],
  ['<h2><a name=tides></a>Tides</h2>', 'tides'],
  ['<h2><span id=tides>Tides</span></h2>', 'tides'],
  ['<h2><a id=tides class=anchor href=#tides></a>Tides</h2>', 'tides'],
  ['<p><a name=tides></a></p> <h2>Tides</h2>', 'tides'],
  ['<div id=tides><div><h2>Tides</h2></div></div>', 'tides'],
  ['<section id=tides><span id=index-0></span><h2>Tides<a href=#tides>¶</a></h2></section>', 'tides'],
  ['<h2 id="marée 50%#">Tides</h2>', 'mar%C3%A9e%2050%25%23'],
  ['<h2>Tides</h2>', null],
  ['<h2>Tides<a href=#missing>¶</a></h2>', null],
  ['<div id=popup></div><h2>Tides</h2>', null],
  ['<div id=far>Words<h2>Tides</h2></div>', null],
  ['<p id=twice>Words</p><h2 id=twice>Tides</h2>', null],
  ['<h2 id="page=3">Winds</h2><h2 id="page=3">Tides</h2>', 'page=3'],
])('the anchor of %s is %s', (html, anchor) => {
  expect(read(`<main><p>First</p>${html}</main>`).sections.at(-1)).toEqual({
    anchor,
    headings: ['Tides'],
    text: 'Tides',
  });
});

test('sections make up the text, and have the nearest anchor of the headings above them', () => {
  const { text, sections } = read('<p>a<h1 id=one>One</h1><p>b<hr><h3>Deep</h3><ul><li>c</ul><h2 id=two>Two</h2><p>d');
  expect(sections).toEqual([
    { anchor: null, headings: [], text: 'a' },
    { anchor: 'one', headings: ['One'], text: 'One\n\nb' },
    { anchor: 'one', headings: ['One', 'Deep'], text: 'Deep\n\n- c' },
    { anchor: 'two', headings: ['One', 'Two'], text: 'Two\n\nd' },
  ]);
  expect(sections.map((section) => section.text).join('\n\n')).toBe(text);
});
