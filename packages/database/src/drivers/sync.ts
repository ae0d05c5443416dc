import fs from 'node:fs/promises';
import path from 'node:path';
import { codeOf } from '@crawlfleet/model';

/** Windows and some network file systems cannot sync a folder, and nobody can sync one that they may not read. */
export const CANNOT_SYNC_FOLDER = ['EISDIR', 'EPERM', 'EACCES', 'EINVAL', 'ENOTSUP'];

/** As many as Node has threads for files. Syncs that wait together share a write to the file system's journal. */
const SYNCS_AT_ONCE = 4;

/** A new name is durable only once its folder is. */
export async function syncFolder(folder: string): Promise<void> {
  try {
    await sync(folder, 'r');
  } catch (error) {
    if (!CANNOT_SYNC_FOLDER.includes(codeOf(error) ?? '')) throw error;
  }
}

/** Syncs a folder and everything in it. */
export async function syncTree(folder: string): Promise<void> {
  const entries = (await fs.readdir(folder, { recursive: true, withFileTypes: true })).values();
  async function work(): Promise<void> {
    for (const entry of entries) {
      const name = path.join(entry.parentPath, entry.name);
      await (entry.isDirectory() ? syncFolder(name) : sync(name, 'r+'));
    }
  }
  await Promise.all(Array.from({ length: SYNCS_AT_ONCE }, work));
  await syncFolder(folder);
}

/** Syncs the folders that lead to `name`, any of which may be new. */
export async function syncParents(name: string): Promise<void> {
  const parent = path.dirname(name);
  if (parent === name) return;
  await syncFolder(parent);
  await syncParents(parent);
}

async function sync(name: string, flags: string): Promise<void> {
  const handle = await fs.open(name, flags);
  try {
    await handle.sync();
  } finally {
    await handle.close();
  }
}
