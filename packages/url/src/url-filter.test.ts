import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mayNeverEnd, urlFilter } from './url-filter.ts';

const { pattern } = fc.letrec<{ pattern: string; piece: string }>((tie) => ({
  pattern: fc
    .array(fc.array(tie('piece'), { maxLength: 3 }), { minLength: 1, maxLength: 2 })
    .map((alternatives) => alternatives.map((pieces) => pieces.join('')).join('|')),
  piece: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom('a', 'b', '/', 'a*', 'b+', '.*', '\\w+?', '[^a]', '[ab]{2}', '/?', '^', '$', '\\b', '\\B'),
    fc
      .tuple(tie('pattern'), fc.constantFrom('', '*', '+', '?', '{2}', '{1,3}', '{2,}'))
      .map(([inner, times]) => `(${inner})${times}`),
    fc.tuple(fc.constantFrom('=', '!', '<=', '<!'), tie('pattern')).map(([kind, inner]) => `(?${kind}${inner})`),
  ),
}));

test("gives the answer of JavaScript's own engine", () => {
  const texts = fc.array(fc.string({ unit: fc.constantFrom('a', 'b', '/'), maxLength: 6 }), { minLength: 5 });
  fc.assert(
    fc.property(pattern, texts, (inner, samples) => {
      for (const source of [inner, `^(?:${inner})$`]) {
        expect(samples.map(urlFilter(source))).toEqual(samples.map((text) => RegExp(source).test(text)));
      }
    }),
    { seed: 11, numRuns: 600 },
  );
});

test.each([
  '/(?!keep)([\\w-]+/?)+\\.pdf$',
  '/(\\w|[a-z-]|/)*\\.pdf$',
  '.*.*.*.*.*.*.*(?<=\\w)\\.pdf$',
  '(?=(.+)+\\.pdf)',
])('ends on %s, where backtracking would not', (source) => {
  const url = `https://example.org/${'a-long-name/'.repeat(20)}file`;
  expect([`${url}.html`, `${url}.pdf`].map(urlFilter(source))).toEqual([false, true]);
});

test('runs a backreference, and knows one that may never end', () => {
  expect(['/a/a/a', '/a/b/a'].map(urlFilter('(/[^/]+)\\1{2,}'))).toEqual([true, false]);
  expect(['(/[^/]+)\\1{2,}', '(\\w+/?)+$', '(\\w+/?)+\\1$'].map(mayNeverEnd)).toEqual([false, false, true]);
});

test.each([
  ['.*.*.*.*(a)\\1', true],
  ['x\\w*(\\w+)\\w*\\1', true],
  ['(?=.*a.*b.*c)(a)\\1', true],
  ['.*.*.*.*a', false],
  ['.*(/[^/]+)/[^/]+\\1/[^/]+\\1/', false],
  ['.*?/(.*?/)\\1{2,}.*', false],
])('knows whether the repeats of %s are too many to backtrack over', (source, isTooSlow) => {
  expect(mayNeverEnd(source)).toBe(isTooSlow);
});
