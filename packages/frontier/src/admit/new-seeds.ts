// Most seeds are new to their crawl. Under its lock nobody else can store them, so they get plain inserts and are
// counted here. That takes half the time of `admit`, which must allow for other commits.
import { linesOf, toLines, urlKey } from '@crawlfleet/database';
import { admissionRules } from '@crawlfleet/rules';
import { enqueue, type Entry } from '../crawl-changes.ts';
import { reopen, type CrawlTransaction } from '../crawl-transaction.ts';
import { addRoots } from './scope.ts';
import { lookUpUrls } from './url-lookup.ts';

export interface Seed {
  url: string;
  host: string;
  schemeless: boolean;
}

const IDS = 'generate_series($2::bigint, $3::bigint)';

const INSERT_URLS = `
  INSERT INTO urls (crawl_id, id, key, url, host, kind, depth, hops)
  SELECT $1::integer, ${IDS}, ${linesOf('$4')}::uuid, ${linesOf('$5')}, ${linesOf('$6')}, 'page', 0, 0`;

const INSERT_SEEDS = `
  INSERT INTO seeds (crawl_id, url_id, schemeless) SELECT $1::integer, ${IDS}, ${linesOf('$4')}::boolean`;

export interface NewSeeds {
  seeds: Seed[];
  keys: string[];
  /** They take consecutive ids. */
  firstId: number;
}

/** Widens the scope for the seeds that the crawl's rules admit, and picks those of them that it has not seen. */
export async function findNewSeeds({ sql, crawl }: CrawlTransaction, seeds: Seed[]): Promise<NewSeeds> {
  const judge = admissionRules(crawl.settings);
  const distinct = new Map<string, Seed>();
  for (const seed of seeds) {
    // A seed is always within the scope that it brings.
    const { leftOut } = judge({ url: seed.url, depths: { page: 0 }, nesting: null, hint: null }, true);
    if (leftOut === null && !distinct.has(seed.url)) distinct.set(seed.url, seed);
  }
  const urls = [...distinct.keys()];
  const keys = urls.map((url) => urlKey(crawl.id, url));
  const [{ stored, firstId }] = await Promise.all([
    lookUpUrls(sql, crawl.id, keys, true),
    sql.batch({ roots: addRoots(crawl, urls) }),
  ]);
  const isNew = (_: unknown, position: number): boolean => !stored.has(position);
  return { seeds: [...distinct.values()].filter(isNew), keys: keys.filter(isNew), firstId };
}

/** Stores them and puts them in the frontier. The caller adds them to their hosts' queues. */
export async function insertNewSeeds(
  transaction: CrawlTransaction,
  { seeds, keys, firstId }: NewSeeds,
  cash: number,
): Promise<void> {
  if (seeds.length === 0) return;
  const { sql, crawl } = transaction;
  const ids = [crawl.id, firstId, firstId + seeds.length - 1];
  const column = (name: keyof Seed): string => toLines(seeds.map((seed) => seed[name]));
  const entries = seeds.map(({ host }, at): Entry => ({ urlId: firstId + at, host, kind: 'page', depth: 0, cash }));
  await Promise.all([
    sql.query(INSERT_URLS, [...ids, toLines(keys), column('url'), column('host')]),
    sql.query(INSERT_SEEDS, [...ids, column('schemeless')]),
    sql.batch({ queued: enqueue(crawl, entries) }),
    reopen(transaction),
  ]);
  transaction.count('depth', '0', seeds.length);
  transaction.count('state', 'queued', seeds.length);
  transaction.count('total', 'pending', seeds.length);
  transaction.count('total', 'seeds', seeds.length);
}
