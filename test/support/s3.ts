// An S3 server for a test: SeaweedFS, with a bucket named `pages`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CreateBucketCommand, DeleteObjectCommand, ListObjectsV2Command, S3Client } from '@aws-sdk/client-s3';
import { freePort } from './servers.ts';
import { toolPath } from './tools.ts';

const KEYS = { accessKey: 'test', secretKey: 'test-secret' };

class ExitedAtStart extends Error {}

/** It takes seconds to bind its eight ports, in which another test may have taken one. */
export async function startS3(host = '127.0.0.1') {
  for (let attempts = 3; ;) {
    try {
      return await startOnce(host);
    } catch (error) {
      if (--attempts === 0 || !(error instanceof ExitedAtStart)) throw error;
      console.warn(error.message);
    }
  }
}

async function startOnce(host: string) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'crawlfleet-server-'));
  const identities = [{ name: 'test', credentials: [KEYS], actions: ['Admin', 'Read', 'Write', 'List'] }];
  const config = path.join(folder, 's3.json');
  fs.writeFileSync(config, JSON.stringify({ identities }));
  const ports: Record<string, number> = {};
  for (const part of ['master', 'volume', 'filer', 's3'])
    for (const kind of ['port', 'port.grpc']) ports[`${part}.${kind}`] = await freePort(host);
  const flags = [
    `-dir=${folder}`,
    `-ip=${host}`,
    `-ip.bind=${host}`,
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
    { stdio: ['ignore', 'ignore', 'pipe'] },
  );
  let log = '';
  server.stderr.on('data', (chunk) => (log = (log + chunk).slice(-1000)));
  const exited = once(server, 'exit');
  const kill = () => void server.kill('SIGKILL');
  process.on('exit', kill);
  const endpoint = `http://${host}:${ports['s3.port']}`;
  const client = new S3Client({
    endpoint,
    region: 'us-east-1',
    forcePathStyle: true,
    credentials: { accessKeyId: KEYS.accessKey, secretAccessKey: KEYS.secretKey },
  });
  for (let attempts = 900; ; await sleep(100)) {
    try {
      await client.send(new CreateBucketCommand({ Bucket: 'pages' }));
      break;
    } catch (error) {
      if (server.exitCode !== null) throw new ExitedAtStart(`SeaweedFS ended as it started:\n${log}`);
      if (--attempts === 0) throw error;
    }
  }
  return {
    async stop() {
      process.off('exit', kill);
      kill();
      await exited;
      fs.rmSync(folder, { recursive: true, force: true });
    },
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
