import { expect, test } from 'vitest';
import { MAX_NESTING, nestingWithin } from './nesting.ts';

/** How many are fetched if every stylesheet imports this many new ones. */
function total(count: number, nesting = 0): number {
  return nesting > MAX_NESTING ? 0 : 1 + count * total(count, nestingWithin(nesting, count));
}

test('stylesheets that branch without end are bounded', () => {
  expect([1, 2, 3, 10].map((count) => total(count))).toEqual([33, 4095, 3280, 11_111]);
});

test('a large stylesheet may import another large one', () => {
  expect(nestingWithin(nestingWithin(0, 5000), 5000)).toBeLessThanOrEqual(MAX_NESTING);
});
