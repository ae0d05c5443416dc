// https://specs.webrecorder.net/wacz/1.1.1/
import { createHash } from 'node:crypto';
import path from 'node:path';
import { digestOf } from '@crawlfleet/archive';
import { KINDS, VERSION } from '@crawlfleet/model';
import type { StoredRow } from '@crawlfleet/queries';
import type { WrittenResponse } from '@crawlfleet/threads';
import type { ExportOptions } from '../options.ts';
import type { Source } from '../source.ts';
import { exportWarc } from '../warc.ts';
import { blockIndex, cdxjLine } from './cdxj.ts';
import { LineSorter, LineSpool } from '../lines.ts';
import { openTempFile } from '../temp-file.ts';
import { zipOf, type ZipEntry } from './zip.ts';

const WARC_NAME = 'data.warc.gz';
const INDEX_NAME = 'index.cdx.gz';
const MANIFEST = 'datapackage.json';

interface Resource {
  name: string;
  path: string;
  hash: string;
  bytes: number;
}

/** The WARC streams out first. Its index and the list of pages wait in a temporary file until it has ended. */
export async function* exportWacz(source: Source, options: ExportOptions): AsyncIterable<Uint8Array> {
  const temp = await openTempFile();
  const index = new LineSorter(temp);
  const pages = new LineSpool(temp);
  let mainPage: { mainPageUrl: string; mainPageDate: string } | undefined;

  async function list({ urlId, row }: StoredRow, response: WrittenResponse): Promise<void> {
    await index.add(cdxjLine(response, WARC_NAME));
    // A viewer opens a page by GET.
    if (response.request || row.state !== 'done' || !KINDS[row.kind].isDocument) return;
    mainPage ??= { mainPageUrl: row.url, mainPageDate: response.fetchedAt };
    const page = { id: String(urlId), url: row.url, ts: response.fetchedAt, title: row.title ?? undefined };
    await pages.add(JSON.stringify(page));
  }

  try {
    await pages.add(JSON.stringify({ format: 'json-pages-1.0', id: 'pages', title: 'All Pages' }));
    const { blocks, summary } = blockIndex(index.sorted(), INDEX_NAME);
    const files = [
      { path: `archive/${WARC_NAME}`, content: exportWarc(source, options, list) },
      { path: `indexes/${INDEX_NAME}`, content: blocks },
      { path: 'indexes/index.idx', content: summary },
      { path: 'pages/pages.jsonl', content: pages.text() },
    ];
    yield* zipOf(withManifest(files, () => ({ title: source.crawl.name, ...mainPage })));
  } finally {
    await temp.close();
  }
}

/** Adds the manifest, which has the size and hash of each file, and the manifest's own hash. */
function withManifest(files: ZipEntry[], describe: () => object): ZipEntry[] {
  const resources: Resource[] = [];
  let manifest = '';

  async function* measured(file: ZipEntry): AsyncIterable<string | Uint8Array> {
    const hash = createHash('sha256');
    let bytes = 0;
    for await (const piece of file.content) {
      hash.update(piece);
      bytes += Buffer.byteLength(piece);
      yield piece;
    }
    resources.push({ name: path.basename(file.path), path: file.path, hash: `sha256:${hash.digest('hex')}`, bytes });
  }

  function* writeManifest(): Iterable<string> {
    const about = { ...describe(), created: new Date().toISOString(), software: `crawlfleet ${VERSION}` };
    manifest = JSON.stringify({ profile: 'data-package', wacz_version: '1.1.1', ...about, resources }, null, 2);
    yield manifest;
  }

  function* writeDigest(): Iterable<string> {
    yield JSON.stringify({ path: MANIFEST, hash: digestOf([Buffer.from(manifest)]) }, null, 2);
  }

  return [
    ...files.map((file) => ({ path: file.path, content: measured(file) })),
    { path: MANIFEST, content: writeManifest() },
    { path: 'datapackage-digest.json', content: writeDigest() },
  ];
}
