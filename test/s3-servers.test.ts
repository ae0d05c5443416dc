// How S3 servers and policies differ, on a small server in memory. test/slow/s3.test.ts uses a real one.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { openArchives } from '@crawlfleet/archive';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { describeEngine } from './support/engine.ts';
import { scratchFolder } from './support/scratch.ts';
import { page, serveSite } from './support/site.ts';

const KEY = '1/a.warc.gz';
const BYTES = Buffer.from('bytes');

/** It wants Content-MD5 and knows no newer checksum. `denied` holds actions, and `missing` for a 403 in place of a 404. */
async function serveBucket(denials = '') {
  const objects = new Map<string, Buffer>();
  const denied = new Set(denials.split(' '));
  async function answer(request: http.IncomingMessage): Promise<[number, string | Buffer]> {
    const refuse = (status: number, code: string): [number, string] => [
      status,
      `<Error><Code>${code}</Code><Message>${code}</Message></Error>`,
    ];
    const { pathname, searchParams } = new URL(request.url!, 'http://s3');
    const [, bucket, key] = /^\/([^/]+)\/?(.*)/.exec(pathname)!;
    const body = await buffer(request);
    const action = request.method === 'GET' ? (key ? 'get' : 'list') : request.method === 'PUT' ? 'put' : 'delete';
    if (bucket !== 'pages') return refuse(404, 'NoSuchBucket');
    if (denied.has(action)) return refuse(403, 'AccessDenied');
    if (action === 'get') {
      if (objects.has(key)) return [200, objects.get(key)!];
      return denied.has('missing') ? refuse(403, 'AccessDenied') : refuse(404, 'NoSuchKey');
    }
    if (action === 'list') {
      const keys = [...objects.keys()].filter((each) => each.startsWith(searchParams.get('prefix')!));
      return [
        200,
        `<ListBucketResult>${keys.map((each) => `<Contents><Key>${each}</Key></Contents>`).join('')}</ListBucketResult>`,
      ];
    }
    if (request.headers['content-md5'] !== createHash('md5').update(body).digest('base64'))
      return refuse(400, 'MissingContentMD5');
    if (Object.keys(request.headers).some((name) => name.includes('checksum'))) return refuse(501, 'NotImplemented');
    if (action === 'put') objects.set(key, body);
    else for (const [, each] of body.toString().matchAll(/<Key>(.*?)<\/Key>/g)) objects.delete(each);
    return [200, action === 'put' ? '' : '<DeleteResult></DeleteResult>'];
  }
  const server = http.createServer((request, response) => {
    void answer(request).then(([status, body]) => response.writeHead(status).end(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  vi.stubEnv('AWS_ENDPOINT_URL_S3', `http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  vi.stubEnv('AWS_PROFILE', undefined);
  vi.stubEnv('AWS_ACCESS_KEY_ID', 'test');
  vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'test');
  onTestFinished(() => {
    vi.unstubAllEnvs();
    server.close();
  });
  const marker = () => [...objects.keys()].find((key) => key.endsWith('/marker'));
  return { objects, denied, marker };
}

describeEngine('shared archives', 'any', (engine) => {
  beforeEach(async () => {
    for (const table of ['archives', 'segments']) await engine.database.query(`DELETE FROM ${table}`);
  });

  function open(archiveUrl = 's3://pages/raw', database = engine.database) {
    const archives = openArchives({ database, dataDir: scratchFolder(), archiveUrl });
    onTestFinished(() => archives.close());
    return archives.writer();
  }

  /** The crawl runs only within a transaction, or the scheduler would finish it again. */
  const openWhileRunning = () =>
    engine.database.transaction(async (sql) => {
      await sql.query(`UPDATE crawls SET state = 'running'`);
      const archive = await open(undefined, { ...engine.database, query: (text, values) => sql.query(text, values) });
      await sql.query(`UPDATE crawls SET state = 'finished'`);
      return archive;
    });

  /** An archive with one segment. */
  async function withSegment(archiveUrl?: string) {
    const { crawl } = await engine.crawl((await serveSite({ '/': page('home') })).seed);
    const archive = await open(archiveUrl);
    await archive.put(KEY, BYTES);
    await engine.database.query(`INSERT INTO segments (crawl_id, location, key, bytes) VALUES ($1, $2, $3, 5)`, [
      crawl.id,
      archive.location,
      KEY,
    ]);
    return archive;
  }

  test.for(['nothing', 'missing', 'missing list'])('stores, misses and deletes when denied %s', async (denials) => {
    await serveBucket(denials);
    const archive = await open();
    await archive.put(KEY, BYTES);
    expect(await archive.get(KEY)).toHaveLength(5);
    await archive.delete([KEY]);
    expect(await archive.get(KEY)).toBeNull();
  });

  test('a lacking permission or bucket is named, and is never a missing segment', async () => {
    const { denied } = await serveBucket();
    const archive = await withSegment();
    for (const action of ['get', 'put', 'delete']) denied.add(action);
    await expect(archive.get(KEY)).rejects.toThrow('s3:GetObject is not allowed');
    await expect(archive.put(KEY, BYTES)).rejects.toThrow('s3:PutObject is not allowed');
    await expect(archive.delete([KEY])).rejects.toThrow('s3:DeleteObject is not allowed');
    denied.add('list');
    await expect(archive.get(KEY)).rejects.toMatchObject({ code: 'archive_unavailable' });
    await expect(archive.list()[Symbol.asyncIterator]().next()).rejects.toThrow('s3:ListBucket is not allowed');
    denied.delete('put');
    await expect(open('s3://pages/other')).rejects.toThrow('needs s3:GetObject');
    await expect(open('s3://absent')).rejects.toThrow('NoSuchBucket');
  });

  test.for(['nothing', 'missing list'])('an expired marker is put back when denied %s', async (denials) => {
    const { objects, denied, marker } = await serveBucket(denials);
    const running = await withSegment();
    objects.delete(marker()!);
    denied.add('put');
    expect(await (await open()).get(KEY)).toHaveLength(5);
    denied.delete('put');
    expect(await running.get('1/expired.warc.gz')).toBeNull();
    expect(marker()).toBeDefined();

    // No rule takes a segment that is this new, so this is another server.
    objects.clear();
    await expect(openWhileRunning()).rejects.toMatchObject({ code: 'archive_not_shared' });
    expect(objects.size).toBe(0);
    await engine.database.query(`UPDATE segments SET stored_at = now() - interval '2 days'`);
    await openWhileRunning();
    expect(marker()).toBeDefined();
  });

  test('a folder gets its marker back only while it has segments', async () => {
    const folder = scratchFolder();
    const url = pathToFileURL(folder).href;
    await withSegment(url);
    const part = `${folder}/${fs.readdirSync(folder)[0]}`;
    fs.rmSync(`${part}/marker`);
    await open(url);
    expect(fs.existsSync(`${part}/marker`)).toBe(true);
    fs.rmSync(part, { recursive: true });
    await expect(open(url)).rejects.toMatchObject({ code: 'archive_not_shared' });
  });
});
