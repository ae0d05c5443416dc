import { DEFAULT_SETTINGS } from '@crawlfleet/model';
import { expect, test } from 'vitest';
import { captureOf } from '../../../test/support/captures.ts';
import { readOnThread } from './content-threads.ts';

function taskOf(html: string, drop: string[] = []) {
  const capture = { ...captureOf(), headers: [], body: Buffer.from(html) };
  return { capture, url: capture.url, forms: ['text' as const], settings: { ...DEFAULT_SETTINGS, drop } };
}

// Matching this takes time in the square of the siblings.
const slowTask = () => taskOf('<p>Tide</p>'.repeat(60_000), ['p:nth-last-of-type(7n)', 'p:nth-of-type(9n)']);

test('a page that runs out of time is given as plain text, and the next is read as usual', async () => {
  const [slow, next] = await Promise.all([readOnThread(slowTask(), undefined, 500), readOnThread(taskOf('<p>Rope'))]);
  expect(slow.note).toEqual({ code: 'fallback', message: expect.stringContaining('took over 0.5 s') });
  expect(slow.text?.match(/Tide/g)).toHaveLength(60_000);
  expect(next).toEqual({ text: 'Rope' });
});

test('an export that is aborted gives up its thread', async () => {
  await expect(readOnThread(slowTask(), AbortSignal.timeout(200))).rejects.toMatchObject({ name: 'TimeoutError' });
  expect(await readOnThread(taskOf('<p>Rope'))).toEqual({ text: 'Rope' });
});
