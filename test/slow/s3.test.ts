import fs from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { commandLine } from '../support/cli.ts';
import { startS3 } from '../support/s3.ts';
import { page, serveSite } from '../support/site.ts';
import { toolPath } from '../support/tools.ts';
import { Visitor } from '../support/visitor.ts';

test.skipIf(!toolPath('weed'))(
  'raw bytes go to S3, come back for a reparse and an export, outlive an expiry rule, and leave with their crawl',
  async () => {
    const s3 = await startS3();
    onTestFinished(() => s3.stop());
    const cli = commandLine(s3.env);
    const site = await serveSite({ '/': page('home', '/a'), '/a': page('in the bucket') });
    await cli.run('crawl', site.seed, '--name', 'c', '--archive-url', 's3://pages/raw');
    expect(await s3.segments()).toHaveLength(2);
    expect(await cli.run('reparse', 'c')).toBe('Read 2 pages of c again: 0 titles changed.\n');
    await s3.expire('/marker');
    await cli.run('export', 'c', '--format', 'warc', '--output', 'c.warc.gz');
    expect(gunzipSync(fs.readFileSync(`${cli.folder}/c.warc.gz`)).toString()).toContain('in the bucket');

    await s3.expire('');
    const expired = await cli.attempt('export', 'c', '--format', 'warc', '--output', 'c.warc.gz');
    expect(expired).toMatchObject({ status: 0, stderr: expect.stringContaining('2 pages are no longer stored') });
    await s3.expire('');
    await cli.run('crawl', site.seed, '--name', 'd', '--archive-url', 's3://pages/raw');
    expect(await s3.segments()).toHaveLength(2);
    await s3.expire('/marker');
    for (const name of ['c', 'd']) await cli.run('delete', name, '--yes');
    expect(await s3.segments()).toEqual([]);
  },
);

test.skipIf(!toolPath('weed'))("the dashboard's downloads come from S3", async () => {
  const s3 = await startS3();
  onTestFinished(() => s3.stop());
  const site = await serveSite({ '/': page('home', '/a'), '/a': page('in the bucket') });
  const flags = ['--archive-url', 's3://pages/raw', '--allow-private', '--token', 's3cret'];
  const visitor = new Visitor((await commandLine(s3.env).serve('serve', ...flags)).url);
  await visitor.signIn('s3cret');
  await visitor.open('/crawls', { seeds: site.seed, name: 'c' });
  await expect.poll(async () => (await visitor.open('/crawls/c')).text('.badge')).toContain('finished');
  expect(await s3.segments()).toHaveLength(2);

  const form = (await visitor.open('/crawls/c')).$('form[action$="/export"]').attr('action');
  expect(gunzipSync((await visitor.open(`${form}?format=warc`)).bytes).toString()).toContain('in the bucket');
  const details = await visitor.open(`/crawls/c/why?url=${site.origin}/a`);
  const stored = await visitor.open(details.$('a[href*="/bytes"]').attr('href')!);
  expect(stored.bytes.toString()).toBe('<title>in the bucket</title>');
});
