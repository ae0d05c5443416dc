import { parse } from 'parse5';
import { adapter } from 'parse5-htmlparser2-tree-adapter';
import { Element, Text } from 'domhandler';
import { describe, expect, test } from 'vitest';
import { toMarkdown } from './markdown.ts';
import { toText } from './text.ts';

const nodesOf = (html) =>
  parse(`<!doctype html><body>${html}`, { treeAdapter: adapter, scriptingEnabled: false }).children;
const markdownOf = (html) => toMarkdown(nodesOf(html), 'https://example.org/docs/page');
const textOf = (html) => toText(nodesOf(html));
const fence = (code, language = '') => `\`\`\`${language}\n${code}\n\`\`\``;
const writes = (cases) => test.each(cases)('%s', (html, markdown) => expect(markdownOf(html)).toBe(markdown));

describe('code', () => {
  writes([
    ['<pre>\n\n  a\n\n    *b*\n</pre>', fence('  a\n\n    *b*')],
    ['<pre>a<br><br>&nbsp;b<button>Copy</button></pre>', fence('a\n\n b')],
    ['<pre><div>a</div>\n<div><br></div><div>b<br></div><div>c</div>d</pre>', fence('a\n\nb\nc\nd')],
    ['<pre><span class=line>a</span><span class=line>b</span></pre>', fence('a\nb')],
    ['<pre><code class="hljs language-js">a <span class=comment>// b</span></code></pre>', fence('a // b', 'js')],
    ['<div class="highlight-c notranslate"><div class=highlight><pre>a</pre></div></div>', fence('a', 'c')],
    ['<div class=highlight-none><pre>a</pre></div>', fence('a')],
    ['<pre class="brush: c++; gutter: true">a</pre>', fence('a', 'c++')],
    ['<pre data-lang="`<b>">a</pre>', fence('a')],
    ['<pre><span class=linenos>1</span>a\n<span class=linenos>2</span><span class=ln>b</span></pre>', fence('a\nb')],
    ['<table><tr><td class=linenos><pre>1\n2</pre><td><pre>a\nb</pre></table>', fence('a\nb')],
    ['<pre class=line-numbers>1 2</pre><p>Line <span class=line-number>7</span>', `${fence('1 2')}\n\nLine 7`],
    ['<pre>```\na\n```</pre>', '````\n```\na\n```\n````'],
    [
      '<code>`a`</code> <code>b <i>c</i></code> <code><a href=d>e</a></code>',
      '`` `a` `` `b c` [`e`](https://example.org/docs/d)',
    ],
    ['<blockquote><ol><li>a<pre>b\n\nc</pre></ol></blockquote>', '> 1. a\n>\n>    ```\n>    b\n>\n>    c\n>    ```'],
  ]);
});

describe('tables', () => {
  writes([
    [
      '<table><caption>T</caption><tr><th>a<th>b<tr><td>c|d<td><pre>e|f</pre></table>',
      'T\n\n| a | b |\n| --- | --- |\n| c\\|d | `e\\|f` |',
    ],
    [
      '<table><tr><td rowspan=2>a<td>b<tr><td>c<tr><td colspan=99>d</table>',
      '|  |  |\n| --- | --- |\n| a | b |\n| a | c |\n| d |  |',
    ],
    [
      '<table><tr><th rowspan=2>a<th colspan=2>b<tr><th>c<th>d<tr><td>1<td>2<td><ul><li>x<li>y</ul></table>',
      '| a | b c | b d |\n| --- | --- | --- |\n| 1 | 2 | • x • y |',
    ],
    ['<table><thead><tr><th rowspan=0>a<th>b<tbody><tr><td>c<td>d</table>', '| a | b |\n| --- | --- |\n| c | d |'],
    ['<table><tr><td>a<td><h1>b</h1><p>c</table>', 'a\n\n# b\n\nc'],
    ['<table role=presentation><tr><td>a<td>b</table>', 'a\n\nb'],
    [
      '<table><tr><th>Name<th>Use<tr><td>a<td><pre>b\nc</pre><tr><td>d<td>e</table>',
      `Name: a\n\nUse:\n\n${fence('b\nc')}\n\n---\n\nName: d\n\nUse: e`,
    ],
  ]);

  test('keeps each of 8,000 rows', () => {
    const rows = Array.from({ length: 8000 }, (_, index) => `<tr><td>${index}<td>x`);
    const lines = markdownOf(`<table><tr><th>a<th>b${rows.join('')}</table>`).split('\n');
    expect(lines.slice(2)).toEqual(rows.map((_, index) => `| ${index} | x |`));
  });

  test('stays in proportion to the page, whatever the spans', () => {
    const html = `<table><tr><th>h<tr>${`<td colspan=1000 rowspan=0>${'a'.repeat(300)}`.repeat(100)}${'<tr><td>b'.repeat(2000)}`;
    const markdown = markdownOf(html);
    expect(markdown.match(/[ab]/g)).toHaveLength(32_000);
    expect(markdown.length).toBeLessThan(2 * html.length);
  });
});

