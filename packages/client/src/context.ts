import path from 'node:path';
import { openArchives } from '@crawlfleet/archive';
import { installationId, openDatabase, type Crawl } from '@crawlfleet/database';
import { noMeter, UsageError, type Log, type Meter } from '@crawlfleet/model';
import { openQueues, type OpenQueues } from '@crawlfleet/queue';
import type { Services } from '@crawlfleet/runtime';
import type { Access } from './access.ts';

export const DEFAULT_DATA_DIR = './crawlfleet-data';

/** Where crawls are kept. An empty string counts as not given, as an empty environment variable does. */
export interface ConnectionOptions {
  /** The folder of the embedded database and its raw bytes. The default is `./crawlfleet-data`. */
  dataDir?: string;
  /** A Postgres server, in place of the embedded database. */
  databaseUrl?: string;
  /** A Redis server, for the queues of a fleet. */
  redisUrl?: string;
  /** A `file:` or `s3:` URL for raw bytes. */
  archiveUrl?: string;
}

/** What every operation works with, and what its caller may ask for. */
export interface Context extends Services {
  queues: OpenQueues;
  access: Access;
  /** Lets a caller over the network give `ignoreRobots`. */
  allowIgnoreRobots?: boolean;
  /** Plug-ins that callers may name, beside those of live parsers. */
  plugins?: string[];
  /** The embedded database's folder, for commands that are suggested. */
  dataDir?: string;
  /** Of a caller that will run the crawl itself. Throws if it lacks the plug-in or the browser. */
  checkRunner?: (crawl: Pick<Crawl, 'name' | 'settings'>) => Promise<void>;
  /** How long `retryAndWatch` waits for outcomes. */
  retryWatchMs?: number;
}

export interface OpenContext extends Context {
  close(): Promise<void>;
}

export interface ContextOptions {
  log: Log;
  meter?: Meter;
  /** Makes the data folder if there is none. */
  create?: boolean;
  /** The roles that this process will run. With none it leaves Redis alone, and so works without it. */
  roles?: 'all' | 'some' | 'none';
}

export async function openContext(
  connection: ConnectionOptions,
  { log, meter = noMeter, create = false, roles = 'none' }: ContextOptions,
): Promise<OpenContext> {
  const [databaseUrl, redisUrl, archiveUrl] = [connection.databaseUrl, connection.redisUrl, connection.archiveUrl].map(
    (url) => url || undefined,
  );
  const dataDir = connection.dataDir || DEFAULT_DATA_DIR;
  if (redisUrl && !databaseUrl) throw new UsageError('redis_without_database', '--redis-url needs --database-url too.');
  const database = await openDatabase({ databaseUrl, dataDir, create, log });
  const opened: { close(): Promise<void> }[] = [database];
  const close = async (): Promise<void> => {
    for (const each of opened.splice(0).reverse()) await each.close();
  };
  try {
    const archives = openArchives({ database, dataDir, archiveUrl, handOver: roles === 'all' });
    opened.push(archives);
    const shared = roles === 'none' ? undefined : redisUrl;
    const queues = await openQueues({ redisUrl: shared, namespace: shared ? await installationId(database) : '', log });
    opened.push(queues);
    const folder = databaseUrl ? undefined : path.resolve(dataDir);
    return { database, archives, queues, log, meter, access: 'local', dataDir: folder, close };
  } catch (error) {
    await close();
    throw error;
  }
}
