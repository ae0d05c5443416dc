import path from 'node:path';
import { open } from '@crawlfleet/crawlfleet';
import { applyPatch, parsePatch } from 'diff';
import { expect, onTestFinished, test } from 'vitest';
import { changeBytes, copyCrawl, DEFAULT_DATA_DIR, removeCrawl, startRecrawl } from '@crawlfleet/client';
import { requireCrawl } from '@crawlfleet/database';
import { readChanges } from '@crawlfleet/export';
import { dropOldSegments } from '@crawlfleet/frontier';
import type { ChangeLine } from '@crawlfleet/model';
import { commandLine, parseLines } from '../support/cli.ts';
import { anyDatabase, createDatabase } from '../support/databases.ts';
import { line, pdf } from '../support/documents.ts';
import { describeEngine, startEngine } from '../support/engine.ts';
import { hasServers } from '../support/servers.ts';
import { inTurn, page, redirect, reply, serveSite, text, type Route } from '../support/site.ts';

const PROSE = '<p>The ferry leaves the north quay each hour, and calls at both islands before it turns back.</p>';
const markup = (price: number, aside = 'Open', more = '') =>
  `<title>Fares</title><aside><a href="/">${aside}</a></aside><main ${more}>${PROSE.repeat(5)}<p>It costs ${price}.</p></main>`;
const fares = (...args: Parameters<typeof markup>) => text(markup(...args));
const edits = (diff: string | null) => diff?.split('\n').filter((row) => /^[-+](?![-+]{2})./.test(row));
const summary = (lines: { url: string; change: string }[]) =>
  lines.map(({ url, change }) => `${new URL(url).pathname} ${change}`);

