import { open } from '@crawlfleet/crawlfleet';
import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { commandLine } from '../support/cli.ts';
import { anyDatabase } from '../support/databases.ts';
import { PASSWORD, serveMembersSite } from '../support/members-site.ts';
import { scratchFolder } from '../support/scratch.ts';

test('a wrong password ends the command, a right one goes on, and no output holds either', async () => {
  const members = await serveMembersSite({ lasts: 3 });
  const cli = commandLine({ WRONG: 'user=clerk\npassword=pa55-not', RIGHT: PASSWORD });
  const flags = ['--name', 'c', '--delay', '0', '--login', members.login().login];
  const refused = await cli.attempt('crawl', members.seed, ...flags, '--login-field', 'env:WRONG');
  expect([refused.status, members.posts]).toEqual([1, 2]);
  expect(refused.stdout + refused.stderr).toMatch(/Could not sign in.*--login-field/s);

  const fields = ['--login-field', 'user=clerk', '--login-field', 'password=env:RIGHT'];
  const accepted = await cli.attempt('crawl', '--name', 'c', ...fields);
  expect((await cli.rows('c')).map(({ title }) => title)).toEqual(['/', '/a', '/b']);
  await cli.run('export', 'c', '--output', 'c.warc.gz');
  const warc = gunzipSync(fs.readFileSync(path.join(cli.folder, 'c.warc.gz'))).toString();
  expect(warc).toContain('<title>/b</title>');
  expect(JSON.stringify([refused, accepted, warc, await cli.run('status', 'c', '--json')])).not.toMatch(/pa55|s3ss/);
});

test('the library says why it could not sign in, and refuses what cannot work', async () => {
  const members = await serveMembersSite();
  const client = await open({ dataDir: scratchFolder(), databaseUrl: await anyDatabase() });
  onTestFinished(() => client.close());
  const start = (settings) => client.crawl(members.seed, { name: 'c', delay: 0, ...members.login('no'), ...settings });
  await expect(start({ loginField: [] })).rejects.toThrow('for the user and the password');
  await expect(start({ login: 'http://other.localhost/' })).rejects.toThrow('No seed is on other.localhost');
  await expect(start({})).rejects.toMatchObject({
    code: 'signed_out',
    message: expect.stringContaining('may be wrong'),
  });
  expect((await start(members.login())).counts.done).toBe(3);
});
