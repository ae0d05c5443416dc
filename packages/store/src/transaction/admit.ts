import { admissionRules, combineHints, type LinkHint, type UrlKind } from '@crawlfleet/model';
import { hostOf } from '@crawlfleet/url';
import type { Crawl } from '../crawls.ts';
import type { Session, Statement } from '../database/database.ts';
import { urlKey } from '../encode.ts';
import { noteLoweredPages, promote, type Promotion } from './promotions.ts';
import { addRoots, requireOutOfScope, scopeFor } from './scope.ts';
import type { Seen, SeenCache } from './seen-cache.ts';
import { UrlChanges, type StoredUrl } from './url-changes.ts';

/** URLs that were found in one place. */
export interface Discovery {
  urls: string[];
  /** By URL, for those whose links had one. */
  hints?: ReadonlyMap<string, LinkHint | null>;
  kind: UrlKind;
  depth: number;
  referrerId: number | null;
  hops: number;
  /** The importance that each URL gains. */
  cash: number;
  /** Set if that place is near-identical to other pages: their pattern. */
  viaTrap?: string | null;
}

/** A transaction that holds the crawl's lock, or else a session with the `guards` that begin each of its batches. */
export interface AdmitContext {
  sql: Session;
  crawl: Crawl;
  guards?: Statement[];
}

export interface Admitted {
  idOf: (url: string) => number;
  /** How many URLs went into the frontier. */
  queued: number;
  /** What the seen-cache may learn, after a commit that has waited for the disk. */
  learned: Map<string, Seen>;
  /** Moves URLs forward in the frontier. The caller runs these with its own last statements. */
  promotions: Statement[];
}

interface Wanted {
  url: string;
  from: Discovery;
  hint: LinkHint | null;
  /** Null if any place that names it is an ordinary one. */
  viaTrap: string | null;
  cash: number;
}

/** Bounds a statement, and how long it holds the keys that it inserts. */
const CHUNK = 5000;

// Also reserves an id for each URL that is not stored. Ids therefore have gaps, and commit out of order.
const FIND = `
  WITH found AS MATERIALIZED (
    SELECT (wanted.position - 1)::integer AS position, u.id, u.depth, u.kind, u.host, u.hint, u.left_out AS "leftOut",
      u.via_trap AS "viaTrap"
    FROM unnest($2::uuid[]) WITH ORDINALITY AS wanted (key, position)
    CROSS JOIN LATERAL (SELECT * FROM urls WHERE key = wanted.key LIMIT 1) u
  ), missing AS (
    SELECT cardinality($2::uuid[]) - count(*) AS count, coalesce(json_agg(found), '[]') AS found FROM found
  ), reserved AS (
    UPDATE crawls SET last_url_id = last_url_id + missing.count FROM missing
    WHERE id = $1 AND missing.count > 0 RETURNING last_url_id - missing.count AS after
  )
  SELECT found, (SELECT after FROM reserved) AS "lastId", CASE WHEN $3 THEN set_config('synchronous_commit', 'off', true) END
  FROM missing`;

// A crash that undoes it also breaks the session, so the commit that counts on it never comes.
const WITHOUT_FLUSH: Statement = [`SELECT set_config('synchronous_commit', 'off', true)`, []];

/**
 * Stores new URLs, queues those that the rules admit, and lowers the depth of those reached by a shorter path.
 * Doing it again changes nothing but importance, so it need not be atomic with the pages that the URLs were found on.
 */
export async function admit(context: AdmitContext, discoveries: Discovery[], cache?: SeenCache): Promise<Admitted> {
  const { sql, crawl, guards = [] } = context;
  const promotions: Promotion[] = [];
  const { cached, wanted } = splitByCache(discoveries, cache, promotions);
  const roots = wanted.filter(({ from }) => widensScope(crawl, from)).map(({ url }) => url);
  if (roots.length > 0) await sql.batch(addRoots(crawl, roots, guards));

  const learned = new Map<string, Seen>();
  let queued = 0;
  for (let chunk; (chunk = wanted.splice(0, CHUNK)).length > 0;) {
    const result = await admitChunk(context, chunk, learned, promotions);
    queued += result.queued;
    wanted.push(...result.again);
  }
  const idOf = (url: string): number => learned.get(url)?.id ?? cached.get(url) ?? 0;
  return { idOf, queued, learned, promotions: promote(crawl, promotions) };
}

