import { linesOf, toLines } from '@crawlfleet/database';
import { domainOf, hostOf, isSchemeless, resolveUrl, seedUrlOf, strippedParams } from '@crawlfleet/url';
import type { CrawlTransaction } from '../crawl-transaction.ts';
import { changeQueues } from '../deltas.ts';
import { admit } from './admit.ts';
import { findNewSeeds, insertNewSeeds, type Seed } from './new-seeds.ts';
import { insertSeedOrigins } from './seed-origins.ts';

const INSERT_SEEDS = `
  WITH added AS (
    INSERT INTO seeds (crawl_id, url_id, schemeless) SELECT $1::integer, * FROM unnest($2::bigint[], $3::boolean[])
    ON CONFLICT DO NOTHING RETURNING 1)
  SELECT count(*) FROM added`;

// Queues that are due at the same time take their turns as they were stored, and a statement stores them by name.
// So the head of a long list is stored first, to be crawled first.
const HOSTS_AT_ONCE = 10_000;

const SEED_QUEUES = `
  WITH touched AS (${changeQueues(`(
    SELECT $1::integer AS crawl_id, ${linesOf('$2')} AS host, ${linesOf('$3')} AS domain, ${linesOf('$4')}::bigint AS size,
      0 AS "freeUrls", 0 AS pages, 0 AS errors, true AS seeded, $5::boolean AS trusted) change`)})
  SELECT count(*) FROM touched WHERE is_new`;

/**
 * Takes seeds as `parseSeedReference` gives them, and says how many were not seeds already.
 * The hosts of `trusted` seeds may have private addresses.
 */
export async function insertSeeds(
  transaction: CrawlTransaction,
  references: string[],
  trusted: boolean,
): Promise<number> {
  const { settings } = transaction.crawl;
  const { render, order } = settings;
  const options = { stripParam: strippedParams(settings), keepsRoute: render !== 'never' };
  const seeds = references.map((reference): Seed => {
    const given = seedUrlOf(reference);
    const stripped = /[?#]/.test(given) ? resolveUrl(given, undefined, options) : given;
    const url = typeof stripped === 'string' ? stripped : given;
    return { url, host: hostOf(url), schemeless: isSchemeless(reference) };
  });
  const cash = order === 'importance' ? 1 : 0;
  // Statements are sent without waiting, so each is prepared while the database runs the one before.
  const [, found] = await Promise.all([
    insertSeedOrigins(transaction.sql, transaction.crawl.id, references),
    findNewSeeds(transaction, seeds),
  ]);
  await Promise.all([insertNewSeeds(transaction, found, cash), seedQueues(transaction, seeds, found.seeds, trusted)]);
  const done = new Set(found.seeds);
  const others = seeds.filter((seed) => !done.has(seed));
  return done.size + (others.length > 0 ? await admitSeeds(transaction, others, cash) : 0);
}

/** For seeds that are repeated, were seen before, or are excluded. */
async function admitSeeds(transaction: CrawlTransaction, seeds: Seed[], cash: number): Promise<number> {
  const { sql, crawl } = transaction;
  const urls = seeds.map(({ url }) => url);
  const { idOf, promotions } = await admit(transaction, [
    { urls, kind: 'page', depth: 0, referrerId: null, hops: 0, cash },
  ]);
  await sql.batch({ promotions });
  const schemeless = seeds.map((seed) => seed.schemeless);
  const [added] = await sql.query<{ count: number }>(INSERT_SEEDS, [crawl.id, urls.map(idOf), schemeless]);
  transaction.count('total', 'seeds', added?.count ?? 0);
  return added?.count ?? 0;
}

/** Marks the hosts of all the seeds, and adds the `inserted` ones to their queues. */
async function seedQueues(
  transaction: CrawlTransaction,
  seeds: Seed[],
  inserted: Seed[],
  trusted: boolean,
): Promise<void> {
  const sizes = new Map(seeds.map(({ host }) => [host, 0]));
  for (const { host } of inserted) sizes.set(host, (sizes.get(host) ?? 0) + 1);
  const { sql, crawl } = transaction;
  for (const rest = [...sizes.keys()]; rest.length > 0;) {
    const hosts = rest.splice(0, HOSTS_AT_ONCE);
    const columns = [hosts, hosts.map(domainOf), hosts.map((host) => sizes.get(host) ?? 0)].map(toLines);
    const [created] = await sql.query<{ count: number }>(SEED_QUEUES, [crawl.id, ...columns, trusted]);
    transaction.count('total', 'hosts', created?.count ?? 0);
  }
}
