// With a visitor the scanner skips nothing, so it can be held to its own answers.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Markup } from './markup.ts';
import { scanHtml } from './scan-html.ts';
import { TAG_NAMES } from './tags.ts';

const VISITOR = { startTag() {}, endTag() {}, text() {} };

function scan(html, isXml, visitor) {
  const { facts, text } = scanHtml(new Markup(Buffer.from(html), 'UTF-8', isXml), 'links', undefined, visitor);
  return { facts, text: text.toString('latin1') };
}

function agrees(html, isXml = false) {
  expect(scan(html, isXml)).toEqual(scan(html, isXml, VISITOR));
}

const oneOf = (pieces) => fc.constantFrom(...pieces.split('|'));
const joined = (piece, maxLength) => fc.array(piece, { maxLength, size: 'max' }).map((pieces) => pieces.join(''));

test('skipping changes nothing that the scanner finds', () => {
  const text = oneOf(
    `a|b c|中文| |\n|\0|\v|&amp;|&amp|&lt;|&gt;|&quot;|&nbsp;|&nbsp|&ltx;|&#32;|&nGt;|&|;|${'long '.repeat(21)}`,
  );
  const inTag = oneOf(` |\t|\f|\r|/|=|="|='|"|'|>|<|x|href=u|=">"|${'y'.repeat(17)}`);
  const name = oneOf('p|DIV|nav|footer|noscript|x-y|h1|a|abbr|svg|template|script|title|meta|1|é');
  const tag = fc.tuple(oneOf('<|<|</'), name, joined(inTag, 5), oneOf('>|>|>|')).map((parts) => parts.join(''));
  const other = oneOf('<a href=/out>Sign <b>out</b></a>|<|</|<!--|-->|<![CDATA[|]]>');
  fc.assert(fc.property(joined(fc.oneof(text, text, tag, tag, other), 40), fc.boolean(), agrees), {
    seed: 7,
    numRuns: Number(process.env.RUNS ?? 3000),
  });
});

test('a page may end anywhere, whatever the page before it left in memory', () => {
  const html = `<p class="one > two" id='x' hidden=a>Fish &amp; chips&nbsp;to go, all day long</p><a href=u>u</a>`;
  for (let length = html.length; length >= 0; length--) agrees(html.slice(0, length));
});

test.each([2 ** 20, 2 ** 20 + 1, 3 * 2 ** 20])('a page of %i bytes whose text is longer than it', (size) => {
  agrees('<a href=u>u</a>'.padStart(size - 20, '&nGt;') + '<p>the end of a page');
});

test('the tables in assembly/skip.ts have room for every tag', () => {
  expect(TAG_NAMES.length).toBeLessThanOrEqual(512);
});
