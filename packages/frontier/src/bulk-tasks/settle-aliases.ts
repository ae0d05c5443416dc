// Once a crawl has nothing else to do, each alias is queued after all, or stays left out since its twin stands for it.
import { urlKey, type Session, type Sql } from '@crawlfleet/database';
import { originPairs, readCounters, twinsOf, type OriginPair, type Twin } from '@crawlfleet/queries';
import { areOneSite, depthsOfUrl, pickSamples, standsIn, type Discovery, type Sample } from '@crawlfleet/rules';
import { withoutOrigin } from '@crawlfleet/url';
import { admit } from '../admit/admit.ts';
import { STORED_URL, UrlChanges, type StoredUrl } from '../admit/url-changes.ts';
import { CounterChanges } from '../crawl-changes.ts';
import type { CrawlTransaction } from '../crawl-transaction.ts';
import { pageColumns } from '../pages.ts';
import type { Range } from './ranges.ts';

export interface AliasOptions {
  /** A limit has ended the crawl, so a twin that is still queued has not failed. */
  isAtLimit?: boolean;
}

/** Adds the task, unless the crawl has no aliases or nothing has happened since the last one. Needs the crawl's lock. */
export async function beginSettlingAliases(sql: Session, crawlId: number, options: AliasOptions): Promise<boolean> {
  const { leftOut, total } = await readCounters(sql, crawlId);
  // An alias that is queued takes one away, so its outcome must add more than that.
  const progress = (leftOut['alias'] ?? 0) + 2 * (total['settled'] ?? 0);
  const since = progress - (total['aliasesSettledAt'] ?? 0);
  if (!leftOut['alias'] || since === 0) return false;
  const changes = new CounterChanges(crawlId);
  changes.count('total', 'aliasesSettledAt', since);
  await sql.batch({
    task: [
      `INSERT INTO bulk_tasks (crawl_id, kind, options) VALUES ($1, 'aliases', $2)`,
      [crawlId, JSON.stringify(options)],
    ],
    changes: changes.statements(),
  });
  return true;
}

type Held = StoredUrl & { url: string; referrerId: number | null };

const ALIASES = `
  SELECT ${STORED_URL}, url, referrer_id AS "referrerId" FROM urls u
  WHERE crawl_id = $1 AND id > $2 AND id <= $3 AND left_out = 'alias' ORDER BY id`;

const SAMPLES = `
  SELECT u.url, ${pageColumns(['state', 'code', 'kind', 'title', 'canonical', 'digest', 'textHash', 'rendered'])},
    to_json(ARRAY(
      SELECT (SELECT url FROM urls WHERE crawl_id = $1 AND id = link)
      FROM unnest(p.links[1:cardinality(p.links) - p.embeds]) AS link)) AS links
  FROM unnest($2::uuid[]) AS wanted (key)
  CROSS JOIN LATERAL (SELECT id, url FROM urls WHERE key = wanted.key LIMIT 1) u
  CROSS JOIN LATERAL (SELECT * FROM pages WHERE crawl_id = $1 AND url_id = u.id LIMIT 1) p`;

const SAVE_PAIR = `
  UPDATE origin_pairs SET is_same = $5, samples = $6::text[] WHERE crawl_id = $1 AND site = $2 AND one = $3 AND other = $4`;

export async function settleAliases(
  transaction: CrawlTransaction,
  range: Range,
  { isAtLimit }: AliasOptions,
): Promise<void> {
  const { sql, crawl } = transaction;
  const aliases = await sql.query<Held>(ALIASES, range);
  if (aliases.length === 0) return;
  const urls = aliases.map(({ url }) => url);
  const pairs = await originPairs(sql, crawl.id, urls);
  for (const pair of pairs) if (pair.isSame !== false) pair.isSame = await compare(sql, crawl.id, pair);
  const twins = await twinsOf(sql, crawl.id, urls, pairs);

  const queued: Held[] = [];
  const covered = new Map<OriginPair, Held[]>(pairs.map((pair) => [pair, []]));
  const shorter: Discovery[] = [];
  for (const alias of aliases) {
    const twin = twins.get(alias.url);
    if (!twin || !(twin.page ? standsIn(twin.page) : isAtLimit)) queued.push(alias);
    else if (twin.page) covered.get(twin.pair)?.push(alias);
    if (twin?.pair.isSame && alias.depth < twin.depth) shorter.push(pathTo(twin, alias));
  }
  for (const [pair, ofPair] of covered) {
    const samples = pickSamples(ofPair, pair.samples.length);
    queued.push(...samples);
    const paths = [...pair.samples, ...samples.map(({ url }) => withoutOrigin(url))];
    await sql.query(SAVE_PAIR, [crawl.id, pair.site, pair.one, pair.other, pair.isSame, paths]);
  }
  const changes = new UrlChanges(crawl);
  for (const url of queued) changes.update(url, { ...url, leftOut: null, depths: depthsOfUrl(url) });
  await changes.write(sql);
  await sql.batch({ promotions: (await admit(transaction, shorter)).promotions });
}

/** From the rows as they are now, so that a recrawl sees two origins part. */
async function compare(sql: Sql, crawlId: number, { one, other, samples }: OriginPair): Promise<boolean | null> {
  if (samples.length === 0) return null;
  const keys = samples.flatMap((path) => [urlKey(crawlId, one + path), urlKey(crawlId, other + path)]);
  const pages = new Map((await sql.query<Sample>(SAMPLES, [crawlId, keys])).map((page) => [page.url, page]));
  return areOneSite(samples.map((path) => [pages.get(one + path), pages.get(other + path)]));
}

function pathTo({ url }: Twin, { depth, referrerId, viaTrap }: Held): Discovery {
  return { urls: [url], kind: 'page', depth, referrerId, viaTrap, hops: 0, cash: 0 };
}
