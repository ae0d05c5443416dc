// PGlite's file system for Node answers fsync and fdatasync without calling either. This one passes fsync on.
import fs from 'node:fs';
import { codeOf } from '@crawlfleet/model';
import { NodeFS } from '@electric-sql/pglite/nodefs';
import { CANNOT_SYNC_FOLDER } from './sync.ts';

/** PGlite has no hook for fdatasync, which is what Postgres would use for its log. */
export const SYNC_SETTINGS = ['fsync=on', 'wal_sync_method=fsync'];

/** The parts of Emscripten's NODEFS that this needs. They are not typed, so `synced-fs.test.ts` checks them. */
interface Nodefs {
  stream_ops: { fsync?(stream: { nfd: number }): number };
  /** Turns Node's error into an errno for Postgres. */
  tryFSOperation(operation: () => void): void;
}

export class SyncedFS extends NodeFS {
  override async init(...args: Parameters<NodeFS['init']>): ReturnType<NodeFS['init']> {
    const { emscriptenOpts } = await super.init(...args);
    emscriptenOpts.preRun?.push(({ NODEFS }) => {
      const nodefs = NODEFS as unknown as Nodefs;
      nodefs.stream_ops.fsync = ({ nfd }) => {
        nodefs.tryFSOperation(() => sync(nfd));
        return 0;
      };
    });
    return { emscriptenOpts };
  }
}

function sync(descriptor: number): void {
  if (fs.fstatSync(descriptor).isFile()) return fs.fdatasyncSync(descriptor);
  try {
    fs.fsyncSync(descriptor);
  } catch (error) {
    if (!CANNOT_SYNC_FOLDER.includes(codeOf(error) ?? '')) throw error;
  }
}
