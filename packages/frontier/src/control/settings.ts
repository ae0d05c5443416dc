import { toJson, type Settings } from '@crawlfleet/model';
import type { CrawlTransaction } from '../crawl-transaction.ts';
import { lockOffers } from '../schedule/offers.ts';

export async function saveSettings({ sql, crawl }: CrawlTransaction, settings: Settings): Promise<void> {
  await sql.query('UPDATE crawls SET settings = $2, settings_version = settings_version + 1 WHERE id = $1', [
    crawl.id,
    toJson(settings),
  ]);
}

/** Lets the scheduler look again at the hosts whose budget was spent. */
export async function releaseHeldQueues({ sql, crawl }: CrawlTransaction): Promise<void> {
  // Waits for a scheduler that is planning by the old limits, which could otherwise hold a queue after this.
  await lockOffers(sql);
  await sql.query('UPDATE queues SET held_by = NULL WHERE crawl_id = $1 AND held_by IS NOT NULL', [crawl.id]);
}
