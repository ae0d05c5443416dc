import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { commandLine, parseLines } from '../support/cli.ts';
import { createDatabase } from '../support/databases.ts';
import { hasServers, runSql } from '../support/servers.ts';

const FIXTURES = path.join(import.meta.dirname, '../fixtures');

async function expectWhole(cli: ReturnType<typeof commandLine>, rowsFile: string) {
  const rowsOf = (name: string) => cli.rows(name, '--state', 'all', '--with', 'links');
  expect([...(await rowsOf('whole')), ...(await rowsOf('half'))]).toMatchObject(
    parseLines(fs.readFileSync(rowsFile, 'utf8')),
  );
  expect(JSON.parse(await cli.run('status', 'half', '--json')).settings.skipLinks).toBe('none');
  expect(parseLines(await cli.run('report', 'whole', 'redirects', '--json'))).toContainEqual(
    expect.objectContaining({ url: 'http://127.0.0.1:18080/moved', chain: ['http://127.0.0.1:18080/gbk'] }),
  );
  expect(parseLines(await cli.run('links', 'whole', '--to', '127.0.0.1:18080/gbk', '--json'))).toMatchObject([
    { from: 'http://127.0.0.1:18080/', kind: 'page', text: expect.stringMatching(/./) },
    { from: 'http://127.0.0.1:18080/moved', kind: 'redirect' },
  ]);
  const changesFile = rowsFile.replace('.jsonl', '-changes.jsonl');
  if (fs.existsSync(changesFile)) {
    const changes = parseLines(await cli.run('changes', 'watched', '--json'));
    expect(changes).toMatchObject(parseLines(fs.readFileSync(changesFile, 'utf8')));
    expect(changes[0].diff).toContain('+A ticket costs 5 pounds.');
  }
  expect(await cli.run('search', '书')).toContain('图书馆');
  // An exact phrase needs positions, and a word's forms its stem. That release stored neither.
  expect(await cli.run('search', 'harbours "127.0.0.1"', '--crawl', 'half')).toContain('Harbour');
  expect(await cli.run('reparse', 'whole')).toBe('Read 2 pages of whole again: 0 titles changed.\n');
  // The ban lets the stored frontier be worked off with no request to the site, which is long gone.
  await cli.run('ban', '127.0.0.1');
  expect(await cli.run('crawl', '--name', 'half', '--max-pages', 'none')).toContain('1 done, 5 blocked');
}

describe.each(fs.readdirSync(FIXTURES).filter((name) => name.startsWith('format-')))('%s', (format) => {
  const file = (name: string) => path.join(FIXTURES, format, name);

  test('opens whole from a data folder', async () => {
    const cli = commandLine();
    execFileSync('tar', ['-xzf', file('data-folder.tar.gz'), '-C', cli.folder]);
    await expectWhole(cli, file('embedded.jsonl'));
  });

  test.skipIf(!hasServers)('opens whole from Postgres', async () => {
    const url = await createDatabase({ migrated: false });
    await runSql(url, gunzipSync(fs.readFileSync(file('postgres.sql.gz'))).toString());
    await expectWhole(commandLine({ CRAWLFLEET_DATABASE_URL: url }), file('postgres.jsonl'));
    // Fails unless each seed's origin was noted, without which it would lose its --header and --cookie.
    await runSql(
      url,
      `SET search_path = crawlfleet;
       SELECT require_fresh(bool_and(EXISTS (
         SELECT FROM seed_origins o
         WHERE o.crawl_id = u.crawl_id AND o.host = u.host AND o.origin ~ '^https?://[^/]+$' AND starts_with(u.url, o.origin || '/'))))
       FROM seeds s JOIN urls u ON u.crawl_id = s.crawl_id AND u.id = s.url_id`,
    );
  });
});
