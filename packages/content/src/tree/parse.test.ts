import fc from 'fast-check';
import { parse, Parser, serialize, Tokenizer } from 'parse5';
import { adapter } from 'parse5-htmlparser2-tree-adapter';
import { expect, onTestFinished, test, vi } from 'vitest';
import { MAX_TREE_DEPTH, parseTree } from './parse.ts';
import { MAX_ATTRIBUTES } from './tokenizer.ts';

const TAGS = 'a b p div li table tr td pre script style title textarea select svg template body noscript'.split(' ');
const PIECES = [
  ...TAGS.flatMap((tag) => [`<${tag}>`, `</${tag}>`, `<${tag} id="`]),
  '">',
  '<a href="/a>b" id="" id="2">',
  '<p\nx-y:z="<b>=" />',
  '<path d="1"/>',
  '<h1 viewbox="😀">',
  '</p id="a">',
  '<B Id="a">',
  '<br/>',
  'two words',
  ' ',
  '\n',
  '\r\n',
  '\r',
  '\0',
  '&amp;',
  '&not',
  '&',
  '<',
  '<!--',
  '-->',
  '😀',
  '字',
];

test('builds the tree that parse5 builds', () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...PIECES), { maxLength: 40, size: 'max' }), (pieces) => {
      const markup = pieces.join('');
      const expected = parse(markup, { treeAdapter: adapter, scriptingEnabled: false });
      expect(serialize(parseTree(markup).document, { treeAdapter: adapter })).toBe(
        serialize(expected, { treeAdapter: adapter }),
      );
    }),
    { seed: 14, numRuns: 1000 },
  );
});

// These fail if an upgrade of parse5 stops calling the private methods that we override.
test.each([
  ['text', '<p>@'],
  ['a style', '<style>@</style>'],
  ['a script', '<script>@</script>'],
  ['an attribute', '<p title="@">'],
])('takes %s in one run', (_name, markup) => {
  const consume = vi.spyOn(Tokenizer.prototype, '_consume');
  onTestFinished(() => consume.mockRestore());
  parseTree(markup.replace('@', 'word '.repeat(1000)));
  expect(consume.mock.calls.length).toBeGreaterThan(0);
  expect(consume.mock.calls.length).toBeLessThan(50);
});

test('takes a plain tag in one step', () => {
  const consume = vi.spyOn(Tokenizer.prototype, '_consume');
  onTestFinished(() => consume.mockRestore());
  parseTree('<a href="/" class="next"></a>');
  expect(consume).toHaveBeenCalledTimes(3);
});

test('moves the children of a misnested element all at once', () => {
  const adopt = vi.spyOn(Parser.prototype, '_adoptNodes');
  onTestFinished(() => adopt.mockRestore());
  parseTree('<b><p>x</b>');
  expect(adopt).not.toHaveBeenCalled();
  parse('<b><p>x</b>');
  expect(adopt).toHaveBeenCalled();
});

test('makes siblings of elements beyond the depth limit', () => {
  let depth = 0;
  for (let node = parseTree('<div>'.repeat(1000)).document; node.lastChild; node = node.lastChild) depth += 1;
  expect(depth).toBe(MAX_TREE_DEPTH + 1);
});

test("passes over a tag's attributes beyond the limit", () => {
  const attributes = Array.from({ length: 1000 }, (_, index) => `a${index}="x"`).join(' ');
  const markup = serialize(parseTree(`<p ${attributes}>Text`).document, { treeAdapter: adapter });
  expect(markup.match(/="x"/g)).toHaveLength(MAX_ATTRIBUTES);
  expect(markup).toContain('Text');
});
