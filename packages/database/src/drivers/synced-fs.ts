// PGlite's file system for Node answers fsync and fdatasync without calling either. This one passes fsync on.
import fs from 'node:fs';
import { codeOf } from '@crawlfleet/model';
import { EmscriptenBuiltinFilesystem } from '@electric-sql/pglite/basefs';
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

/** It mounts the folder only once that is `ready`, so Postgres's code can load while a new folder is made. */
export class SyncedFS extends EmscriptenBuiltinFilesystem {
  readonly #folder: string;
  readonly #ready: Promise<unknown> | undefined;
  #mounted: NodeFS | undefined;

  constructor(folder: string, ready?: Promise<unknown>) {
    super(folder);
    this.#folder = folder;
    this.#ready = ready;
  }

  /** PGlite calls this when it has loaded, before it reads any of the database's files. */
  override async initialSyncFs(): Promise<void> {
    await this.#ready;
    const pglite = this.pg!;
    this.#mounted = new NodeFS(this.#folder);
    const { emscriptenOpts } = await this.#mounted.init(pglite, {});
    for (const mount of emscriptenOpts.preRun ?? []) mount(pglite.Module);
    const nodefs = pglite.Module.NODEFS as unknown as Nodefs;
    nodefs.stream_ops.fsync = ({ nfd }) => {
      nodefs.tryFSOperation(() => sync(nfd));
      return 0;
    };
  }

  override async closeFs(): Promise<void> {
    await this.#mounted?.closeFs();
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
