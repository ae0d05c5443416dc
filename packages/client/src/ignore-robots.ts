import { addBulkTask, expireRobots, seedHostsAmong, type CrawlTransaction } from '@crawlfleet/frontier';
import { UsageError, type Settings } from '@crawlfleet/model';
import { hostOf } from '@crawlfleet/url';
import type { Context } from './context.ts';
import type { Seeds } from './seeds.ts';

const ROBOTS_BLOCKS = ['robots_disallowed', 'robots_unreachable', 'crawl_delay_too_long'];

/** Refuses a host that has neither a stored seed nor one of the `seeds` that are about to be added. */
export async function checkIgnoreRobots(
  { database, access, allowIgnoreRobots }: Context,
  crawlName: string,
  { ignoreRobots = [] }: Partial<Settings>,
  seeds: Seeds['urls'],
): Promise<void> {
  if (ignoreRobots.length === 0) return;
  if (access !== 'local' && !allowIgnoreRobots) {
    throw new UsageError('not_allowed', 'Over the API, this needs `serve --allow-ignore-robots`.', 'ignoreRobots');
  }
  const missing = new Set(ignoreRobots);
  for (const host of await seedHostsAmong(database, crawlName, ignoreRobots)) missing.delete(host);
  if (missing.size === 0) return;
  for await (const url of seeds) if (missing.delete(hostOf(url)) && missing.size === 0) return;
  const message = `No seed is on ${[...missing].join(', ')}. Name a seed's host that you run, or add a seed there.`;
  throw new UsageError('not_a_seed_host', message, 'ignoreRobots');
}

/** Queues what robots.txt had blocked on hosts that join the list, and has it read again on those that leave. */
export async function applyIgnoreRobots(transaction: CrawlTransaction, hosts: string[]): Promise<void> {
  const { sql, crawl } = transaction;
  const before = crawl.settings.ignoreRobots;
  for (const host of hosts) {
    if (!before.includes(host)) await addBulkTask(transaction, 'retry', { host, codes: ROBOTS_BLOCKS });
  }
  for (const host of before) if (!hosts.includes(host)) await expireRobots(sql, crawl.id, host);
}
