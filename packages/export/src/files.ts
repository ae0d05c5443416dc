import fs from 'node:fs/promises';
import path from 'node:path';
import { Readable } from 'node:stream';
import { UsageError, type Row } from '@crawlfleet/model';
import { contentOf } from '@crawlfleet/reader';
import { hostOf, readableUrl } from '@crawlfleet/url';
import tar from 'tar-stream';
import type { ExportOptions } from './options.ts';
import { captures, type Source } from './source.ts';
import { csvHeader, csvLines } from './table.ts';

const INDEX_HEADER = csvHeader(['url', 'file', 'depth', 'charset']);
const PLAIN_EXTENSION = /\.(pdf|txt|xml|json|csv|css|png|jpe?g|gif|webp|svg|gz|zip|mp[34]|docx|xlsx|pptx)$/i;

interface PageFile {
  name: string;
  bytes: Uint8Array;
  indexLine: string;
}

/** The number makes the name unique, and the rest holds only letters, digits and hyphens. */
export function fileNameOf(
  urlId: number,
  { url, charset, contentType }: Pick<Row, 'url' | 'charset' | 'contentType'>,
): string {
  const words = (text: string): string =>
    Array.from(text.replace(/[^\p{L}\p{N}]+/gu, '-').replace(/^-|-$/g, ''))
      .slice(0, 48)
      .join('');
  const target = readableUrl(url)
    .replace(/^[^/]*\/\/[^/]*/, '')
    .replace(/\?.*/s, '');
  const isPage = charset !== null && !/[/+]xml/.test(contentType?.replace('xhtml+xml', '') ?? '');
  const extension = isPage ? 'html' : (PLAIN_EXTENSION.exec(target)?.[1]?.toLowerCase() ?? 'bin');
  return `site-${words(hostOf(url))}/${urlId}-${words(target.replace(/\.\w+$/, '')) || 'index'}.${extension}`;
}

async function* pageFiles(source: Source, { filter }: ExportOptions): AsyncIterable<PageFile> {
  for await (const { urlId, row, capture } of captures(source, filter)) {
    const name = fileNameOf(urlId, row);
    const { bytes } = contentOf(capture, Math.max(source.crawl.settings.maxSize, capture.body.length));
    yield { name, bytes, indexLine: csvLines([[row.url, name, row.depth, row.charset]]) };
  }
}

/** Each page in a file, in its own charset, and last `index.csv`. An export that fails leaves the folder empty. */
export async function exportFiles(source: Source, options: ExportOptions, folder: string): Promise<void> {
  await fs.mkdir(folder, { recursive: true });
  if ((await fs.readdir(folder)).length > 0) {
    throw new UsageError(
      'output_not_empty',
      `The folder ${JSON.stringify(folder)} is not empty; name a new one.`,
      'output',
    );
  }
  const siteFolders = new Set<string>();
  async function* indexLines(): AsyncIterable<string> {
    yield INDEX_HEADER;
    for await (const { name, bytes, indexLine } of pageFiles(source, options)) {
      const siteFolder = path.join(folder, path.dirname(name));
      if (!siteFolders.has(siteFolder)) await fs.mkdir(siteFolder, { recursive: true });
      siteFolders.add(siteFolder);
      await fs.writeFile(path.join(folder, name), bytes, { flag: 'wx' });
      yield indexLine;
    }
  }
  const part = path.join(folder, 'index.csv.part');
  // Of two exports to one folder, the second fails here and removes nothing.
  await fs.writeFile(part, '', { flag: 'wx' });
  try {
    await fs.writeFile(part, indexLines());
    await fs.rename(part, path.join(folder, 'index.csv'));
  } catch (error) {
    for (const written of [...siteFolders, part]) await fs.rm(written, { recursive: true, force: true });
    throw error;
  }
}

const LINES_IN_INDEX = 100_000;

/** The same as a tar stream. A tar entry must know its size, so a long index comes in parts. */
export function exportTar(source: Source, options: ExportOptions): Readable {
  const pack = tar.pack();
  const add = (name: string, bytes: Uint8Array | string): Promise<void> =>
    new Promise((resolve, reject) =>
      pack.entry({ name }, Buffer.from(bytes), (error) => (error ? reject(error) : resolve())),
    );
  async function fill(): Promise<void> {
    const lines: string[] = [];
    let parts = 0;
    const addIndex = (): Promise<void> =>
      add(++parts === 1 ? 'index.csv' : `index-${parts}.csv`, INDEX_HEADER + lines.splice(0).join(''));
    for await (const { name, bytes, indexLine } of pageFiles(source, options)) {
      await add(name, bytes);
      if (lines.push(indexLine) === LINES_IN_INDEX) await addIndex();
    }
    if (lines.length > 0 || parts === 0) await addIndex();
    pack.finalize();
  }
  fill().catch((error: unknown) => pack.destroy(error as Error));
  return Readable.from(pack, { objectMode: false });
}
