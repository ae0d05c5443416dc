import { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { ZipFile } from 'yazl';

export interface ZipEntry {
  path: string;
  /** It is not read until the entries before it have been. */
  content: AsyncIterable<string | Uint8Array> | Iterable<string>;
}

/** A ZIP file, as ZIP64 where it passes 4 GiB. What is gzipped is stored as it is, so a reader can seek in it. */
export async function* zipOf(entries: ZipEntry[]): AsyncIterable<Uint8Array> {
  const zip = new ZipFile();
  const output = zip.outputStream as Readable;
  const inputs = entries.map(({ path, content }) => {
    const input = Readable.from(content, { objectMode: false }).on('error', (error) => output.destroy(error));
    zip.addReadStream(input, path, { compress: !path.endsWith('.gz') });
    return input;
  });
  zip.end();
  try {
    yield* output;
  } finally {
    await Promise.allSettled(inputs.map((input) => finished(input.destroy())));
  }
}
