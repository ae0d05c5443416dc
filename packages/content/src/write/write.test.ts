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
    ['<div><p class=admonition-title>Note<p>a</div>', '**Note**\n\na'],
    ['<details><summary>a</summary>b</details>', '**a**\n\nb'],
    ['<h2><a href=#a>1. a</a><div>b</div><br>#</h2>', '## 1. a b \\#'],
    ['<hr>a<br>b<br><br>c<hr><hr>d<hr>', 'a  \nb\n\nc\n\n---\n\nd'],
    ['<ol reversed><li>a<li>b</ol>', '- 2\\. a\n- 1\\. b'],
    [
      '<ol reversed start=9><li>a<li value=4>b<li><pre>c</pre></ol>',
      '- 9\\. a\n\n- 4\\. b\n\n- 3\\.\n\n  ```\n  c\n  ```',
    ],
    ['<ol type=a start=26><li>x<li>y</ol>', '- z. x\n- aa. y'],
    ['<ol type=I start=48><li>x<li>y</ol>', '- XLVIII. x\n- XLIX. y'],
    ['<script type=math/tex>5\\% % half\n+ b \\\\% row\n+ c</script>', '$`5\\% + b \\\\ + c`$'],
    ['<ol start=-1><li>a<li>b</ol>', '- -1. a\n- 0\\. b'],
    ['<ol><li value=5>a<li>b</ol>', '5. a\n6. b'],
    ['<svg aria-label=Flow><text>a</text><g><text>b</text></g></svg><svg><text>c</text></svg>', 'Flow c'],
    ['a<svg><title>Share</title><path/></svg>', 'a'],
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

describe('superscripts, subscripts and note marks', () => {
  test.each([
    ['2<sup>31</sup> on the 1<sup>st</sup>, Acme<sup>®</sup>', '2^31 on the 1st, Acme®'],
    ['<b>2</b><sup><small><i>64</i></small></sup> 10<sup>−3</sup> 2<sup>1.5</sup>', '2^64 10^−3 2^(1.5)'],
    ['2<sup><i>n</i>+1</sup> 2<sup>2<sup>n</sup></sup> 2<sup>3</sup>5', '2^(n+1) 2^(2^n) 2^(3)5'],
    ['101<sub>2</sub> x<sub>i</sub> log<sub>2</sub>8 H<sub>2</sub>O', '101_2 x_i log_(2)8 H2O'],
    ['3<sup>1</sup>/<sub>2</sub> <sup>14</sup>C <sup>1</sup>1984', '3 1/2 14C ^(1)1984'],
    ['10<span style="vertical-align:super">6</span>', '10^6'],
    ['1984<sup><a href=#n>3</a></sup> 1985<a href=#n><sup>4</sup></a> 1986<a href=#n>5</a>', '1984[3] 1985[4] 1986[5]'],
    ['1984<sup><a href=#n>[3]</a></sup> 1985<sup>1,2</sup>', '1984[3] 1985^(1,2)'],
    ['2<sup>\n <small> 64 </small>\n</sup>rows', '2^64 rows'],
    ['<pre>2<sup>8</sup> - 1</pre>', '2^8 - 1'],
  ])('%s', (html, text) => expect(textOf(html)).toBe(text));
});

describe('formulas', () => {
  test.each([
    ['<math><mn>2</mn><mfrac><mn>1</mn> <mn>2</mn></mfrac></math>', '2\\frac{1}{2}'],
    [
      '<math><msqrt><mi>x</mi><mo>+</mo><mn>1</mn></msqrt><mroot><mn>8</mn><mn>3</mn></mroot></math>',
      '\\sqrt{x+1}\\sqrt[3]{8}',
    ],
    [
      '<math><msup><mn>10</mn><mn>64</mn></msup><msubsup><mi>x</mi><mi>i</mi><mn>2</mn></msubsup></math>',
      '10^{64}x_{i}^{2}',
    ],
    [
      '<math><munderover><mo>∑</mo><mi>i</mi><mi>n</mi></munderover><mi>sin</mi><mover><mi>x</mi><mo>¯</mo></mover></math>',
      '∑_{i}^{n}\\sin \\overline{x}',
    ],
    ['<math><mfenced><mn>1</mn><mn>2</mn></mfenced><mtext>5% off</mtext></math>', '(1,2)\\text{5\\% off}'],
    [
      '<math><mtable><mtr><mtd><mn>1</mn></mtd><mtd><mn>2</mn></mtd></mtr></mtable></math>',
      '\\begin{matrix}1 & 2\\end{matrix}',
    ],
    ['<math><mmultiscripts><mi>C</mi><mprescripts/><mn>6</mn><mn>14</mn></mmultiscripts></math>', '{}_{6}^{14}C'],
    ['<mjx-container><svg></svg><mjx-assistive-mml><math><mi>x</mi></math></mjx-assistive-mml></mjx-container>', 'x'],
    ['<span class=MathJax_Preview>x</span><span class=MathJax>x1</span><script type=math/tex>x_1</script>', 'x_1'],
    ['<img class=formulaInl src=f.png alt="$ a_1 $">', 'a_1'],
    ['<span class="math inline">a_1</span>', 'a_1'],
  ])('%s', (html, tex) => expect(markdownOf(html)).toBe(`$\`${tex}\`$`));
});

describe('ticks and crosses', () => {
  test.each([
    ['<td><svg aria-label=No><path/></svg>', 'No'],
    ['<td><div class=check> <svg><title>Included</title></svg></div>', 'Included'],
    ['<td><img src=/a.png alt=Yes>', 'Yes'],
    ['<td><img src="data:," alt=Partly>', 'Partly'],
    ['<td><img src=/icons/tick.png>', '✓'],
    ['<td><i class="fa fa-times"></i>', '✗'],
    ['<td><svg><use href="/all.svg#icon-check"/></svg>', '✓'],
    ['<td><img src=/new-york-times.jpg>', '![](https://example.org/new-york-times.jpg)'],
    ['<td><svg data-testid=CheckIcon></svg>', '✓'],
    [`<td><div title=a>${'<span></span>'.repeat(30)}b</div>`, 'b'],
    ['<td class=no>', '✗'],
    ['<td><input type=checkbox checked disabled>', '[x]'],
    ['<td><i class="bi bi-x"></i> Parking', '✗ Parking'],
    ['<td><i class=fa-check></i><span class=sr-only>Yes</span>', 'Yes'],
    ['<td><img src=/a.png alt=Boat>', '![Boat](https://example.org/a.png)'],
    ['<td class=no-wrap><i class="px-2 overflow-x-auto"></i>', ''],
  ])('%s', (cell, text) => {
    expect(markdownOf(`<table><tr><th>a<th>b<tr><td>c${cell}</table>`).split('\n')[2]).toBe(`| c | ${text} |`);
  });

  writes([['<ul><li><i class=fa-xmark></i>Parking<li><svg aria-label=Home></svg>Berth</ul>', '- ✗ Parking\n- Berth']]);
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
