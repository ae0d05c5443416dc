import { hostOf, isSchemeless, originOf, resolveUrl, seedUrlOf } from '@crawlfleet/url';
import { admit } from '../transaction/admit.ts';
import type { CrawlTransaction } from '../transaction/crawl-transaction.ts';

const INSERT_SEEDS = `
  WITH added AS (
    INSERT INTO seeds (crawl_id, url_id, schemeless) SELECT $1::integer, * FROM unnest($2::bigint[], $3::boolean[])
    ON CONFLICT DO NOTHING RETURNING 1)
  SELECT count(*) FROM added`;

const INSERT_ORIGINS = `
  INSERT INTO seed_origins (crawl_id, host, origin) SELECT $1::integer, * FROM unnest($2::text[], $3::text[]) ON CONFLICT DO NOTHING`;

/**
 * Takes seeds as `parseSeedReference` gives them, and says how many were not seeds already.
 * The hosts of `trusted` seeds may have private addresses.
 */
export async function insertSeeds(transaction: CrawlTransaction, seeds: string[], trusted: boolean): Promise<number> {
  const { sql, crawl } = transaction;
  const { stripParam, render } = crawl.settings;
  const options = { stripParam, keepsRoute: render !== 'never' };
  const urls = seeds.map(seedUrlOf).map((seed) => {
    const stripped = stripParam.length > 0 || seed.includes('#') ? resolveUrl(seed, undefined, options) : seed;
    return typeof stripped === 'string' ? stripped : seed;
  });
  const cash = crawl.settings.order === 'importance' ? 1 : 0;
  const { idOf, promotions } = await admit(transaction, [
    { urls, kind: 'page', depth: 0, referrerId: null, hops: 0, cash },
  ]);
  await sql.batch(promotions);
  const [added] = await sql.query<{ count: number }>(INSERT_SEEDS, [crawl.id, urls.map(idOf), seeds.map(isSchemeless)]);
  await sql.query(INSERT_ORIGINS, [crawl.id, urls.map(hostOf), urls.map(originOf)]);
  for (const url of urls) Object.assign(transaction.queueOf(hostOf(url)), { seeded: true, trusted });
  transaction.count('total', 'seeds', added?.count ?? 0);
  return added?.count ?? 0;
}
