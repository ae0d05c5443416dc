import {
  DEFAULT_DATA_DIR,
  getCrawl,
  openContext,
  type ConnectionOptions,
  type Context,
  type ContextOptions,
  type Crawl,
} from '@crawlfleet/client';
import { quoted } from '@crawlfleet/model';
import { preloadRoles } from '../roles.ts';
import { captureConsole, createLog, type LogLevel } from './logs.ts';
import { optimizeWasmLate } from './v8-flags.ts';

/** The flags that every command takes. */
export interface GlobalFlags extends ConnectionOptions {
  dataDir: string;
  logLevel: LogLevel;
}

type Needs = Omit<ContextOptions, 'log'>;

export async function connected<Result>(
  flags: GlobalFlags,
  needs: Needs,
  work: (context: Context) => Promise<Result>,
): Promise<Result> {
  if (needs.roles === 'all' && !flags.databaseUrl) optimizeWasmLate();
  const log = createLog(flags.logLevel);
  captureConsole(log);
  const context = await openContext(flags, { ...needs, log });
  if (needs.roles === 'all') preloadRoles();
  return work(context).finally(() => context.close());
}

export function withCrawl<Result>(
  flags: GlobalFlags,
  name: string,
  work: (context: Context, crawl: Crawl) => Promise<Result>,
  needs: Needs = {},
): Promise<Result> {
  return connected(flags, needs, async (context) => work(context, await getCrawl(context, name)));
}

/** The words of the command that runs a crawl on. */
export function goOnWords(name: string, plugin: string | null): string[] {
  return ['crawl', '--name', name, ...(plugin === null ? [] : ['--plugin', 'FILE'])];
}

/** A command to suggest, which finds the same data. Server URLs may hold passwords, so they are not repeated. */
export function commandFor({ dataDir, databaseUrl }: GlobalFlags, ...words: string[]): string {
  const program = process.env['npm_lifecycle_event'] === 'start' ? 'npm start --' : 'crawlfleet';
  const isImplied = dataDir === DEFAULT_DATA_DIR || dataDir === process.env['CRAWLFLEET_DATA_DIR'];
  const here = databaseUrl || isImplied ? [] : ['--data-dir', dataDir];
  const there = databaseUrl && databaseUrl !== process.env['CRAWLFLEET_DATABASE_URL'] ? ['--database-url', 'URL'] : [];
  return [program, ...[...words, ...here, ...there].map(quoted)].join(' ');
}
