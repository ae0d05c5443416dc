import { DEFAULT_SETTINGS } from '@crawlfleet/model';
import { expect, test } from 'vitest';
import { readWithOf } from './reading.ts';
import { canStandFor, storedResponseOf } from './revisits.ts';

const at = (minute: number, headers = {}) => ({
  status: 200,
  fetchedAt: new Date(minute * 60_000).toISOString(),
  headers: Object.entries(headers),
});

test('under --keep-bytes, a response stands for later ones for half of that time', () => {
  const settings = { ...DEFAULT_SETTINGS, keepBytes: 60 * 60_000 };
  expect([29, 30].map((minute) => canStandFor(at(0), at(minute), settings))).toEqual([true, false]);
});

test('with a plug-in, every header counts but those of delivery', () => {
  const stored = at(0, { Date: 'Monday', 'X-Pages': '2', Server: 'a' });
  const settings = { ...DEFAULT_SETTINGS, plugin: 'list@1' };
  expect(canStandFor(stored, at(1, { server: 'a', date: 'Friday', 'x-pages': '2' }), settings)).toBe(true);
  const longer = at(1, { Date: 'Monday', 'X-Pages': '3', Server: 'a' });
  expect([settings, DEFAULT_SETTINGS].map((each) => canStandFor(stored, longer, each))).toEqual([false, true]);
});

test('a page that is rendered, or whose hook failed, is read again whatever its bytes', () => {
  const settings = { ...DEFAULT_SETTINGS, render: 'auto' };
  const page = { kind: null, state: 'done', readWith: readWithOf(settings), record: { segmentId: 1 } };
  const pages = [page, { ...page, rendering: {} }, { ...page, dataError: 'Failed.' }];
  expect(pages.map((each) => storedResponseOf('page', each, settings)?.segmentId)).toEqual([1, undefined, undefined]);
});