describeEngine('the log of changes', 'both', (engine) => {
  async function watch(routes: Record<string, Route>, settings = {}) {
    const site = await serveSite(routes);
    const handle = await engine.crawl(site.seed, settings);
    const source = async () => ({ ...engine, crawl: await handle.current() });
    const read = async (since?: string, limit = 100) => readChanges(await source(), { since, limit });
    async function recrawl(next: Record<string, Route> = {}, options = {}) {
      Object.assign(site.routes, next);
      await startRecrawl(engine, await handle.current(), options);
      await handle.finish();
      return read();
    }
    return { ...handle, site, source, read, recrawl };
  }

  test('holds each change once, through later rounds, and a cursor goes on from its line', async () => {
    const { read, recrawl, source } = await watch({
      '/': page('Home', '/a', '/b', '/c'),
      '/a': fares(12),
      '/b': fares(1),
    });
    expect(await read()).toEqual([]);
    const first = await recrawl({ '/a': fares(14), '/b': reply(404), '/c': fares(2) });
    expect(summary(first).toSorted()).toEqual(['/a changed', '/b gone', '/c new']);
    const [a, b, c] = first.toSorted((one, other) => one.url.localeCompare(other.url));
    expect(edits(a.diff)).toEqual(['-It costs 12.', '+It costs 14.']);
    expect(b).toMatchObject({ status: 404, title: 'Fares', diff: expect.stringContaining('-It costs 1.') });
    expect(c).toMatchObject({ diff: expect.stringContaining('+It costs 2.'), diffNote: null });

    expect(await recrawl()).toEqual(first);
    await recrawl({ '/a': fares(15) });
    const later = await read(first[2].cursor);
    expect(later.map(({ diff }) => edits(diff))).toEqual([['-It costs 14.', '+It costs 15.']]);
    expect(await read(first[0].cursor, 1)).toEqual([first[1]]);
    expect(Buffer.from(await changeBytes(await source(), a.cursor, 'before')).toString()).toBe(markup(12));
    expect(Buffer.from(await changeBytes(await source(), a.cursor, 'after')).toString()).toBe(markup(14));
    await expect(changeBytes(await source(), c.cursor, 'before')).rejects.toThrow('was new');
  });

  test('a row that still carries a change is not logged again', async () => {
    const { recrawl, crawl } = await watch({ '/': fares(1) });
    await recrawl({ '/': fares(2) });
    const asCancelled = () => engine.database.query(`UPDATE crawls SET state = 'cancelled' WHERE id = $1`, [crawl.id]);
    await asCancelled();
    expect(await recrawl()).toHaveLength(1);
    await asCancelled();
    const lines = await recrawl({ '/': fares(3) });
    expect(lines.map(({ diff }) => edits(diff)?.[1])).toEqual(['+It costs 2.', '+It costs 3.']);
  });

  test('a change that commits late comes after the cursor, though its id is lower', async () => {
    const { recrawl, read, crawl } = await watch({ '/': fares(1) });
    const [{ cursor }] = await recrawl({ '/': fares(2) });
    await engine.database.query(
      `INSERT INTO changes (id, crawl_id, url_id, at, change, after) OVERRIDING SYSTEM VALUE
       SELECT -1, crawl_id, url_id, at, 'gone', after FROM changes WHERE crawl_id = $1`,
      [crawl.id],
    );
    const [one, other] = await Promise.all([read(cursor), read(cursor)]);
    expect(summary(one)).toEqual(['/ gone']);
    expect(other).toEqual(one);
  });

  test('shows a change outside the main content, in a record, or to a redirect', async () => {
    const { recrawl, site } = await watch(
      { '/': fares(1, 'Open', 'data-seats=9') },
      { extract: ['seats=main@data-seats'] },
    );
    await recrawl({ '/': fares(1, 'Closed for winter', 'data-seats=9') });
    await recrawl({ '/': fares(1, 'Closed for winter', 'data-seats=0') });
    const [aside, record, moved] = await recrawl({ '/': redirect('/elsewhere') });
    expect(aside).toMatchObject({
      diff: expect.stringMatching(/^\+.*Closed for winter/m),
      diffNote: expect.stringMatching(/^whole_page/),
    });
    expect(edits(record.diff)).toEqual(['-    "9"', '+    "0"']);
    expect(moved.location).toBe(`${site.origin}/elsewhere`);
    expect(moved.diff).toContain('-It costs 1.');
  });

  test('a time in the main content does not hide a change outside it', async () => {
    const posted = (hours: number, notice: string) =>
      text(markup(1, notice).replace('It costs', `Set ${hours} hours ago at`));
    const { recrawl, site } = await watch({ '/': posted(3, 'Open') });
    const [{ diff }] = await recrawl({ '/': posted(4, 'Closed for winter') });
    expect(edits(diff)).toContain(`+Closed for winter ${site.seed}`);
  });

  test('shows what Markdown lacks, and a notice beside an edit of the content', async () => {
    const withButton = (state: string) => text(markup(1).replace('</main>', `<button ${state}>Buy</button></main>`));
    const { recrawl } = await watch({ '/': withButton('') });
    await recrawl({ '/': withButton('disabled') });
    const [button, both] = await recrawl({ '/': fares(2, 'Closed') });
    expect(edits(button.diff)).toEqual(['-Buy', '+Buy disabled']);
    expect(edits(both.diff)).toEqual(expect.arrayContaining(['+It costs 2.', expect.stringMatching(/^\+Closed/)]));
  });

  test('says when the bytes have expired', async () => {
    const { recrawl, read, crawl, source } = await watch({ '/': fares(1) }, { keepBytes: 3_600_000 });
    await engine.database.query(`UPDATE segments SET stored_at = now() - interval '2h' WHERE crawl_id = $1`, [
      crawl.id,
    ]);
    await dropOldSegments(engine.database, crawl.id);
    await recrawl({ '/': fares(2) });
    const [expired] = await read();
    expect(expired).toMatchObject({ diff: null, diffNote: expect.stringMatching(/^no_bytes: .*earlier version/) });
    await expect(changeBytes(await source(), expired.cursor, 'before')).rejects.toThrow('--keep-bytes');
  });

  test('compares documents', async () => {
    const guide = (words: string) => text(pdf([line(words, 740)]), 'application/pdf');
    const { recrawl } = await watch({ '/': guide('Berths cost 12') }, { documents: true });
    const [{ diff }] = await recrawl({ '/': guide('Berths cost 14') });
    expect(edits(diff)).toEqual(expect.arrayContaining(['-Berths cost 12', '+Berths cost 14']));
  });

  test('a diff is a patch from one Markdown to the other, and a long one says that it is cut', async () => {
    const lines = (count: number, word: string) =>
      Array.from({ length: count }, (_, at) => `${at % 7 ? 'line' : word} ${at}`);
    const list = (...args: Parameters<typeof lines>) => text(`<p>${lines(...args).join('<p>')}`);
    const { recrawl, site } = await watch({ '/': list(50, 'one') });
    await recrawl({ '/': list(60, 'two') });
    const [short, long] = await recrawl({ '/': list(12_000, 'three') });
    const [before, after] = [lines(50, 'one'), lines(60, 'two')].map((each) => `${each.join('\n\n')}\n`);
    expect(parsePatch(short.diff!)[0].oldFileName).toBe(site.seed);
    expect(applyPatch(before, short.diff!)).toBe(after);
    expect(long.diff).toHaveLength(100_000);
    expect(long.diffNote).toContain('first 100,000 characters');
  });

  test.skipIf(!hasServers)('a copy has the log and its bytes, with cursors of its own', async () => {
    const { recrawl, crawl } = await watch({ '/': fares(1) });
    await recrawl({ '/': fares(2) });
    await recrawl({ '/': fares(3) });
    const to = await createDatabase();
    const target = await startEngine(to);
    onTestFinished(() => target.stop());
    await target.database.query('ALTER TABLE segments ALTER id RESTART 500');
    await copyCrawl(engine, crawl, { to });
    const copy = { ...target, crawl: await requireCrawl(target.database, crawl.name) };
    const lines = await readChanges(copy, { limit: 9 });
    expect(lines.map(({ diff }) => edits(diff)?.join())).toEqual([
      '-It costs 1.,+It costs 2.',
      '-It costs 2.,+It costs 3.',
    ]);
  });

  test('refuses a cursor that is not its own, and goes with the crawl', async () => {
    const [one, other] = [await watch({ '/': fares(1) }), await watch({ '/': fares(1) })];
    const [{ cursor }] = await one.recrawl({ '/': fares(2) });
    await expect(other.read(cursor)).rejects.toThrow('another crawl');
    await expect(one.read(`${cursor}0`)).rejects.toThrow('ahead');
    await expect(one.read(cursor.replace('l', 'c'))).rejects.toThrow('not a cursor');
    await removeCrawl(engine, one.crawl);
    expect(await engine.database.query('SELECT FROM changes WHERE crawl_id = $1', [one.crawl.id])).toEqual([]);
  });
});

