import { expect, test } from 'vitest';
import { mainContent, plainContent } from '../main-content.ts';
import { parseTree } from '../tree/parse.ts';

const htmlOf = (markup: string, selectors = {}) =>
  mainContent(parseTree(markup, false).document, 'https://a.test/docs/', ['html'], selectors).html;

const PAGE = `<title>T</title><nav><a href="/">Home</a></nav><main><h1>Tides</h1><p class="ad">Buy</p></main>`;

test.each([
  [{}, '<main><h1>Tides</h1><p class="ad">Buy</p></main>'],
  [{ drop: ['.ad'] }, '<main><h1>Tides</h1></main>'],
  [{ content: 'h1, .ad' }, '<h1>Tides</h1>\n<p class="ad">Buy</p>'],
  [{ content: 'body', drop: ['main'] }, '<body><nav><a href="https://a.test/">Home</a></nav></body>'],
])('gives the content that %j chooses', (selectors, html) => {
  expect(htmlOf(PAGE, selectors)).toBe(html);
});

test.each([
  ['a<script>b()</script><style>p{}</style><!-- c -->', 'a'],
  ['<a href="javascript:b()" onclick="b()" style="top:0">a</a>', '<a>a</a>'],
  ['<base href="/v2/"><a href="b?c&amp;d">a</a>', '<a href="https://a.test/v2/b?c&amp;d">a</a>'],
  ['<img srcset="s.png 1x, l.png 2x" alt=\'"><\'>', '<img alt="&quot;&gt;&lt;" src="https://a.test/docs/l.png">'],
  ['&lt;script&gt;<br>', '&lt;script&gt;<br>'],
  ['<iframe srcdoc="<script>b()</script>"></iframe>', '<iframe></iframe>'],
])('cleans %s', (markup, html) => {
  expect(htmlOf(`<main>${markup}</main>`, { content: 'main' })).toBe(`<main>${html}</main>`);
});

test('gives a page past the limits as paragraphs', () => {
  expect(plainContent('<p>a &lt; b', 'https://a.test/', ['html']).html).toBe('<p>a &lt; b</p>');
});
