import { createHash } from 'node:crypto';
import { Readable } from 'node:stream';
import { gunzipSync } from 'node:zlib';
import { startRecrawl } from '@crawlfleet/client';
import {
  exportRows,
  exportStream,
  parseExportOptions,
  type PageNote,
  type RawExportInput,
  type Source,
} from '@crawlfleet/export';
import { expect, test } from 'vitest';
import { CDXIndexer, WARCParser } from 'warcio';
import yauzl from 'yauzl';
import { parseLines } from './support/cli.ts';
import { describeEngine } from './support/engine.ts';
import { inTurn, markup, page, redirect, reply, serveSite, text, type Route } from './support/site.ts';

const HTML = { 'content-type': 'text/html' };
const sha256 = (bytes: Uint8Array) => `sha256:${createHash('sha256').update(bytes).digest('hex')}`;
const optionsOf = (source: Source, input: RawExportInput) => parseExportOptions(input, source.crawl.settings);
const exported = async (source: Source, input: RawExportInput) =>
  Buffer.concat(await (await exportStream(source, optionsOf(source, input))).toArray());

/** By path, as warcio reads them. */
async function responsesIn(warc: Buffer) {
  const responses: Record<string, { status: number; body: string; cut: unknown; headers: Record<string, string> }> = {};
  for await (const record of new WARCParser(Readable.from([warc]))) {
    if (record.warcType !== 'response') continue;
    responses[new URL(record.warcTargetURI!).pathname] = {
      status: Number(record.httpHeaders!.statusCode),
      body: Buffer.from(await record.readFully(false)).toString(),
      cut: record.warcHeader('WARC-Truncated'),
      headers: Object.fromEntries([...record.httpHeaders!.headers].map(([name, value]) => [name.toLowerCase(), value])),
    };
  }
  return responses;
}

async function unzip(bytes: Buffer) {
  const zip = await yauzl.fromBufferPromise(bytes);
  const files: Record<string, Buffer> = {};
  const stored: string[] = [];
  for await (const entry of zip.eachEntry()) {
    files[entry.fileName] = Buffer.concat(await (await zip.openReadStreamPromise(entry)).toArray());
    if (entry.compressionMethod === 0) stored.push(entry.fileName);
  }
  return { files, stored };
}

