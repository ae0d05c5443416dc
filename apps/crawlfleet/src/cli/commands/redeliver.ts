import { crawlReport, operations, reloadCrawl, type Context, type Crawl } from '@crawlfleet/client';
import { runDeliveries } from '../../run.ts';
import { withCrawl, type GlobalFlags } from '../connection.ts';
import { stopSignal } from '../signals.ts';
import { webhookLines } from '../summary.ts';
import { say, warn } from '../terminal.ts';

/** Sends what the crawl's webhook has left, and sums up. True if all is delivered. */
export async function deliverInForeground(context: Context, crawl: Crawl): Promise<boolean> {
  await runDeliveries(context, crawl, stopSignal());
  const report = await crawlReport(context, await reloadCrawl(context, crawl));
  say(...webhookLines(report));
  for (const warning of report.warnings) warn(`Warning: ${warning}`);
  return Object.values(report.webhook?.undelivered ?? {}).every((count) => count === 0);
}

export function redeliver(name: string, flags: GlobalFlags): Promise<void> {
  return withCrawl(flags, name, async (context, crawl) => {
    await operations.redeliver(context, crawl);
    if (!(await deliverInForeground(context, crawl))) process.exitCode = 1;
  });
}
