import { hostOf, resolveUrl } from '@crawlfleet/url';
import { finishBulkTasks, reopen } from '../bulk-tasks/bulk-tasks.ts';
import type { Crawl } from '../crawls.ts';
import type { Database } from '../database/database.ts';
import { admit } from '../transaction/admit.ts';
import { control, refuseIfCancelled } from './lifecycle.ts';

const CHUNK = 2000;

const NOTE_SEEDS = `
  WITH added AS (INSERT INTO seeds (crawl_id, url_id) SELECT $1, unnest($2::bigint[]) ON CONFLICT DO NOTHING RETURNING 1)
  SELECT count(*) FROM added`;

/**
 * Takes URLs in their normal form, and says how many were not seeds already.
 * The hosts of `trusted` seeds may have private addresses.
 */
export async function addSeeds(
  database: Database,
  crawl: Crawl,
  urls: Iterable<string> | AsyncIterable<string>,
  { trusted }: { trusted: boolean },
): Promise<number> {
  let added = 0;
  let chunk: string[] = [];
  for await (const url of urls) {
    if (chunk.push(url) < CHUNK) continue;
    added += await addChunk(database, crawl, chunk, trusted);
    chunk = [];
  }
  if (chunk.length > 0) added += await addChunk(database, crawl, chunk, trusted);
  await finishBulkTasks(database, crawl.id);
  return added;
}

function addChunk(database: Database, crawl: Crawl, seeds: string[], trusted: boolean): Promise<number> {
  return control(database, crawl, async (transaction) => {
    refuseIfCancelled(transaction.crawl);
    const { settings } = transaction.crawl;
    const urls = seeds.map((seed) => {
      const stripped = settings.stripParam.length > 0 ? resolveUrl(seed, undefined, settings) : seed;
      return typeof stripped === 'string' ? stripped : seed;
    });
    const cash = settings.order === 'importance' ? 1 : 0;
    const { idOf } = await admit(transaction, [{ urls, kind: 'page', depth: 0, referrerId: null, hops: 0, cash }]);
    const [added] = await transaction.sql.query<{ count: number }>(NOTE_SEEDS, [crawl.id, urls.map(idOf)]);
    for (const url of urls) Object.assign(transaction.queueOf(hostOf(url)), { seeded: true, trusted });
    transaction.count('total', 'seeds', added?.count ?? 0);
    if (transaction.enqueued > 0) await reopen(transaction);
    return added?.count ?? 0;
  });
}
