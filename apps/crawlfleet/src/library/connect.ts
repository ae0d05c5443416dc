import { openContext, type ContextOptions, type OpenContext } from '@crawlfleet/client';
import { silentLog } from '@crawlfleet/model';
import { checkText } from './input.ts';
import type { OpenOptions } from './options.ts';

export function connect(options: OpenOptions, needs: Omit<ContextOptions, 'log'>): Promise<OpenContext> {
  const { dataDir, databaseUrl, redisUrl, archiveUrl, log = silentLog } = options;
  for (const [field, value] of Object.entries({ dataDir, databaseUrl, redisUrl, archiveUrl })) {
    if (value !== undefined) checkText(field, value);
  }
  return openContext({ dataDir, databaseUrl, redisUrl, archiveUrl }, { ...needs, log });
}
