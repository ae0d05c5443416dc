import { applyPatch } from 'diff';
import { expect, test, vi } from 'vitest';
import { makeDiffs } from './diffs.ts';

test('versions that take too long to compare still give a patch, and a note', async () => {
  let now = 0;
  vi.spyOn(Date, 'now').mockImplementation(() => (now += 5000));
  const rows: [string, string] = ['a\nsame\nb', 'c\nsame\nd\ne'];
  const diffs = [];
  for await (const diff of makeDiffs([{ url: 'u', captures: null, rows }], { settings: {} as never }, () => {}))
    diffs.push(diff);
  expect(diffs[0]!.notes).toMatchObject([{ code: 'too_different' }]);
  expect(applyPatch(`${rows[0]}\n`, diffs[0]!.diff)).toBe(`${rows[1]}\n`);
});
