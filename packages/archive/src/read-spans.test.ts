import { expect, test } from 'vitest';
import { readSpans, type SegmentSpan } from './read-spans.ts';

const span = (key: string, offset: number, length: number, location = 'here') => ({ location, key, offset, length });
const bytesOf = ({ location, key, offset, length }: SegmentSpan) =>
  key === 'gone' ? null : Buffer.alloc(offset + length, `${key} in ${location} 0123456789`).subarray(offset);

test('neighbours share a read, and each span gets its own bytes in the order asked for', async () => {
  const spans = [
    span('a', 100, 20),
    span('b', 0, 5),
    null,
    span('a', 10, 30),
    span('a', 10, 30),
    span('gone', 0, 9),
    span('a', 40, 9, 'there'),
    span('a', 900_000, 7),
  ];
  const reads: SegmentSpan[] = [];
  const found = await readSpans(spans, async (range) => (reads.push(range), bytesOf(range)));
  expect(found).toEqual(spans.map((each) => each && bytesOf(each)));
  expect(reads).toEqual([spans[1], spans[5], span('a', 10, 110), spans[6], spans[7]]);
});
