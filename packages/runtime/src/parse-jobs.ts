import { pluginsWithBacklog } from '@crawlfleet/queries';
import { parseQueueOf } from '@crawlfleet/queue';
import type { Services } from './services.ts';

/** The jobs that wait for a parser, in the plain queue and in each plug-in's. */
export async function waitingParseJobs({ database, queues }: Pick<Services, 'database' | 'queues'>): Promise<number> {
  const plugins = [null, ...(await pluginsWithBacklog(database))];
  const depths = await Promise.all(plugins.map((plugin) => queues.depth(parseQueueOf(plugin))));
  return depths.reduce((sum, depth) => sum + depth);
}
