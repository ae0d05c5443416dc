import type { Crawl, Sql } from '@crawlfleet/database';
import {
  assignStagedSeeds,
  dropAbandonedSeeds,
  endIfSpent,
  finishBulkTasks,
  insertSeeds,
  shortenWaits,
  stageSeeds,
} from '@crawlfleet/frontier';
import { UsageError } from '@crawlfleet/model';
import { readCounters } from '@crawlfleet/queries';
import { AutomaticName, maskTypedUrl, parseSeedReference, seedUrlOf } from '@crawlfleet/url';
import { isTrusted, authorizeSeed, type Access } from './access.ts';
import { changeCrawl, refuseIfCancelled } from './change-crawl.ts';
import type { Context } from './context.ts';

// A chunk is one transaction. A larger one reads each page of an index less often, but keeps others waiting longer.
const CHUNK_SEEDS = 10_000;
const CHUNK_CHARACTERS = 2_000_000;

/** Seeds that have been checked, as `parseSeedReference` gives them. */
export interface Seeds {
  /** Can be read again, until a reader has reached the end. */
  urls: Iterable<string> | AsyncIterable<string>;
  /** The name that they give a crawl. Undefined when there are none. */
  name: string | undefined;
}

/** Checks every seed, so that one which is unusable is refused before any is stored. */
export function parseSeeds(access: Access, typed: readonly string[]): Seeds & { urls: string[] } {
  const name = new AutomaticName();
  const urls = typed.map((text, index) => {
    const url = parseSeedReference(text);
    if (typeof url !== 'string') {
      const shown = JSON.stringify(maskTypedUrl(text).slice(0, 200));
      throw new UsageError(url.code, `Seed ${index + 1}, ${shown}, is not usable. ${url.message}`, 'seeds');
    }
    authorizeSeed(access, seedUrlOf(url), index + 1);
    name.add(url);
    return url;
  });
  return { urls, name: urls.length > 0 ? name.toString() : undefined };
}

export const hasSeeds = (seeds: Seeds): seeds is Seeds & { name: string } => seeds.name !== undefined;

export function noSeedsError(): UsageError {
  return new UsageError('no_seeds', 'Give at least one URL.', 'seeds');
}

/**
 * Says how many were not seeds already. A finished crawl runs again, unless its limits are spent.
 * If it is stopped, the crawl has none of them, or gets the rest as soon as it goes on.
 */
export async function addSeeds(context: Context, crawl: Crawl, { urls, name }: Seeds): Promise<number> {
  if (name === undefined) throw noSeedsError();
  const { database } = context;
  const trusted = isTrusted(context.access);
  const chunk: string[] = [];
  const staged: number[] = [];
  let characters = 0;
  for await (const url of urls) {
    if (chunk.length === CHUNK_SEEDS || characters >= CHUNK_CHARACTERS) {
      staged.push(await stageSeeds(database, { urls: chunk.splice(0), trusted }));
      characters = 0;
    }
    chunk.push(url);
    characters += url.length;
  }
  if (staged.length > 0) staged.push(await stageSeeds(database, { urls: chunk.splice(0), trusted }));
  // A scheduler may do some of the bulk tasks, so their part of the answer comes from a counter.
  const seedCount = async (sql: Sql): Promise<number> => (await readCounters(sql, crawl.id)).total['seeds'] ?? 0;
  const { added, before } = await changeCrawl(context, crawl, async (transaction) => {
    refuseIfCancelled(transaction.crawl);
    if (staged.length === 0) return { added: await insertSeeds(transaction, chunk, trusted) };
    await assignStagedSeeds(transaction, staged);
    return { before: await seedCount(transaction.sql) };
  });
  await finishBulkTasks(database, crawl.id);
  await changeCrawl(context, crawl, ({ sql, crawl: now }) => shortenWaits(sql, now));
  if (crawl.state === 'finished') await endIfSpent(database, crawl.id);
  if (added !== undefined) return added;
  await dropAbandonedSeeds(database);
  return (await seedCount(database)) - before;
}
