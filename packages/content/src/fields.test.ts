import { expect, test } from 'vitest';
import { checkExtract } from './check-selectors.ts';
import { MAX_FIELD_LENGTH, selectFields } from './fields/select.ts';
import { documentOf } from './test-documents.ts';
import { MAX_TREE_DEPTH, MAX_TREE_ELEMENTS } from './tree/parse.ts';

const read = (html, type, extract) => selectFields(documentOf(html, type).$, extract).fields;
const fieldsOf = (html, ...extract) => read(html, 'text/html', extract);

test('gives text and attributes from the tree that a browser builds', async () => {
  const html = '<h1> A\n<b>&amp;</b> B</h1><table><tr><td>1<td>2</table><a>x</a><a href="mailto:a@b" data-Id=7>y</a>';
  const extract = ['h=H1', 'cells=tbody td', 'mail = a[href*="@"]@href', 'id=a@data-Id', 'none=video'];
  await checkExtract(extract);
  expect(fieldsOf(html, ...extract)).toEqual({
    h: ['A & B'],
    cells: ['1', '2'],
    mail: ['mailto:a@b'],
    id: ['7'],
    none: [],
  });
});

test.each([
  ['<p>One.</p><p>Two.</p>a<br>b<style>.x{}</style>', 'One. Two. a b'],
  ['un<b>bro</b><!-- x -->ken <i> and </i>\n apart&nbsp;', 'unbroken and apart\u00a0'],
  ['<ul><li>a<li>b</ul><table><tr><th>c<td>d<tr><td>e</table><select><option>f<option>g</select>', 'a b c d e f g'],
  ['a<script>x</script><template>x</template><noscript>x</noscript><svg><title>x</title></svg><video>x</video>b', 'ab'],
  ['a<p hidden>x</p><b style="color:red; DISPLAY: none !important">x</b><dialog>x</dialog>b', 'ab'],
  ['<p hidden=until-found>a</p><p style="--display:none">b</p><details><summary>c</summary>d</details>', 'a b c d'],
  ['Run:<pre>if a:\n  <b>b</b><br><br>c\n</pre>Done', 'Run: if a:\n  b\n\nc\nDone'],
  ['<pre>\n\n  a<div>b</div><div>c</div></pre>', '  a\nb\nc'],
])('gives the text that a reader sees of %j', async (html, text) => {
  expect(fieldsOf(`<main>${html}</main>`, 'text=main')).toEqual({ text: [text] });
});

test('gives a script or a style untouched, and reads a hidden element that is asked for', async () => {
  const source = '\n  {"a":  "<p>b  &amp; c</p>"} // d\n';
  const html = `<title> A  b</title><script>${source}</script><style>${source}</style>
    <p hidden>x<br>y</p><template><i>t</i></template><pre><code>a\n  b</code></pre>`;
  expect(fieldsOf(html, 'source=script, style', 'hidden=title, p, template', 'code=code')).toEqual({
    source: [source, source],
    hidden: ['A b', 'x y', 't'],
    code: ['a\n  b'],
  });
});

test('reads XHTML', async () => {
  const fields = read('<html><script/><p>&eacute;<![CDATA[<]]></p></html>', 'application/xhtml+xml', ['p=p']);
  expect(fields).toEqual({ p: ['é<'] });
});

test.each([
  [['h1'], 'bad_extract'],
  [['a[rel=next]'], 'bad_extract'],
  [['=h1'], 'bad_extract'],
  [['x='], 'bad_extract'],
  [['x=a@'], 'bad_extract'],
  [['x=a', 'x=b'], 'bad_extract'],
  [['x=a['], 'bad_selector'],
  [['x=a >'], 'bad_selector'],
  [['x=a::text'], 'bad_selector'],
  [['x=div a:nope'], 'bad_selector'],
  [['x=//div'], 'bad_selector'],
])('refuses %j', async (specs, code) => {
  await expect(checkExtract(specs)).rejects.toMatchObject({ code, field: 'extract' });
});

test('finds what lies under deep nesting', async () => {
  const fields = fieldsOf(`${'<div>'.repeat(20_000)}<h1>under</h1>`, 'h=h1');
  expect(fields.h).toEqual(['under']);
  const { parents } = fieldsOf('<div id=d>'.repeat(2000), 'parents=div:has(> div)@id');
  expect(parents.length).toBeLessThanOrEqual(MAX_TREE_DEPTH);
});

test('limits elements and text, but not matches', async () => {
  expect(fieldsOf(`<p>a</p>${'<br>'.repeat(MAX_TREE_ELEMENTS)}<p>b`, 'p=p')).toEqual({ p: ['a'] });
  expect(fieldsOf('<p>a'.repeat(2000), 'p=p').p).toHaveLength(2000);
  expect(fieldsOf(`<p>${'a'.repeat(600_000)}`.repeat(3), 'p=p').p.join('')).toHaveLength(MAX_FIELD_LENGTH);
});
