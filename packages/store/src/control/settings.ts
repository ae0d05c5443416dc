import { isDeepStrictEqual } from 'node:util';
import { settingsAffecting, type Effect, type Settings } from '@crawlfleet/model';
import { addBulkTask, finishBulkTasks, reopen } from '../bulk-tasks/bulk-tasks.ts';
import type { Crawl } from '../crawls.ts';
import type { Database } from '../database/database.ts';
import { toJson } from '../encode.ts';
import { lockOffers } from '../schedule/offers.ts';
import type { CrawlTransaction } from '../transaction/crawl-transaction.ts';
import { control } from './lifecycle.ts';
import { resetCircuitBreakers } from './circuit-breakers.ts';

type Name = keyof Settings;

/** Replaces the given settings and applies them to the queued URLs. Returns the names of those that differed. */
export async function changeSettings(database: Database, crawl: Crawl, given: Partial<Settings>): Promise<Name[]> {
  const changed = await control(database, crawl, (transaction) => applySettings(transaction, given));
  await finishBulkTasks(database, crawl.id);
  return changed;
}

export async function applySettings(transaction: CrawlTransaction, given: Partial<Settings>): Promise<Name[]> {
  const { sql, crawl } = transaction;
  const { settings, reason } = crawl;
  const names = (Object.keys(given) as Name[]).filter((name) => !isDeepStrictEqual(given[name], settings[name]));
  const touches = (effect: Effect): boolean => settingsAffecting(effect).some((name) => names.includes(name));
  if (names.length === 0) return names;
  await sql.query('UPDATE crawls SET settings = $2, settings_version = settings_version + 1 WHERE id = $1', [
    crawl.id,
    toJson({ ...settings, ...given }),
  ]);
  if (touches('admission')) await addBulkTask(transaction, 'rejudge');
  if (touches('reach')) await resetCircuitBreakers(sql, crawl.id, null);
  if (touches('budget')) {
    // A scheduler that planned by the old limits must not hold a queue after this.
    await lockOffers(sql);
    await sql.query('UPDATE queues SET held_by = NULL WHERE crawl_id = $1 AND held_by IS NOT NULL', [crawl.id]);
    if (reason !== null) await reopen(transaction);
  }
  return names;
}
