import { packSegment } from '@crawlfleet/archive';
import { DEFAULT_SETTINGS } from '@crawlfleet/model';
import { expect, onTestFinished, test } from 'vitest';
import { captureOf } from '../../../test/support/captures.ts';
import { line, pdf } from '../../../test/support/documents.ts';
import { ThreadPool } from './pool.ts';

// Each paragraph makes this search the long title again. That is few steps, so only the limit of time ends it.
const SLOW_PAGE = `<div title="${'x'.repeat(500_000)}">${'<p>Tide</p>'.repeat(60_000)}</div>`;
const SLOW_SELECTORS = ['[title*=xy i] > p', 'p.oar'];

function poolOf(options = {}) {
  const pool = new ThreadPool(1, options);
  onTestFinished(() => pool.close());
  return pool;
}

async function contentsOf(pool, pages, signal?) {
  const captures = pages.map((html) => captureOf({ body: Buffer.from(html) }));
  const input = { forms: ['text'], settings: { ...DEFAULT_SETTINGS, drop: SLOW_SELECTORS } };
  return (await pool.run('contents', captures, async () => input, signal)).results;
}

test('a page that runs out of time is given as plain text, and the others are read as usual', async () => {
  const [first, slow, last] = await contentsOf(poolOf({ contentTimeoutMs: 700 }), ['<p>Oar', SLOW_PAGE, '<p>Rope']);
  expect(slow.note).toEqual({ code: 'fallback', message: expect.stringContaining('took over 0.7 s') });
  expect(slow.text?.match(/Tide/g)).toHaveLength(60_000);
  expect([first, last]).toEqual([{ text: 'Oar' }, { text: 'Rope' }]);
});

test('a page whose tree takes too much memory is given as plain text', async () => {
  const [{ text, note }] = await contentsOf(poolOf({ heapMb: 32 }), [`${'<i a b></i>'.repeat(240_000)}Rope`]);
  expect([text, note.message]).toEqual(['Rope', expect.stringContaining('took over 32 MiB of memory')]);
});

test('an endless PDF is given up at the limit of time', async () => {
  // Each form draws the next ten times.
  const endless = pdf(['/Next Do'], { forms: Array(12).fill(`${'q Q '.repeat(20_000)}${'/Next Do '.repeat(10)}`) });
  const captures = [endless, pdf([line('Oar', 700)])].map((body) => captureOf({ body }));
  const input = { forms: ['text'], settings: { ...DEFAULT_SETTINGS, documents: true } };
  const read = async (pool, capture) => (await pool.run('contents', [capture], async () => input)).results[0];
  const { note } = await read(poolOf({ documentTimeoutMs: 700 }), captures[0]);
  expect(note).toEqual({ code: 'unreadable', message: expect.stringContaining('took over 0.7 s') });
  expect(await read(poolOf(), captures[1])).toEqual({ text: 'Oar' });
});

test('a page whose fields run out of time loses only those', async () => {
  const pages = [`<title>Slow</title><a href=/a></a>${SLOW_PAGE}`, '<p class=oar>Oar'.repeat(2)];
  const { bytes, spans } = packSegment(pages.map((html) => captureOf({ body: Buffer.from(html) })));
  const items = spans.map((span) => ({ span, kind: 'page' }));
  const settings = { ...DEFAULT_SETTINGS, extract: [`p=${SLOW_SELECTORS.join()}`] };
  const inputOf = async () => ({ crawlId: 1, settings, plugin: null, segment: new Uint8Array(bytes) });
  const { results } = await poolOf({ fieldsTimeoutMs: 700 }).run('pages', items, inputOf);
  expect(results).toMatchObject([
    { reading: { page: { title: 'Slow', fields: null } }, links: { urls: ['http://example.test/a'], places: [0] } },
    { reading: { page: { fields: { p: ['Oar', 'Oar'] } } } },
  ]);
});

test('a task that is aborted gives up its thread', async () => {
  const pool = poolOf();
  await expect(contentsOf(pool, [SLOW_PAGE], AbortSignal.timeout(200))).rejects.toMatchObject({ name: 'TimeoutError' });
  expect(await contentsOf(pool, ['<p>Rope'])).toEqual([{ text: 'Rope' }]);
});

test('of tasks that share a thread, only the one that hangs is blamed', async () => {
  const pool = poolOf({ contentTimeoutMs: 700, queuesAhead: true });
  const tasks = [['<p>Oar'], ['<p>Mast', SLOW_PAGE], ['<p>Rope', '<p>Sail'], ['<p>Keel']];
  const [before, [mast, slow], ...after] = await Promise.all(tasks.map((pages) => contentsOf(pool, pages)));
  expect(slow.note).toEqual({ code: 'fallback', message: expect.stringContaining('took over 0.7 s') });
  expect([before, mast, after]).toEqual([
    [{ text: 'Oar' }],
    { text: 'Mast' },
    [[{ text: 'Rope' }, { text: 'Sail' }], [{ text: 'Keel' }]],
  ]);
});
