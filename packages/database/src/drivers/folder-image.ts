// A folder as one file: a line of JSON that lists the entries, then the files' bytes, all gzipped.
// npm would drop the empty folders that Postgres needs if the database were shipped as it is.
// Not the tar package: it needs three times the CPU to unpack this, which every new data folder would wait for.
import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';

/** A folder has no size. */
type Entry = [name: string, size?: number];

export function packFolder(folder: string): Buffer {
  const entries: Entry[] = [];
  const contents: Buffer[] = [];
  for (const name of fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort()) {
    const file = path.join(folder, name);
    const portableName = name.replaceAll(path.sep, '/');
    const bytes = fs.statSync(file).isFile() ? fs.readFileSync(file) : undefined;
    entries.push(bytes ? [portableName, bytes.length] : [portableName]);
    if (bytes) contents.push(bytes);
  }
  return gzipSync(Buffer.concat([Buffer.from(`${JSON.stringify(entries)}\n`), ...contents]));
}

export function unpackFolder(image: Buffer, folder: string): void {
  const bytes = gunzipSync(image, { chunkSize: 1 << 20 });
  let offset = bytes.indexOf('\n') + 1;
  const entries: Entry[] = JSON.parse(bytes.toString('utf8', 0, offset));
  for (const [name, size] of entries) {
    if (size === undefined) fs.mkdirSync(path.join(folder, name));
    else fs.writeFileSync(path.join(folder, name), bytes.subarray(offset, (offset += size)));
  }
}