/** `again` are the URLs that another commit stored or changed between the lookup and the write. */
async function admitChunk(
  { sql, crawl, guards }: AdmitContext,
  wanted: Wanted[],
  learned: Map<string, Seen>,
  promotions: Promotion[],
): Promise<{ queued: number; again: Wanted[] }> {
  const urls = wanted.map(({ url }) => url);
  const keys = urls.map((url) => urlKey(crawl.id, url));
  type Lookup = { found: (StoredUrl & { position: number })[]; lastId: number | null };
  const [[lookup], inScope] = await Promise.all([
    sql.query<Lookup>(FIND, [crawl.id, keys, guards !== undefined]),
    scopeFor(sql, crawl, urls),
  ]);
  const stored = new Map(lookup?.found.map((url) => [url.position, url]));
  const ruleFor = admissionRules(crawl.settings);
  const changes = new UrlChanges(crawl);
  const changed = new Map<number, Wanted>();
  const [lowered, outOfScope]: [number[], string[]] = [[], []];
  let lastId = lookup?.lastId ?? 0;

  for (const [position, link] of wanted.entries()) {
    const { url, from, cash } = link;
    const { referrerId, hops } = from;
    const before = stored.get(position);
    const depth = Math.min(from.depth, before?.depth ?? from.depth);
    const hint = before ? hintAfter(before.hint, link.hint) : link.hint;
    const viaTrap = before && link.viaTrap !== null ? before.viaTrap : link.viaTrap;
    const { id, kind } = before ?? { id: ++lastId, kind: from.kind };
    learned.set(url, { id, depth, hint, isViaTrap: viaTrap !== null });
    if (before && cash > 0) promotions.push({ id, cash });
    if (before && depth === before.depth && hint === before.hint && viaTrap === before.viaTrap) continue;

    const isSettled = before && (before.leftOut === null || before.leftOut === 'strip_param');
    const leftOut = isSettled ? before.leftOut : ruleFor({ url, depth, kind, hint }, inScope(url));
    if (leftOut === 'out_of_scope') outOfScope.push(url);
    changed.set(id, { ...link, cash: before ? 0 : cash });
    if (before) changes.update(before, { depth, hint, viaTrap, leftOut, referrerId });
    else {
      changes.insert(
        {
          id,
          key: keys[position] ?? '',
          url,
          host: hostOf(url),
          kind,
          depth,
          referrerId,
          hops,
          hint,
          viaTrap,
          leftOut,
        },
        cash,
      );
    }
    if (before?.leftOut !== null || (depth === before.depth && viaTrap === before.viaTrap)) continue;
    lowered.push(id);
    if (crawl.settings.order === 'breadth') promotions.push({ id, depth });
  }
  const checks = guards ? [...guards, WITHOUT_FLUSH, ...requireOutOfScope(crawl, outOfScope)] : [];
  const { queued, passedOver } = await changes.write(sql, checks, noteLoweredPages(crawl, lowered));
  return { queued, again: passedOver.flatMap((id) => changed.get(id) ?? []) };
}

/** A URL that was stored for an ordinary link may have been fetched already, so it takes no hint later. */
function hintAfter(stored: LinkHint | null, found: LinkHint | null): LinkHint | null {
  return stored && combineHints(stored, found);
}

/** Parts the URLs that the cache answers from those to look up, each of which keeps its shortest path. */
function splitByCache(
  discoveries: Discovery[],
  cache: SeenCache | undefined,
  promotions: Promotion[],
): { cached: Map<string, number>; wanted: Wanted[] } {
  const cached = new Map<string, number>();
  const wanted = new Map<string, Wanted>();
  for (const from of discoveries) {
    const { viaTrap = null } = from;
    for (const url of from.urls) {
      const seen = cache?.get(url);
      const hint = from.hints?.get(url) ?? null;
      if (
        seen &&
        seen.depth <= from.depth &&
        hintAfter(seen.hint, hint) === seen.hint &&
        (viaTrap !== null || !seen.isViaTrap)
      ) {
        cached.set(url, seen.id);
        if (from.cash > 0) promotions.push({ id: seen.id, cash: from.cash });
        continue;
      }
      const earlier = wanted.get(url);
      if (!earlier) {
        wanted.set(url, { url, from, hint, viaTrap, cash: from.cash });
        continue;
      }
      earlier.hint = combineHints(earlier.hint, hint);
      if (viaTrap === null) earlier.viaTrap = null;
      earlier.cash += from.cash;
      if (from.depth < earlier.from.depth) earlier.from = from;
    }
  }
  return { cached, wanted: [...wanted.values()] };
}

/** Only a seed, or the target of a seed's redirect, is a page at depth 0. */
function widensScope({ settings }: Crawl, { depth, kind, referrerId }: Discovery): boolean {
  return depth === 0 && kind === 'page' && (referrerId === null || !settings.fixedScope);
}
