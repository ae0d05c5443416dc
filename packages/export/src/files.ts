import { unpackCapture } from '@crawlfleet/archive';
import { maxSizeOf } from '@crawlfleet/model';
import { contentOf } from '@crawlfleet/reader';
import { fileNameOf } from './file-names.ts';
import type { FolderContents, FolderEntry } from './folder.ts';
import type { ExportOptions } from './options.ts';
import type { Source } from './source.ts';
import { convertStored } from './stored-bytes.ts';

/** Each page in a file, in its own charset. */
export function pageFiles(source: Source, { filter }: ExportOptions): FolderContents {
  async function* entries(): AsyncIterable<FolderEntry> {
    for await (const rows of convertStored(source, { filter, batchesInFlight: 4, convert: (batch) => batch })) {
      for (const { stored, packed } of rows) {
        source.signal?.throwIfAborted();
        const { urlId, row } = stored;
        const capture = unpackCapture(packed);
        const name = fileNameOf(urlId, row);
        const { bytes } = contentOf(capture, Math.max(maxSizeOf(source.crawl.settings, capture), capture.body.length));
        yield { file: { name, bytes }, indexRow: [row.url, name, row.depth, row.charset] };
      }
    }
  }
  return { indexColumns: ['url', 'file', 'depth', 'charset'], entries: entries() };
}
