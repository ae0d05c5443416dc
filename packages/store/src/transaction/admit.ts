import { admissionRules, type UrlKind } from '@crawlfleet/model';
import { hostOf } from '@crawlfleet/url';
import { urlKey } from '../encode.ts';
import type { CrawlTransaction } from './crawl-transaction.ts';
import { addRoots, scopeFor } from './scope.ts';
import type { Seen, SeenCache } from './seen-cache.ts';
import { UrlChanges, type StoredUrl } from './url-changes.ts';

/** URLs that were found in one place. */
export interface Discovery {
  urls: string[];
  kind: UrlKind;
  depth: number;
  referrerId: number | null;
  hops: number;
  /** The importance that each URL gains. */
  cash: number;
}

export interface Admitted {
  idOf: (url: string) => number;
  /** Entries to add to the seen-cache once the transaction has committed. */
  learned: Map<string, Seen>;
}

interface Wanted {
  from: Discovery;
  cash: number;
}

const FIND = `
  SELECT (wanted.position - 1)::integer AS position, u.id, u.depth, u.kind, u.host, u.left_out AS "leftOut"
  FROM unnest($1::uuid[]) WITH ORDINALITY AS wanted (key, position)
  CROSS JOIN LATERAL (SELECT * FROM urls WHERE key = wanted.key LIMIT 1) u`;

// A URL without a page needs no fix: its links are admitted later, at the depth that it has by then.
const NOTE_FIXES = `
  INSERT INTO depth_fixes (crawl_id, url_id) SELECT $1, id FROM unnest($2::bigint[]) AS id
  WHERE id = ANY($3::bigint[]) OR (SELECT true FROM pages WHERE crawl_id = $1 AND url_id = id AND links <> '{}')
  ON CONFLICT DO NOTHING`;

/** Stores new URLs, queues those that the rules admit, and lowers the depth of those reached by a shorter path. */
export async function admit(
  transaction: CrawlTransaction,
  discoveries: Discovery[],
  cache?: SeenCache,
): Promise<Admitted> {
  const { sql, crawl } = transaction;
  const { cached, wanted } = splitByCache(transaction, discoveries, cache);
  const learned = new Map<string, Seen>();
  const admitted = { learned, idOf: (url: string): number => learned.get(url)?.id ?? cached.get(url) ?? 0 };
  if (wanted.size === 0) return admitted;

  const urls = [...wanted.keys()];
  const keys = urls.map((url) => urlKey(crawl.id, url));
  addRoots(
    transaction,
    Array.from(wanted).flatMap(([url, { from }]) => (widensScope(transaction, from) ? [url] : [])),
  );
  const [found, inScope] = await Promise.all([
    sql.query<StoredUrl & { position: number }>(FIND, [keys]),
    scopeFor(transaction, urls),
  ]);
  const stored = new Map(found.map((url) => [url.position, url]));
  const judge = admissionRules(crawl.settings);
  const changes = new UrlChanges(transaction);
  const lowered: number[] = [];

  for (const [position, [url, { from, cash }]] of Array.from(wanted).entries()) {
    const { kind, depth, referrerId, hops } = from;
    const before = stored.get(position);
    if (!before) {
      const id = transaction.newUrlId();
      const leftOut = judge({ url, depth, kind }, inScope(url));
      changes.insert(
        { id, key: keys[position] ?? '', url, host: hostOf(url), kind, depth, referrerId, hops, leftOut },
        cash,
      );
      learned.set(url, { id, depth });
      continue;
    }
    learned.set(url, { id: before.id, depth: Math.min(depth, before.depth) });
    if (cash > 0) transaction.promote(before.id, { cash });
    if (depth >= before.depth) continue;
    const mayReturn = before.leftOut !== null && before.leftOut !== 'strip_param';
    const leftOut = mayReturn ? judge({ url, depth, kind: before.kind }, inScope(url)) : before.leftOut;
    changes.update(before, { depth, leftOut, referrerId });
    if (before.leftOut !== null) continue;
    lowered.push(before.id);
    if (crawl.settings.order === 'breadth') transaction.promote(before.id, { depth });
  }
  changes.write();
  if (lowered.length > 0) {
    const referrers = discoveries.flatMap(({ referrerId }) => referrerId ?? []);
    transaction.write(sql.query(NOTE_FIXES, [crawl.id, lowered, referrers]));
  }
  return admitted;
}

/** Splits the URLs into those that the cache knows and those to look up. One found twice keeps its lower depth. */
function splitByCache(
  transaction: CrawlTransaction,
  discoveries: Discovery[],
  cache: SeenCache | undefined,
): { cached: Map<string, number>; wanted: Map<string, Wanted> } {
  const cached = new Map<string, number>();
  const wanted = new Map<string, Wanted>();
  for (const from of discoveries) {
    for (const url of from.urls) {
      const seen = cache?.get(url);
      if (seen && seen.depth <= from.depth) {
        cached.set(url, seen.id);
        if (from.cash > 0) transaction.promote(seen.id, { cash: from.cash });
        continue;
      }
      const earlier = wanted.get(url);
      if (!earlier) {
        wanted.set(url, { from, cash: from.cash });
        continue;
      }
      earlier.cash += from.cash;
      if (from.depth < earlier.from.depth) earlier.from = from;
    }
  }
  return { cached, wanted };
}

/** Only a seed, or the target of a seed's redirect, is a page at depth 0. */
function widensScope({ crawl }: CrawlTransaction, { depth, kind, referrerId }: Discovery): boolean {
  return depth === 0 && kind === 'page' && (referrerId === null || !crawl.settings.fixedScope);
}
