import { describe, expect, test } from 'vitest';
import { documentOf } from '../test-documents.ts';

const contentOf = (html) => documentOf(`<!doctype html><body>${html}`).mainContent(['markdown']);
const writes = (cases) =>
  test.each(cases)('%s', (html, markdown) => {
    const document = documentOf(`<!doctype html><body>${html}`);
    const before = document.$.html();
    expect(document.mainContent(['markdown']).markdown).toBe(markdown);
    expect(document.$.html()).toBe(before);
  });
const fence = (code, language = '') => `\`\`\`${language}\n${code}\n\`\`\``;

describe('streamed content', () => {
  const pending = (id, fallback = 'Wait') => `<!--$?--><template id="B:${id}"></template>${fallback}<!--/$-->`;
  const segment = (id, html) => `<div hidden id="S:${id}">${html}</div>`;
  writes([
    [`<main>a ${pending(0)} c</main>${segment(0, 'b')}`, 'a b c'],
    [`<main>${pending(0, `<!--$-->Wait<!--/$-->more`)} b</main>${segment(0, 'a')}`, 'a b'],
    [
      `<main>${pending(0)}</main>${segment(0, `a ${pending(1)}<p><template id="P:2"></template></p>`)}${segment(2, 'c')}${segment(1, 'b')}`,
      'a b\n\nc',
    ],
    [`<main>${pending(0)} ${pending(1)}</main>${segment(1, 'a')}<script>$RC("B:0","S:1")</script>`, 'a Wait'],
    [
      `<table><tbody><tr><th>a<th>b</tr>${pending(0, '')}</table><table hidden><tbody id="S:0"><tr><td>c<td>d</table>`,
      '| a | b |\n| --- | --- |\n| c | d |',
    ],
    [
      `<main><template id="B:0"></template>a <template id="B:1"></template></main>${segment(0, '')}${segment(1, 'b')}`,
      'a b',
    ],
    [`<main>a</main>${segment(0, `<p>${pending(0)}</p>`)}`, 'a'],
  ]);

  test('a chain that nests too deep gives plain text', () => {
    const chain = Array.from({ length: 1100 }, (_, id) => segment(id, `<b>a${pending(id + 1, '')}</b>`));
    expect(contentOf(pending(0) + chain.join('')).note.message).toMatch(/nest more than/);
  });
});

describe('shadow roots', () => {
  const host = (shadow, light, slot = '') =>
    `<x-y ${slot}><template shadowrootmode=open>${shadow}</template>${light}</x-y>`;
  writes([
    [
      host(
        '<h2><slot name=t>None</slot></h2><slot></slot> <slot name=u>c</slot>',
        'b<span slot=t>a</span><i slot=v>d</i>',
      ),
      '## a\n\nb c',
    ],
    [host(`a ${host('b <slot></slot> e', '<slot></slot>')}`, host('c <slot></slot>', 'd')), 'a b c d e'],
    ['a<template>b</template>', 'a'],
  ]);
});

describe('TeX in the text', () => {
  const mathJax = '<script src=/mathjax/tex.js></script>';
  writes([
    [
      `${mathJax}<p>If \\(a*b\\) or $x_1$, pay $5 or $6:<br>$$a \\\\<br>b$$`,
      `If $\`a*b\`$ or $\`x_1\`$, pay $5 or $6:\n\n${fence('a \\\\ b', 'math')}`,
    ],
    [
      `${mathJax}\\begin{align*}a&=b\\end{align*}<code>\\(a\\)</code>`,
      `${fence('\\begin{align*}a&=b\\end{align*}', 'math')}\n\n\`\\(a\\)\``,
    ],
    [`<script>MathJax = { tex: { inlineMath: [['$', '$']] } }</script>$n$`, '$`n`$'],
    ['<span class=math>\\(a_1\\)</span><div class=math>\\[b\\]</div>', `$\`a_1\`$\n\n${fence('b', 'math')}`],
    ['\\(\\alpha_{1}\\), $$ and $$, $HOME/$USER', '$`\\alpha_{1}`$, $$ and $$, $HOME/$USER'],
  ]);
});

describe('Doxygen', () => {
  writes([
    [
      `<table class=mlabels><tr><td><table class=memname><tr><td>f<td>(<td>)</table>
<td><span><span>inline</span><span>static</span></span></table><div class="dynheader closed"><img src=c.png alt=+> Graph</div>`,
      `${fence('f()')}\n\ninline, static\n\nGraph`,
    ],
    [
      `<div class=fragment><div class=line><span class=lineno>1</span>&nbsp;a <span class=comment>// b</span></div>
<div class=line><span class=lineno>2</span>&nbsp;</div>\n<div class=line>  c</div><div class=ttc>Tip</div></div><div class=ttc>Tip</div>`,
      fence('a // b\n\n  c'),
    ],
    [
      `<h2 class=memtitle><span class=permalink><a href=#f>◆ </a></span>f()</h2><table class=memname>
<tr><td class=memname>int f <td>(<td>int&nbsp;<td><em>a</em>, <tr><td><td><td>long<td>b<tr><td><td>)</table>`,
      `## f()\n\n${fence('int f(int a, long b)')}`,
    ],
    [
      `<table class=memberdecls><tr class=heading><td><h2>Functions</h2><tr class=memitem:1><td>int<td>f ()
<tr class=memdesc:1><td>&nbsp;<td>Counts.<br><tr class=separator:1><td>&nbsp;<tr class=memitem:2><td>void<td>g ()</table>`,
      '## Functions\n\n- int f ()  \n  Counts.\n- void g ()',
    ],
  ]);
});

test('an article keeps the words that stand for a cell’s icon', () => {
  const prose = '<p>The harbour board met to hear how the dredging had gone, and whether it was done.</p>'.repeat(5);
  const table = '<table><tr><th>a<th>b<tr><td>Parking<td><svg></svg><span class=sr-only>No</span></table>';
  const { markdown } = contentOf(`<meta property=og:type content=article><article>${prose}${table}${prose}</article>`);
  expect(markdown).toContain('| Parking | No |');
});

describe('menus of options', () => {
  writes([
    ['<form><select><option>Search the manual<option>Search the news</select></form><h1>Fees</h1>', '# Fees'],
    ['<h1>Fees</h1><form><label><input type=radio>This site</label><input name=q></form>', '# Fees'],
    ['<h1>Boots</h1><select name=size><option>41<option>42</select>', '# Boots\n\n41 / 42'],
  ]);
});
