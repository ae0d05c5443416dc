// An S3 server for one test: SeaweedFS, with a bucket named `pages`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { CreateBucketCommand, DeleteObjectCommand, ListObjectsV2Command, S3Client } from '@aws-sdk/client-s3';
import { expect, onTestFinished } from 'vitest';
import { scratchFile, scratchFolder } from './scratch.ts';
import { freePort } from './servers.ts';
import { toolPath } from './tools.ts';

const KEYS = { accessKey: 'test', secretKey: 'test-secret' };

export async function startS3() {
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