describeEngine('web archives', 'any', (engine) => {
  async function crawled(routes: Record<string, Route>, settings = {}) {
    const site = await serveSite({ '/': page('home', ...Object.keys(routes)), ...routes });
    const handle = await engine.crawl(site.seed, { retries: 0, ...settings });
    const source = { ...engine, crawl: handle.crawl };
    return { site, handle, source, warc: async () => responsesIn(await exported(source, { format: 'warc' })) };
  }

  test('a WARC has redirects and errors, which give no text and no file', async () => {
    const { source, warc } = await crawled({
      '/moved': reply(301, { location: '/', ...HTML }, '<p>Moved</p>'),
      '/gone': reply(404, HTML, markup('Not found', '/never')),
      '/broken': reply(500),
      '/other-type': text('GIF89a', 'image/gif'),
    });
    const responses = await warc();
    expect(Object.keys(responses)).toEqual(['/', '/moved', '/gone', '/broken']);
    expect(responses).toMatchObject({
      '/moved': { status: 301, body: '<p>Moved</p>', headers: { location: '/' }, cut: null },
      '/gone': { status: 404, body: markup('Not found', '/never'), cut: null },
      '/broken': { status: 500, body: '', cut: null },
    });
    const rows = await Readable.from(
      exportRows(source, optionsOf(source, { state: 'failed,redirected', columns: 'title,text' })),
    ).toArray();
    expect(rows).toEqual(Array.from({ length: 3 }, () => ({ title: null, text: null })));
    expect((await exported(source, { format: 'files' })).toString()).not.toMatch(/-(moved|gone|broken)\./);
  });

  test('a cut record says why, and has the length of what was kept', async () => {
    const long = (status: number) => reply(status, { ...HTML, 'content-length': 200_000 }, 'x'.repeat(200_000));
    const { handle, site, warc } = await crawled(
      {
        '/page': long(200),
        '/error': long(404),
        '/slow': (response) => response.writeHead(404, { 'content-length': 99 }).write('so far'),
        '/dropped': (response) =>
          response
            .writeHead(302, { location: '/', 'content-length': 99 })
            .write('so far', () => response.socket!.end()),
      },
      { maxSize: 100_000 },
    );
    const cut = Object.entries(await warc()).filter(([, response]) => response.cut);
    for (const [, { headers, body }] of cut) expect(headers['content-length']).toBe(String(body.length));
    expect(
      cut.map(([path, { cut: why, body, headers }]) => [
        path,
        why,
        body.length,
        headers['x-crawlfleet-original-content-length'],
      ]),
    ).toEqual([
      ['/page', 'length', 100_000, '200000'],
      ['/error', 'length', 65_536, '200000'],
      ['/slow', 'time', 6, '99'],
      ['/dropped', 'disconnect', 6, '99'],
    ]);
    expect(await handle.outcomes(site.origin)).toMatchObject({ '/slow': 'http_404', '/dropped': 'redirected' });
  });

  test('a recrawl that fails keeps the good bytes, and one that finds the page gone keeps that answer', async () => {
    const { handle, warc } = await crawled({
      '/down': inTurn(page('good'), reply(500, HTML, 'down')),
      '/gone': inTurn(page('good'), reply(410, HTML, 'gone')),
    });
    await startRecrawl(engine, await handle.current());
    await handle.finish();
    expect(await warc()).toMatchObject({
      '/down': { status: 200, body: markup('good') },
      '/gone': { status: 410, body: 'gone' },
    });
  });

  test('redirects and errors that were never stored are named, and the rest is exported', async () => {
    const { source } = await crawled({ '/moved': redirect('/'), '/gone': reply(404) });
    await engine.database.query(`UPDATE pages SET segment_id = NULL WHERE crawl_id = $1 AND state <> 'done'`, [
      source.crawl.id,
    ]);
    const notes: string[] = [];
    const onNote = ({ url, code }: PageNote) => notes.push(`${new URL(url).pathname} ${code}`);
    expect(Object.keys(await responsesIn(await exported({ ...source, onNote }, { format: 'warc' })))).toEqual(['/']);
    expect(notes).toEqual(['/moved no_response', '/gone no_response']);
  });

  test('a WACZ has the index that warcio makes of its WARC, its pages, and a hash of each file', async () => {
    const { site, source } = await crawled(
      {
        '/': page('home', '/Z?b=1&a=2', '/moved', '/gone'),
        '/Z?b=1&a=2': text('<title>中文 "z"</title><img src="/a.gif">'),
        '/moved': reply(302, { location: '/', ...HTML }),
        '/gone': reply(404, HTML, 'x'.repeat(2000)),
        '/a.gif': text('GIF89a', 'image/gif'),
      },
      { assets: true },
    );
    const { files, stored } = await unzip(await exported(source, { format: 'wacz' }));
    expect(stored).toEqual(['archive/data.warc.gz', 'indexes/index.cdx.gz']);

    const { 'datapackage.json': manifest, 'datapackage-digest.json': digest, ...listed } = files;
    expect(JSON.parse(String(digest))).toEqual({ path: 'datapackage.json', hash: sha256(manifest) });
    expect(JSON.parse(String(manifest))).toMatchObject({
      profile: 'data-package',
      wacz_version: '1.1.1',
      mainPageUrl: site.seed,
      resources: Object.entries(listed).map(([path, bytes]) => ({ path, hash: sha256(bytes), bytes: bytes.length })),
    });

    const lines = String(gunzipSync(files['indexes/index.cdx.gz'])).trimEnd().split('\n');
    expect(lines).toEqual(lines.toSorted());
    const expected = [];
    const warc = { filename: 'data.warc.gz', reader: Readable.from([files['archive/data.warc.gz']]) };
    for await (const { urlkey, timestamp, ...entry } of new CDXIndexer().iterIndex([warc])) {
      const { url, mime, status, offset, length, filename } = entry;
      const numbers = { status: Number(status), offset: Number(offset), length: Number(length) };
      expected.push([urlkey, timestamp, { url, mime, ...numbers, filename, digest: `sha256:${entry.digest}` }]);
    }
    expect(lines.map((line) => line.split(' ')).map(([key, time, json]) => [key, time, JSON.parse(json)])).toEqual(
      expected.toSorted(([one], [other]) => (one < other ? -1 : 1)),
    );
    expect(lines).toHaveLength(5);

    expect(parseLines(String(files['pages/pages.jsonl']))).toMatchObject([
      { format: 'json-pages-1.0' },
      { url: site.seed, title: 'home', ts: expect.stringMatching(/^\d{4}-.*Z$/) },
      { url: `${site.origin}/Z?b=1&a=2`, title: '中文 "z"' },
    ]);
  });

  test('a WACZ of nothing is still whole', async () => {
    const { source } = await crawled({});
    const { files } = await unzip(await exported(source, { format: 'wacz', host: 'elsewhere.test' }));
    expect(gunzipSync(files['indexes/index.cdx.gz'])).toHaveLength(0);
    expect(parseLines(String(files['pages/pages.jsonl']))).toHaveLength(1);
  });
});
