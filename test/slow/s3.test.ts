import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { CreateBucketCommand, DeleteObjectCommand, ListObjectsV2Command, S3Client } from '@aws-sdk/client-s3';
import { expect, onTestFinished, test } from 'vitest';
import { commandLine } from '../support/cli.ts';
import { scratchFile, scratchFolder } from '../support/scratch.ts';
import { freePort } from '../support/servers.ts';
import { page, serveSite } from '../support/site.ts';
import { toolPath } from '../support/tools.ts';
import { Visitor } from '../support/visitor.ts';

const KEYS = { accessKey: 'test', secretKey: 'test-secret' };

async function startS3() {
  const identities = [{ name: 'test', credentials: [KEYS], actions: ['Admin', 'Read', 'Write', 'List'] }];
  const config = scratchFile('s3.json', JSON.stringify({ identities }));
  const ports: Record<string, number> = {};
  for (const part of ['master', 'volume', 'filer', 's3'])
    for (const kind of ['port', 'port.grpc']) ports[`${part}.${kind}`] = await freePort('127.0.0.1');
  const flags = [
    `-dir=${scratchFolder()}`,
    '-ip=127.0.0.1',
    '-ip.bind=127.0.0.1',
    '-s3',
    `-s3.config=${config}`,
    '-master.volumeSizeLimitMB=16',
    '-volume.max=50',
    '-master.telemetry=false',
    '-s3.port.iceberg=0',
  ];
  const server = spawn(
    toolPath('weed')!,
    ['server', ...flags, ...Object.entries(ports).map(([name, port]) => `-${name}=${port}`)],
    { stdio: 'ignore' },
  );
  const exited = once(server, 'exit');
  onTestFinished(async () => {
    server.kill('SIGKILL');
    await exited;
  });
  const endpoint = `http://127.0.0.1:${ports['s3.port']}`;
  const client = new S3Client({
    endpoint,
    region: 'us-east-1',
    forcePathStyle: true,
    credentials: { accessKeyId: KEYS.accessKey, secretAccessKey: KEYS.secretKey },
  });
  await expect.poll(() => client.send(new CreateBucketCommand({ Bucket: 'pages' }))).toBeDefined();
  return {
    env: { AWS_ENDPOINT_URL: endpoint, AWS_ACCESS_KEY_ID: KEYS.accessKey, AWS_SECRET_ACCESS_KEY: KEYS.secretKey },
    async expire(ending: string) {
      for (const { Key } of (await client.send(new ListObjectsV2Command({ Bucket: 'pages' }))).Contents ?? [])
        if (Key!.endsWith(ending)) await client.send(new DeleteObjectCommand({ Bucket: 'pages', Key }));
    },
    segments: async () =>
      ((await client.send(new ListObjectsV2Command({ Bucket: 'pages' }))).Contents ?? []).filter(({ Key }) =>
        Key!.endsWith('.warc.gz'),
      ),
  };
}

test.skipIf(!toolPath('weed'))(
  'raw bytes go to S3, come back for a reparse and an export, outlive an expiry rule, and leave with their crawl',
  async () => {
    const s3 = await startS3();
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
