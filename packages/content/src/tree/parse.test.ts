import fc from 'fast-check';
import { parse, serialize } from 'parse5';
import { adapter } from 'parse5-htmlparser2-tree-adapter';
import { expect, test } from 'vitest';
import { parseTree } from './parse.ts';
import { MAX_ATTRIBUTES } from './tokenizer.ts';

const TAGS = 'a b p div li table tr td pre script style title textarea select svg template body noscript'.split(' ');
const PIECES = [
  ...TAGS.flatMap((tag) => [`<${tag}>`, `</${tag}>`, `<${tag} id="`]),
  '">',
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
      expect(serialize(parseTree(markup), { treeAdapter: adapter })).toBe(
        serialize(expected, { treeAdapter: adapter }),
      );
    }),
    { seed: 14, numRuns: 1000 },
  );
});

test("passes over a tag's attributes beyond the limit", () => {
  const attributes = Array.from({ length: 1000 }, (_, index) => `a${index}="x"`).join(' ');
  const markup = serialize(parseTree(`<p ${attributes}>Text`), { treeAdapter: adapter });
  expect(markup.match(/="x"/g)).toHaveLength(MAX_ATTRIBUTES);
  expect(markup).toContain('Text');
});
