// Most seeds are new to their crawl. Under its lock nobody else can store them, so they get plain inserts and are
// counted here. That takes half the time of `admit`, which must allow for other commits.
import { linesOf, toLines, urlKey, type Crawl } from '@crawlfleet/database';
import { admissionRules, placeOf } from '@crawlfleet/rules';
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

const ENQUEUE = `
  INSERT INTO frontier (crawl_id, lane, rank, attempts, is_free, host, url_id)
  SELECT $1::integer, $2::smallint, $3::float8, 0, false, host, unnest(ids)
  FROM (SELECT ${linesOf('$4')} AS host, ${linesOf('$5')}::bigint[] AS ids) line`;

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
  // The database adds the roots while the keys are worked out.
  const rooted = sql.batch({ roots: addRoots(crawl, rootUrls(crawl, distinct.values())) });
  const keys = Array.from(distinct.keys(), (url) => urlKey(crawl.id, url));
  const [, { stored, firstId }] = await Promise.all([rooted, lookUpUrls(sql, crawl.id, keys, true)]);
  const isNew = (_: unknown, position: number): boolean => !stored.has(position);
  return { seeds: [...distinct.values()].filter(isNew), keys: keys.filter(isNew), firstId };
}

/** Only the scope `prefix` needs more than one root for a host. `addSeedRoots` adds the rest if a crawl changes to it. */
function rootUrls({ settings }: Crawl, seeds: Iterable<Seed>): string[] {
  const urls = new Map<string, string>();
  // What --allow-url names brings no root, so it cannot stand for its host.
  const isEachNeeded = settings.scope === 'prefix' || settings.allowUrl.length > 0;
  for (const { url, host } of seeds) urls.set(isEachNeeded ? url : host, url);
  return [...urls.values()];
}

/** Lines of hosts, and of an array of ids for each. They are in the order of the index, so that each of its pages is read once. */
function idsByHost(seeds: Seed[], firstId: number): string[] {
  const byHost = new Map<string, number[]>();
  for (const [at, { host }] of seeds.entries()) {
    const ids = byHost.get(host);
    if (ids) ids.push(firstId + at);
    else byHost.set(host, [firstId + at]);
  }
  const hosts = [...byHost.keys()].sort();
  return [toLines(hosts), toLines(hosts.map((host) => `{${byHost.get(host)?.join()}}`))];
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
  const { lane, rank } = placeOf(crawl.settings, { depth: 0, cash, isFree: false });
  await Promise.all([
    sql.query(INSERT_SEEDS, [...ids, column('schemeless')]),
    sql.query(INSERT_URLS, [...ids, toLines(keys), column('url'), column('host')]),
    sql.query(ENQUEUE, [crawl.id, lane, rank, ...idsByHost(seeds, firstId)]),
    reopen(transaction),
  ]);
  transaction.count('depth', '0', seeds.length);
  transaction.count('state', 'queued', seeds.length);
  transaction.count('total', 'pending', seeds.length);
  transaction.count('total', 'seeds', seeds.length);
}
