import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { describe, expect, test } from 'vitest';
import { exportedContent } from '../exported-content.ts';
import { documentOf } from '../test-documents.ts';

function read(source, wanted, type) {
  const document = documentOf(source, type);
  const content = (forms) => document.mainContent(forms, { content: 'body' });
  return exportedContent(content, document.body.capture.url, { forms: ['markdown'], ...wanted });
}
const chunksOf = async (source, chunkSize, type) => (await read(source, { chunkSize }, type)).chunks;
const piecesOf = async (...given) => (await chunksOf(...given)).map((chunk) => chunk.markdown);
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

test('each section is a chunk, and a heading with no words of its own goes with its subsection', async () => {
  expect(await chunksOf('<p>a<h1 id=t>Tides</h1><h2 id=e>Ebb</h2><p>b<h2>Flood</h2><p>c', 100)).toEqual([
    { anchor: null, headings: [], markdown: 'a' },
    { anchor: 'e', headings: ['Tides', 'Ebb'], markdown: '# Tides\n\n## Ebb\n\nb' },
    { anchor: 't', headings: ['Tides', 'Flood'], markdown: '## Flood\n\nc' },
  ]);
});

test('a paragraph is cut between sentences, and its heading stays with the first', async () => {
  const sentence = 'The tide turns at noon, and the boats go out.';
  const two = `${sentence} ${sentence}`;
  expect(await piecesOf(`<h2>Ebb</h2><p>${two} ${two}`, 100)).toEqual([`## Ebb\n\n${two}`, two]);
});

test('code is cut between lines, and each piece has the fence', async () => {
  const lines = times(40, (index) => `  step(${index});`);
  const pieces = await piecesOf(`<pre class=language-js>${lines.join('\n')}</pre>`, 100);
  expect(pieces.flatMap((piece) => /^```js\n([^]*)\n```$/.exec(piece)[1].split('\n'))).toEqual(lines);
});

test('each piece of a table has the header, and a cut cell stays in its column', async () => {
  const rows = `${'<tr><td>Hull<td>noon'.repeat(20)}<tr><td>Leith<td>${'late '.repeat(100)}`;
  const pieces = await piecesOf(`<table><tr><th>Port<th>Time${rows}</table>`, 120);
  for (const piece of pieces) expect(piece).toMatch(/^\| Port \| Time \|\n\| --- \| --- \|\n\| /);
  expect(pieces.at(-1)).toMatch(/\n\| {2}\| late[ a-z]* \|$/);
  expect(pieces.join().match(/Hull|late/g)).toHaveLength(120);
});

test('a list keeps its numbers', async () => {
  const pieces = await piecesOf(`<ol>${'<li>Haul the rope in'.repeat(30)}</ol>`, 100);
  expect(pieces.join('\n').split('\n')).toEqual(times(30, (index) => `${index + 1}. Haul the rope in`));
});

test.each(['😀', '👩‍👩‍👧‍👦', 'e\u0301\u0302', '🇫🇷'])('%s is not cut in two', async (character) => {
  const pieces = await piecesOf(`<p>${character.repeat(200)}`, 101);
  expect(pieces.join('')).toBe(character.repeat(200));
  for (const piece of pieces) expect(piece.replaceAll(character, '')).toBe('');
});

test('an address that is longer than a chunk follows its text', async () => {
  const url = `https://site.example/${'a'.repeat(300)}`;
  expect((await piecesOf(`<a href=${url}>Far</a>`, 100)).join('')).toBe(`Far${url}`);
});

