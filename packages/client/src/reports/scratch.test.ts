import { expect, test } from 'vitest';
import { Scratch } from './scratch.ts';

test('gives back what it holds in memory and in its file', () => {
  const scratch = new Scratch<string[]>(30);
  const ids = [7, 0, 5000, 3, 90_000, 8];
  for (const id of ids) scratch.set(id, [`größe ${id}`]);
  expect(ids.map((id) => scratch.get(id))).toEqual(ids.map((id) => [`größe ${id}`]));
  expect([scratch.get(4), scratch.get(10 ** 6)]).toEqual([undefined, undefined]);
  scratch.close();
});