test('the command, the library and the API give what the rounds of --every found, and the earlier bytes', async () => {
  const site = await serveSite({ '/': inTurn(fares(12), fares(14), fares(14), reply(410)) });
  const databaseUrl = await anyDatabase();
  const cli = commandLine(databaseUrl ? { CRAWLFLEET_DATABASE_URL: databaseUrl } : {});
  const { url, stop } = await cli.serve('serve', '--allow-private');
  const body = JSON.stringify({ name: 'c', seeds: [site.seed], delay: 0, every: '1s' });
  const started = await fetch(`${url}/api/crawls`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body,
  });
  expect(started.status, await started.text()).toBe(201);
  const ask = (rest: string) => fetch(`${url}/api/crawls/c/changes${rest}`);
  const log = async (query = '') => ((await (await ask(query)).json()) as { changes: ChangeLine[] }).changes;
  await expect.poll(async () => summary(await log())).toEqual(['/ changed', '/ gone']);
  const [changed, gone] = await log();
  expect(await log('?limit=1')).toEqual([changed]);
  expect(await (await ask(`/${changed.cursor}/before`)).text()).toBe(markup(12));
  expect((await ask('?since=yesterday')).status).toBe(400);
  await stop('SIGTERM');

  expect(parseLines(await cli.run('changes', 'c', '--json', '--since', changed.cursor))).toEqual([gone]);
  expect(parseLines(await cli.run('changes', 'c', '--json', '--change', 'gone'))).toEqual([gone]);
  expect(await cli.run('changes', 'c')).toContain('-It costs 12.\n+It costs 14.\n');
  expect(await cli.run('changes', 'c', '--before', gone.cursor)).toBe(markup(14));
  expect(await cli.attempt('changes', 'c', '--before', gone.cursor, '--json')).toMatchObject({ status: 2 });

  const client = await open({ databaseUrl, dataDir: path.join(cli.folder, DEFAULT_DATA_DIR) });
  onTestFinished(() => client.close());
  expect((await client.changes('c', { since: changed.cursor }).next()).value).toEqual(gone);
  expect((await client.changes('c', { change: 'gone', contains: 'HTTP' }).next()).value).toEqual(gone);
  expect(Buffer.from(await client.changeBytes('c', changed.cursor, 'after')).toString()).toBe(markup(14));
});
