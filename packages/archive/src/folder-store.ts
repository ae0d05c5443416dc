import { randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import { syncFolder } from '@crawlfleet/database';
import { codeOf, type Span } from '@crawlfleet/model';
import type { StoredObject } from './archive.ts';
import { owned, type ObjectStore, type SharedSpace } from './object-store.ts';

const FOLDER_ATTEMPTS = 3;

export function folderSpace(folder: string): SharedSpace {
  return {
    part: (name) => folderStore(path.join(folder, name)),
    async create(name) {
      await fs.mkdir(path.join(folder, name), { recursive: true });
      await syncFolder(folder);
    },
    remove: (name) => fs.rmdir(path.join(folder, name)),
    close() {},
  };
}

/** Never creates `root`: when a volume is unmounted, writes must fail rather than land on the disk beneath. */
export function folderStore(root: string): ObjectStore {
  /** A delete may remove the folder, when it is empty, at any moment. */
  async function createFile(file: string): Promise<fs.FileHandle> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await fs.open(file, 'wx');
      } catch (error) {
        if (codeOf(error) !== 'ENOENT' || attempt > FOLDER_ATTEMPTS || path.dirname(file) === root) throw error;
        await fs.mkdir(path.dirname(file)).catch(nullOn('EEXIST'));
        await syncFolder(root);
      }
    }
  }

  return {
    async put(key, bytes) {
      const file = path.join(root, key);
      // This name is a key too, so what a crash leaves is listed and swept.
      const partial = `${file}.${randomUUID()}.partial`;
      const handle = await createFile(partial);
      try {
        await writeAndClose(handle, bytes);
        await fs.rename(partial, file);
      } catch (error) {
        await fs.unlink(partial).catch(() => {});
        throw error;
      }
      await syncFolder(path.dirname(file));
    },

    get(key, span) {
      const file = path.join(root, key);
      return (span ? readSpan(file, span) : fs.readFile(file)).then(owned, nullOn('ENOENT'));
    },

    async delete(keys) {
      await Promise.all(keys.map((key) => fs.unlink(path.join(root, key)).catch(nullOn('ENOENT'))));
      for (const folder of new Set(keys.map((key) => path.dirname(key)))) {
        if (folder !== '.') await fs.rmdir(path.join(root, folder)).catch(nullOn('ENOENT', 'ENOTEMPTY', 'EEXIST'));
      }
    },

    async *list() {
      for await (const entry of await fs.opendir(root)) {
        if (entry.isDirectory()) yield* listFolder(root, entry.name);
      }
    },
  };
}

async function writeAndClose(handle: fs.FileHandle, bytes: Uint8Array): Promise<void> {
  try {
    await handle.writeFile(bytes);
    await handle.datasync();
  } finally {
    await handle.close();
  }
}

async function readSpan(file: string, { offset, length }: Span): Promise<Uint8Array> {
  const handle = await fs.open(file);
  try {
    const bytes = Buffer.allocUnsafeSlow(length);
    let filled = 0;
    while (filled < length) {
      const { bytesRead } = await handle.read(bytes, filled, length - filled, offset + filled);
      if (bytesRead === 0) break;
      filled += bytesRead;
    }
    return bytes.subarray(0, filled);
  } finally {
    await handle.close();
  }
}

async function* listFolder(root: string, folder: string): AsyncIterable<StoredObject> {
  for await (const entry of (await fs.opendir(path.join(root, folder)).catch(nullOn('ENOENT'))) ?? []) {
    const key = `${folder}/${entry.name}`;
    const stats = await fs.lstat(path.join(root, key)).catch(nullOn('ENOENT'));
    if (stats?.isFile()) yield { key, storedAt: stats.mtime };
  }
}

function nullOn(...codes: string[]): (error: unknown) => null {
  return (error) => {
    if (codes.includes(codeOf(error) ?? '')) return null;
    throw error;
  };
}
