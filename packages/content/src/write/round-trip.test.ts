// Whatever the page says, a Markdown parser must read back the same text, and no markup that the page did not have.
import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { parse } from 'parse5';
import { adapter } from 'parse5-htmlparser2-tree-adapter';
import { expect, test } from 'vitest';
import { toMarkdown } from './markdown.ts';

const RUNS = { seed: 1, numRuns: 600 };
const parser = new MarkdownIt({ html: true });
parser.validateLink = () => true;

const PIECES = [
  ...Array.from('ab1é中😀“€  \n\t\u00a0\\`*_~[]()<>&#!|-+=:.;$"'),
  ...'**,__,~~,```,~~~,---,1. ,- ,# ,](,]: ,&amp;,&#35;,<b>,<!--,<a@b.c>'.split(','),
  ...'[a](javascript:b),<http://a>,[a]: b,-|-,    '.split(','),
];
const source = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 5 }).map((pieces) => pieces.join(''));
const escapeHtml = (text) => text.replace(/[&<"]/g, (character) => `&#${character.charCodeAt(0)};`);
const text = source.map(escapeHtml);
const several = (part) => fc.array(part, { minLength: 1, maxLength: 4 }).map((parts) => parts.join(''));
const within = (tags: string[], part: fc.Arbitrary<string>) =>
  fc.tuple(fc.constantFrom(...tags), part).map(([tag, inner]) => `<${tag}>${inner}</${tag.split(' ')[0]}>`);

const { inline, block } = fc.letrec((tie) => ({
  inline: several(
    fc.oneof(
      { maxDepth: 3 },
      text,
      within(['b', 'i', 'del', 'code', 'span', 'a href="/(x)_)*|"'], tie('inline')),
      fc.oneof(
        fc.constant('<br>'),
        text.map((alt) => `<img src=/i alt="${alt}">`),
        text,
      ),
    ),
  ),
  block: several(
    fc.oneof(
      { maxDepth: 2 },
      within(['p', 'h2'], tie('inline')),
      within(['pre'], text),
      within(['blockquote'], tie('block')),
      within(['ul'], several(within(['li'], tie('block')))),
    ),
  ),
}));

const nodesOf = (html) => parse(html, { treeAdapter: adapter }).children;
const markdownOf = (html) => toMarkdown(nodesOf(html), 'http://example.org/');
const words = (value) => value.replace(/\s+/g, ' ').trim();

function visibleText(node) {
  if (node.type === 'text') return node.data;
  if (node.name === 'img') return '▣';
  const inner = (node.children ?? []).map(visibleText).join('');
  return /^(p|h2|pre|li|br|blockquote|td|th)$/.test(node.name) ? ` ${inner} ` : inner;
}

function expectSameText(html) {
  const markdown = markdownOf(html);
  const read = (markup) => words(nodesOf(markup).map(visibleText).join(''));
  expect(read(parser.render(markdown)), markdown).toBe(read(html));
  for (const token of parser.parse(markdown, {}).flatMap((each) => [each, ...(each.children ?? [])])) {
    expect(token.type, markdown).not.toMatch(/^html|^code_block|^hr/);
    if (token.type === 'link_open') expect(decodeURI(token.attrGet('href'))).toBe('http://example.org/(x)_)*|');
  }
}

test('a line is read back as the same text', () => {
  fc.assert(fc.property(within(['p', 'h2'], inline), expectSameText), RUNS);
});

test('nested blocks are read back as the same text', () => {
  fc.assert(fc.property(block, expectSameText), { ...RUNS, numRuns: RUNS.numRuns / 5 });
});

test('cells are read back as the same text', () => {
  const table = fc.tuple(inline, inline).map(([a, b]) => `<table><tr><th>a<th>b<tr><td>${a}<td>${b}</table>`);
  fc.assert(fc.property(table, expectSameText), { ...RUNS, numRuns: RUNS.numRuns / 5 });
});

test('code is read back exactly, in a list in a quote', () => {
  const property = fc.property(source, (middle) => {
    const code = `a\n${middle.replaceAll('\u00a0', ' ')}\nb`;
    const markdown = markdownOf(`<blockquote><ol><li><pre>${escapeHtml(code)}</pre></ol></blockquote>`);
    const fences = parser.parse(markdown, {}).filter((token) => token.type === 'fence');
    expect(fences.map((token) => token.content)).toEqual([`${code}\n`]);
  });
  fc.assert(property, RUNS);
});