test('whatever the page, no chunk is too long and a parser reads back every letter in order', async () => {
  const bits = ['ж', 'щ ', 'Ю. ', '😀', '*', '`', '```', '_', '|', '\n', '<br>', ' ', '&lt;', '#', '[', '\\'];
  const text = fc
    .array(fc.tuple(fc.constantFrom(...bits), fc.constantFrom(1, 1, 3, 40, 150)), { minLength: 1, maxLength: 4 })
    .map((parts) => parts.map(([bit, count]) => bit.repeat(count)).join(''));
  const several = (part) => fc.array(part, { minLength: 1, maxLength: 3 }).map((parts) => parts.join(''));
  const within = (tags: string[], part: fc.Arbitrary<string>) =>
    fc.tuple(fc.constantFrom(...tags), part).map(([tag, inner]) => `<${tag}>${inner}</${tag.split(' ')[0]}>`);
  const inline = several(fc.oneof(text, within(['b', 'code', 'a href=/x', `a href=/${'y'.repeat(90)}`], text)));
  const row = several(within(['td', 'td colspan=20'], inline)).map((cells) => `<tr>${cells}`);
  const { block } = fc.letrec((tie) => ({
    block: several(
      fc.oneof(
        { maxDepth: 2 },
        within(['p', 'h2', 'h3'], inline),
        within(['pre'], text),
        several(row).map((rows) => `<table><tr><th>a<th>b${rows}</table>`),
        within(['blockquote'], tie('block')),
        within(['ul', 'ol start=99999'], several(within(['li'], tie('block')))),
      ),
    ),
  }));
  const parser = new MarkdownIt();
  const lettersOf = (markdown) => parser.render(markdown).replace(/[^жщЮ😀]/gu, '');
  const holds = async (html, depth, size) => {
    const page = '<ol start=99999><li>a<blockquote>'.repeat(depth) + html;
    const pieces = await piecesOf(page, size);
    expect(pieces.filter((piece) => piece.length > size || /\p{Cs}/u.test(piece))).toEqual([]);
    expect(pieces.map(lettersOf).join('')).toBe((await read(page)).markdown.replace(/[^жщЮ😀]/gu, ''));
  };
  const page = fc.asyncProperty(block, fc.constantFrom(0, 0, 9), fc.constantFrom(100, 173, 600), holds);
  await fc.assert(page, { seed: 1, numRuns: 40 });
});

describe('without addresses', () => {
  const unlinked = async (source, type) => (await read(source, { linkUrls: false }, type)).markdown;

  test('a link leaves its text, and an image its alt text', async () => {
    const html = `<p>See <a href=/a><b>the</b> tides</a><img src=/b.png alt=chart>now<img src=/c.png>
      <ul><li><a href=/d><img src=/d.png></a><li><a href=/e>Ebb</a></ul><pre>[kept](http://x)</pre>`;
    expect(await unlinked(html)).toBe('See **the** tides chart now\n\n- Ebb\n\n```\n[kept](http://x)\n```');
  });

  test('a Markdown file loses them too, however they are written', async () => {
    const file = '---\ntitle: T\n---\n[a](/a) [b][1] <a href="/c">c</a> Vec<String>\n\n[1]: /b';
    expect(await unlinked(file, 'text/markdown')).toBe('```yaml\ntitle: T\n```\n\na b c Vec\\<String>');
  });

  test('a file that has none stays as it is', async () => {
    expect(await unlinked('Tides\n=====\n* a', 'text/markdown')).toBe('Tides\n=====\n* a');
    expect(await unlinked('[a](/a)', 'text/plain')).toBe('```\n[a](/a)\n```');
  });
});

test('a Markdown file keeps its footnotes, and is refused if it nests too deep to be read whole', async () => {
  expect((await piecesOf('a[^1]\n\n[^1]: Ibid.', 100, 'text/markdown'))[0]).toMatch(/^a\[\^1\]\n\n.*Ibid\.$/);
  await expect(piecesOf(`${'>'.repeat(150)} a`, 100, 'text/markdown')).rejects.toThrow('nests 100 deep');
});

test('Markdown files and plain text are cut too', async () => {
  expect(await chunksOf('# A\n\none\n\n```\n# no heading\n```\n\n## B\n\ntwo', 100, 'text/markdown')).toEqual([
    { anchor: null, headings: ['A'], markdown: '# A\n\none\n\n```\n# no heading\n```' },
    { anchor: null, headings: ['A', 'B'], markdown: '## B\n\ntwo' },
  ]);
  const lines = times(50, (index) => `line ${index}`);
  const pieces = await piecesOf(lines.join('\n'), 100, 'text/plain');
  expect(pieces.flatMap((piece) => /^```\n([^]*)\n```$/.exec(piece)[1].split('\n'))).toEqual(lines);
});
