// The lock on a data folder is a listening socket, which the kernel closes however its process ends.
//
// The owner's socket sits in `lock/` under a name that is never used again. A process takes the lock by renaming a
// folder with its own socket, already listening, to `lock`, which only succeeds while that is empty or missing.
// A socket that refuses connections is dead for good, so anyone may remove it, unless it is another machine's.
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { codeOf } from '@crawlfleet/model';
import { lockForMachine, refuseIfOpenElsewhere } from './machine-lock.ts';

export interface FolderLock {
  release(): void;
}

/** macOS has the shortest limit: 103 bytes. */
const MAX_SOCKET_PATH_BYTES = 100;

/** Takes the lock, and hands other processes' sockets to `onClient`; or else returns a socket to its owner. */
export async function lockOrConnect(
  dataDir: string,
  onClient: (socket: net.Socket) => void,
): Promise<FolderLock | net.Socket> {
  const attempt = process.platform === 'win32' ? attemptWithPipe : attemptWithSocket;
  for (;;) {
    const outcome = await attempt(dataDir, net.createServer(onClient));
    if (outcome) return outcome instanceof net.Socket ? outcome : withMachineLock(dataDir, outcome);
  }
}

function withMachineLock(dataDir: string, lock: FolderLock): FolderLock {
  try {
    const releaseMachine = lockForMachine(dataDir);
    return {
      release() {
        releaseMachine();
        lock.release();
      },
    };
  } catch (error) {
    lock.release();
    throw error;
  }
}

async function attemptWithSocket(dataDir: string, server: net.Server): Promise<FolderLock | net.Socket | undefined> {
  const lock = path.join(dataDir, 'lock');
  fs.mkdirSync(lock, { recursive: true, mode: 0o700 });
  for (const name of fs.readdirSync(lock)) {
    const socket = await withShortPath(path.join(lock, name), reach);
    if (socket) return socket;
    refuseIfOpenElsewhere(dataDir);
    fs.rmSync(path.join(lock, name), { force: true });
  }

  const name = randomBytes(8).toString('hex');
  const draft = fs.mkdtempSync(`${lock}.`);
  try {
    await withShortPath(path.join(draft, name), (file) => once(server.listen(file), 'listening'));
    fs.renameSync(draft, lock);
  } catch (error) {
    server.close();
    fs.rmSync(draft, { recursive: true, force: true });
    if (codeOf(error) === 'ENOTEMPTY' || codeOf(error) === 'EEXIST') return undefined;
    throw error;
  }
  return {
    release() {
      fs.rmSync(path.join(lock, name), { force: true });
      server.close();
    },
  };
}

/** Windows lets only one process listen on a named pipe, and forgets the name when that process ends. */
async function attemptWithPipe(dataDir: string, server: net.Server): Promise<FolderLock | net.Socket | undefined> {
  const name = createHash('sha256').update(fs.realpathSync.native(dataDir)).digest('hex');
  const pipe = `\\\\.\\pipe\\crawlfleet-${name}`;
  try {
    await once(server.listen(pipe), 'listening');
    return { release: () => server.close() };
  } catch (error) {
    if (codeOf(error) !== 'EADDRINUSE') throw error;
    return reach(pipe);
  }
}

async function reach(file: string): Promise<net.Socket | undefined> {
  const socket = net.connect(file);
  try {
    await once(socket, 'connect');
    return socket;
  } catch (error) {
    if (['ECONNREFUSED', 'ECONNRESET', 'ENOENT', 'ENOTSOCK'].includes(codeOf(error) ?? '')) return undefined;
    throw error;
  }
}

async function withShortPath<Result>(file: string, use: (file: string) => Promise<Result>): Promise<Result> {
  if (Buffer.byteLength(file) <= MAX_SOCKET_PATH_BYTES) return use(file);
  // Not os.tmpdir(), which may itself be long.
  const link = `/tmp/crawlfleet-${randomBytes(8).toString('hex')}`;
  fs.symlinkSync(path.dirname(file), link);
  try {
    return await use(path.join(link, path.basename(file)));
  } finally {
    fs.unlinkSync(link);
  }
}
