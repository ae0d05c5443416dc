import { openArchives } from '@crawlfleet/archive';
import { noMeter, UsageError, type Meter } from '@crawlfleet/model';
import { openQueues, type OpenQueues } from '@crawlfleet/queue';
import type { Services } from '@crawlfleet/runtime';
import { installationId, openDatabase, requireCrawl, type Crawl } from '@crawlfleet/store';
import { createLog, type LogLevel } from './logs.ts';
import { quoted } from './terminal.ts';

export const DEFAULT_DATA_DIR = './crawlfleet-data';

/** Where crawlfleet runs. Every command takes these. */
export interface ConnectionOptions {
  dataDir: string;
  databaseUrl?: string;
  redisUrl?: string;
  archiveUrl?: string;
  logLevel: LogLevel;
}

export interface Connected extends Services {
  queues: OpenQueues;
}

export interface Needs {
  /** Makes the data folder if there is none. */
  create?: boolean;
  /** A command that runs no role leaves Redis alone, and so works without it. */
  roles?: 'all' | 'some' | 'none';
  meter?: Meter;
}

export async function connected<Result>(
  connection: ConnectionOptions,
  { create = false, roles = 'none', meter = noMeter }: Needs,
  work: (services: Connected) => Promise<Result>,
): Promise<Result> {
  // An empty variable is an unset one.
  const [databaseUrl, redisUrl, archiveUrl] = [connection.databaseUrl, connection.redisUrl, connection.archiveUrl].map(
    (url) => url || undefined,
  );
  const dataDir = connection.dataDir || DEFAULT_DATA_DIR;
  if (redisUrl && !databaseUrl) throw new UsageError('redis_without_database', '--redis-url needs --database-url too.');
  const log = createLog(connection.logLevel);
  const database = await openDatabase({ databaseUrl, dataDir, create, log });
  const opened: { close(): Promise<void> }[] = [database];
  try {
    const archives = openArchives({ database, dataDir, archiveUrl, handOver: roles === 'all' });
    opened.push(archives);
    const shared = roles === 'none' ? undefined : redisUrl;
    const queues = await openQueues({ redisUrl: shared, namespace: shared ? await installationId(database) : '', log });
    opened.push(queues);
    return await work({ database, archives, queues, log, meter });
  } finally {
    for (const each of opened.reverse()) await each.close();
  }
}

export function withCrawl<Result>(
  connection: ConnectionOptions,
  name: string,
  work: (services: Connected, crawl: Crawl) => Promise<Result>,
  needs: Needs = {},
): Promise<Result> {
  return connected(connection, needs, async (services) => work(services, await requireCrawl(services.database, name)));
}

/** A command to suggest, which finds the same data. Server URLs may hold passwords, so they are not repeated. */
export function commandFor({ dataDir, databaseUrl }: ConnectionOptions, ...words: string[]): string {
  const program = process.env['npm_lifecycle_event'] === 'start' ? 'npm start --' : 'crawlfleet';
  const isImplied = dataDir === DEFAULT_DATA_DIR || dataDir === process.env['CRAWLFLEET_DATA_DIR'];
  const here = databaseUrl || isImplied ? [] : ['--data-dir', dataDir];
  const there = databaseUrl && databaseUrl !== process.env['CRAWLFLEET_DATABASE_URL'] ? ['--database-url', 'URL'] : [];
  return [program, ...[...words, ...here, ...there].map(quoted)].join(' ');
}
