// Most seeds are new to their crawl. Under its lock nobody else can store them, so they get plain inserts and are
// counted here. That takes half the time of `admit`, which must allow for other commits.
import { admissionRules } from '@crawlfleet/model';
import { linesOf, toLines, urlKey } from '../encode.ts';
import { LANE } from '../lanes.ts';
import { rankOf } from '../transaction/crawl-changes.ts';
import { reopen, type CrawlTransaction } from '../transaction/crawl-transaction.ts';
import { addRoots } from '../transaction/scope.ts';
import { lookUpUrls } from '../transaction/url-lookup.ts';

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
  INSERT INTO frontier (crawl_id, url_id, host, rank, lane, attempts, revisit)
  SELECT $1::integer, ${linesOf('$2')}::bigint, ${linesOf('$3')}, $4::float8, ${LANE.fresh}, 0, false`;

/**
 * Stores and queues the seeds that the crawl has not seen and that its rules admit, and gives those.
 * The caller adds them to their hosts' queues.
 */
export async function insertNewSeeds(transaction: CrawlTransaction, seeds: Seed[], cash: number): Promise<Seed[]> {
  const { sql, crawl } = transaction;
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
    sql.batch(addRoots(crawl, urls)),
  ]);
  const isNew = (_: unknown, position: number): boolean => !stored.has(position);
  const added = [...distinct.values()].filter(isNew);
  if (added.length === 0) return added;

  const ids = [crawl.id, firstId, firstId + added.length - 1];
  const column = (name: keyof Seed): string => toLines(added.map((seed) => seed[name]));
  await Promise.all([
    sql.query(INSERT_URLS, [...ids, toLines(keys.filter(isNew)), column('url'), column('host')]),
    sql.query(INSERT_SEEDS, [...ids, column('schemeless')]),
    sql.query(ENQUEUE, [crawl.id, ...idsAndHosts(added, firstId), rankOf(crawl, 0, cash)]),
    reopen(transaction),
  ]);
  transaction.count('depth', '0', added.length);
  transaction.count('state', 'queued', added.length);
  transaction.count('total', 'pending', added.length);
  transaction.count('total', 'seeds', added.length);
  return added;
}

/** In the order of the frontier's index, so that each of its pages is read once. */
function idsAndHosts(seeds: Seed[], firstId: number): string[] {
  const idsByHost = new Map<string, number[]>();
  for (const [position, { host }] of seeds.entries()) {
    const ids = idsByHost.get(host) ?? [];
    idsByHost.set(host, ids);
    ids.push(firstId + position);
  }
  const ids = [...idsByHost.keys()].sort().flatMap((host) => idsByHost.get(host) ?? []);
  return [toLines(ids), toLines(ids.map((id) => seeds[id - firstId]?.host ?? ''))];
}
