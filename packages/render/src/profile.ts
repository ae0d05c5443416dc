import { readlinkSync, rmSync } from 'node:fs';
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';

const PREFIX = 'crawlfleet-browser-';
/** A browser in use is replaced, and an unused one closed, well within this. */
const STALE_AFTER_MS = 24 * 3_600_000;
const WHOLE = { recursive: true, force: true, maxRetries: 5 };

/** A new folder for a browser's profile. Also removes the old ones that killed workers left. */
export async function createProfile(): Promise<string> {
  for (const name of (await fs.readdir(os.tmpdir())).filter((each) => each.startsWith(PREFIX))) {
    await removeIfStale(path.join(os.tmpdir(), name)).catch(() => {
      // It is another user's, or another worker has just removed it.
    });
  }
  return fs.mkdtemp(path.join(os.tmpdir(), PREFIX));
}

async function removeIfStale(folder: string): Promise<void> {
  if ((await fs.lstat(folder)).mtimeMs < Date.now() - STALE_AFTER_MS) await removeProfile(folder);
}

export function removeProfile(folder: string): Promise<void> {
  return fs.rm(folder, WHOLE);
}

/** For a process that is exiting, and has killed its browser. */
export function removeProfileNow(folder: string): void {
  for (const each of [...socketFolderOf(folder), folder]) rmSync(each, WHOLE);
}

/** Chromium keeps a socket in a temporary folder of its own, which it removes unless it is killed. */
function socketFolderOf(profile: string): string[] {
  try {
    const folder = path.dirname(readlinkSync(path.join(profile, 'SingletonSocket')));
    return path.dirname(folder) === os.tmpdir() ? [folder] : [];
  } catch {
    return [];
  }
}
