import { codeOf, CrawlfleetError, flagOf, messageOf, UsageError } from '@crawlfleet/model';
import { CommanderError } from 'commander';
import { createProgram } from './program.ts';
import { warn } from './terminal.ts';

// Node 20 has no navigator, and without one pg loads all of fetch at each start, just to rule out Cloudflare.
if (!('navigator' in globalThis)) Object.assign(globalThis, { navigator: { userAgent: 'Node.js/20' } });

// `export | head` closes the pipe, which is no error.
process.stdout.on('error', (error) => process.exit(codeOf(error) === 'EPIPE' ? process.exitCode : report(error)));

/** These fields are arguments, or their messages name them. */
const WITHOUT_FLAG = new Set(['url', 'query', 'seeds', 'databaseUrl', 'redisUrl', 'archiveUrl']);

/** The packages' errors name no flags, since the library and the API give them too. */
const HINTS: Record<string, string> = {
  no_data: ' Use --data-dir or --database-url for that.',
  data_format: ' Use --data-dir for that.',
};

function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  const field = error instanceof UsageError && !WITHOUT_FLAG.has(error.field ?? 'url') ? error.field : undefined;
  warn(
    `crawlfleet: ${field === undefined ? '' : `${flagOf(field)}: `}${messageOf(error)}${HINTS[codeOf(error) ?? ''] ?? ''}`,
  );
  if (
    error instanceof Error &&
    !(error instanceof CrawlfleetError) &&
    process.env['CRAWLFLEET_LOG_LEVEL'] === 'debug'
  ) {
    console.error(error);
  }
  return error instanceof UsageError ? 2 : 1;
}

try {
  await createProgram().parseAsync();
} catch (error) {
  process.exitCode = report(error);
}