describe('lists and other blocks', () => {
  writes([
    ['<ul><li>a<ol><li>b<li>c</ol><li></li><li>d</li><ul><li>e</ul></ul>', '- a\n  1. b\n  2. c\n- d\n  - e'],
    ['<ol start=9><li><p>a<p>b<li>c</ol>', '9. a\n\n   b\n\n10. c'],
    ['<ol><li><h2>a</h2>b<li><h2>c</h2></ol>', '## 1. a\n\nb\n\n## 2. c'],
    ['<ul><li><input type=checkbox checked>a</ul>', '- [x] a'],
    ['<dl><dt class=sig>f(<em>*a</em>)<dd>b<dt>c<dd>d</dl>', '- `f(*a)`\n\n  b\n\n- c\n\n  d'],
    ['<details><summary>a</summary>b</details>', '**a**\n\nb'],
    ['<h2><a href=#a>1. a</a><div>b</div><br>#</h2>', '## 1. a b \\#'],
    ['<hr>a<br>b<br><br>c<hr><hr>d<hr>', 'a  \nb\n\nc\n\n---\n\nd'],
    ['2<sup>31</sup> on the 1<sup>st</sup>', '2^31 on the 1st'],
    ['<span class=math>\\(a_1\\)</span><div class=math>\\[b\\]</div>', `$\`a_1\`$\n\n${fence('b', 'math')}`],
    [
      '<span class=katex><span><math><semantics><mi>x</mi><annotation encoding=application/x-tex>x^2</annotation></semantics></math></span><span>x2</span></span>',
      '$`x^2`$',
    ],
  ]);

  test('reads nesting of any depth', () => {
    let node = new Text('deep');
    for (let level = 0; level < 60_000; level++)
      node = new Element(['ul', 'li', 'b', 'blockquote'][level % 4], {}, [node]);
    expect(toMarkdown([node], 'https://example.org/')).toMatch(/^[-> ]{1,100}\*\*deep\*\*$/);
    expect(toText([node])).toMatch(/^[- ]*deep$/);
  });
});

describe('links and images', () => {
  writes([
    ['<a href="../a_(b)?c=)"> d </a>e', '[d](https://example.org/a_(b)?c=\\)) e'],
    ['<a href=" Java\nScript:a()">b</a> <a href="data:text/html,c">d</a><a href=e></a>', 'b d'],
    ['<a href=/a><h2>b</h2>c</a>', '## [b](https://example.org/a)\n\n[c](https://example.org/a)'],
    [
      '<img src=/dot.gif data-src=/a.png alt="[b]"><noscript><img src=/a.png></noscript>',
      '![\\[b\\]](https://example.org/a.png)',
    ],
    ['<img src="data:," srcset="/w_1,h_1.png 1x, /w_2,h_2.png 2x">', '![](https://example.org/w_2,h_2.png)'],
    ['<picture><source srcset=/a.webp> <img src=/blank.gif></picture>', '![](https://example.org/a.webp)'],
    ['a<img src=/count width=1 height=1>', 'a'],
  ]);
});

describe('escaping', () => {
  test.each(['snake_case a[0] 2 * 3 < 7 <= 8', 'C:\\dir AT&T ~5 #1 (a) b!', '-1 and 1.5', '#tag a|b'])(
    'leaves %s alone',
    (text) => expect(markdownOf(text.replaceAll('<', '&lt;'))).toBe(text),
  );

  writes([
    ['&lt;script> [a](b) &amp;lt;', '\\<script> [a]\\(b) \\&lt;'],
    ['1. a<br># b<br>===', '1\\. a  \n\\# b  \n\\==='],
    ['<b>a </b><i>b</i><i>c</i> d<b>(e)</b>f', '**a** _bc_ d(e)f'],
  ]);
});

test('writes text with a line for each row, and no markup', () => {
  const html = `<h1>A *b*</h1><p><a href=c>d</a> <img src=e alt=f><code>g</code><script>h</script><ul><li>i<li>j</ul>
    <table><tr><th>k<th>l<tr><td><p>m<p>n<td>o<br>p</table><blockquote><pre>q\n  r</pre></blockquote>`;
  expect(textOf(html)).toBe('A *b*\n\nd g\n\n- i\n- j\n\nk\tl\nm n\to p\n\nq\n  r');
});
