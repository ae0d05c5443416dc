// Runs PGlite. Each message is one request in Postgres's wire protocol, and gets its answer in one message.
// A message of text says why Postgres has stopped.
import { once } from 'node:events';
import { parentPort, workerData } from 'node:worker_threads';
import { PGlite } from '@electric-sql/pglite';
import { SYNC_SETTINGS, SyncedFS } from './synced-fs.ts';

// The version is given, since the migrations import far more code than this thread has.
const { folder, schemaVersion } = workerData as { folder: string; schemaVersion: number };

const SETTINGS = [
  ...SYNC_SETTINGS,
  'search_path=crawlfleet',
  'plan_cache_mode=force_generic_plan',
  `crawlfleet.schema=${schemaVersion}`,
  'timezone=UTC',
  'shared_buffers=32MB',
  'work_mem=8MB',
  'maintenance_work_mem=32MB',
  'random_page_cost=1.1',
  'wal_level=minimal',
  'max_wal_senders=0',
  // PGlite's posix_fallocate takes no room, so a full disk would show only later, at a checkpoint or in recovery.
  'file_extend_method=write_zeros',
  'min_wal_size=32MB',
  'max_wal_size=128MB',
];

const port = parentPort;
if (!port) throw new Error('This script runs in a worker thread.');

// At each split of an index page, Postgres looks for a file that is seldom there. The error for that is thrown deep in
// its stack, and capturing such a stack is slow. Only errors' messages are used.
Error.stackTraceLimit = 0;

// The first message says that the folder is ready. Later ones wait in the port while it has no listener.
const folderReady = once(port, 'message');

let lastComplaint = '';
const pglite = await PGlite.create({
  fs: new SyncedFS(folder, folderReady),
  startParams: [...PGlite.defaultStartParams, ...SETTINGS.flatMap((setting) => ['-c', setting])],
  onStderr(line) {
    // Only after the log's prefix, since a line may quote a user's text.
    const [, severity, complaint] = /^\d[^[]*\[\d+\] (FATAL|PANIC): +(.*)/.exec(line) ?? [];
    if (complaint) lastComplaint = complaint;
    // After a failed write or sync, only recovery from the log is safe. PGlite would go on to the next statement.
    if (severity === 'PANIC') {
      port.postMessage(complaint);
      process.exit(1);
    }
    return false;
  },
}).catch(explain);

/** When Postgres stops, the error only says that it exited. */
function explain(error: unknown): never {
  throw lastComplaint ? new Error(lastComplaint) : error;
}

async function answer(request: Uint8Array): Promise<Uint8Array> {
  // A request whose first byte is 0 opens the session, and only this call returns the answer to it.
  if (request[0] === 0) return pglite.execProtocolRawSync(request).slice();
  // Streamed, because PGlite's other methods parse every row and keep it in memory.
  const chunks: Uint8Array[] = [];
  await pglite.execProtocolRawStream(request, { syncToFs: false, onRawData: (bytes) => chunks.push(bytes.slice()) });
  return chunks.length === 1 && chunks[0] ? chunks[0] : new Uint8Array(Buffer.concat(chunks));
}

port.on('message', async (request: Uint8Array | 'close') => {
  if (request === 'close') {
    await pglite.close();
    process.exit();
  }
  const response = await answer(request).catch(explain);
  port.postMessage(response, [response.buffer as ArrayBuffer]);
});
