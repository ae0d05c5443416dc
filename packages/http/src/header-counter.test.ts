import { expect, test } from 'vitest';
import { HeaderCounter } from './header-counter.ts';

const frame = (type: number, flags: number, payload: number[]) => [
  0,
  payload.length >> 8,
  payload.length & 0xff,
  type,
  flags,
  0,
  0,
  0,
  1,
  ...payload,
];

test('counts the headers of each block, however the bytes are cut', () => {
  const [tableSize, indexed, longIndex] = [[0x3f, 0xe1, 0x1f], [0x88], [0xff, 0x01]];
  const [newName, knownName] = [
    [0x40, 1, 97, 1, 98],
    [0x1f, 0x28, 0x7f, 0x49, ...Buffer.alloc(200, 0x88)],
  ];
  const block = [...tableSize, ...indexed, ...longIndex, ...newName, ...knownName];
  const bytes = Buffer.from([
    ...frame(4, 0, []),
    ...frame(1, 0x28, [2, 0, 0, 0, 0, 15, ...block.slice(0, 9), 0, 0]),
    ...frame(9, 4, block.slice(9)),
    ...frame(0, 0, frame(1, 4, indexed)),
    ...frame(1, 5, newName),
  ]);
  for (let size = 1; size <= bytes.length; size++) {
    const counter = new HeaderCounter();
    for (let at = 0; at < bytes.length; at += size) counter.add(bytes.subarray(at, at + size));
    expect(counter.counts).toEqual([4, 1]);
  }
});
