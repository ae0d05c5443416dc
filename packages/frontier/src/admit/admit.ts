import { urlKey, type Crawl, type Session, type Statement } from '@crawlfleet/database';
import type { LinkHint } from '@crawlfleet/model';
import {
  admissionRules,
  depthAs,
  depthsOfUrl,
  linkKindOf,
  storedDepths,
  withPath,
  type Discovery,
} from '@crawlfleet/rules';
import { hostOf } from '@crawlfleet/url';
import { findAliases, notePairs, type Alias } from './aliases.ts';
import { promote, recheckKinds, recheckPages, type Promotion } from './promotions.ts';
import { addRoots, requireOutOfScope, scopeFor } from './scope.ts';
import type { Seen, SeenCache } from './seen-cache.ts';
import { UrlChanges, type StoredUrl, type UrlChange } from './url-changes.ts';
import { lookUpUrls } from './url-lookup.ts';
import { hintAfter, isLink, leastNesting, splitByCache, type Wanted } from './wanted.ts';

/** A transaction that holds the crawl's lock, or else a session with the `guards` that begin each of its batches. */
export interface AdmitContext {
  sql: Session;
  crawl: Crawl;
  guards?: Statement[];
  /** The URLs have been fetched already, so none can be left out for its twin. */
  areFetched?: boolean;
}

export interface Admitted {
  idOf: (url: string) => number;
  /** How many URLs went into the frontier. */
  queued: number;
  /** What the seen-cache may learn, by key, after a commit that has waited for the disk. */
  learned: Map<string, Seen>;
  /** Moves URLs forward in the frontier. The caller runs these with its own last statements. */
  promotions: Statement[];
}

interface Judged {
  link: Wanted;
  id: number;
  hops: number;
  before: StoredUrl | undefined;
  change: UrlChange;
}

/** Bounds a statement, and how long it holds the keys that it inserts. */
const CHUNK = 5000;

// A crash that undoes it also breaks the session, so the commit that counts on it never comes.
const WITHOUT_FLUSH: Statement = [`SELECT set_config('synchronous_commit', 'off', true)`, []];

/**
 * Stores new URLs, queues those that the rules admit, and lowers the depth of those reached by a shorter path.
 * Doing it again changes nothing but importance, so it need not be atomic with the pages that the URLs were found on.
 */
export async function admit(context: AdmitContext, discoveries: Discovery[], cache?: SeenCache): Promise<Admitted> {
  const { sql, crawl, guards } = context;
  const promotions: Promotion[] = [];
  const { met, wanted: links } = splitByCache(crawl.id, discoveries, cache, promotions);
  const roots = links.filter(({ paths }) => paths.some((path) => widensScope(crawl, path))).map(({ url }) => url);
  if (roots.length > 0) await sql.batch({ roots: addRoots(crawl, roots, guards) });

  const learned = new Map<string, Seen>();
  const twins = new Map<string, Wanted>();
  let queued = 0;
  for (let chunk, wanted = links; (chunk = wanted.splice(0, CHUNK)).length > 0;) {
    const result = await admitChunk(context, chunk, learned, promotions);
    queued += result.queued;
    wanted.push(...result.again);
    for (const twin of result.twins)
      if ((twins.get(twin.key)?.paths[0].depth ?? Infinity) > twin.paths[0].depth) twins.set(twin.key, twin);
    // In chunks of their own, since a chunk may name a URL only once.
    if (wanted.length > 0) continue;
    wanted = [...twins.values()];
    twins.clear();
  }
  for (const each of met.values()) each.seen = learned.get(each.key) ?? each.seen;
  const idOf = (url: string): number => met.get(url)?.seen?.id ?? 0;
  return { idOf, queued, learned, promotions: promote(crawl, promotions) };
}

/** `again` are the URLs that another commit stored or changed between the lookup and the write. */
async function admitChunk(
  { sql, crawl, guards, areFetched }: AdmitContext,
  wanted: Wanted[],
  learned: Map<string, Seen>,
  promotions: Promotion[],
): Promise<{ queued: number; again: Wanted[]; twins: Wanted[] }> {
  const urls = wanted.map(({ url }) => url);
  const keys = wanted.map(({ key }) => key);
  const [{ stored, firstId }, inScope] = await Promise.all([
    lookUpUrls(sql, crawl.id, keys, guards === undefined),
    scopeFor(sql, crawl, urls),
  ]);
  const judge = admissionRules(crawl.settings);
  const changes = new UrlChanges(crawl);
  const changed = new Map<number, Wanted>();
  const [lowered, inQuestion, outOfScope]: [number[], number[], string[]] = [[], [], []];
  let nextId = firstId;
  const judged: Judged[] = [];

  for (const [position, link] of wanted.entries()) {
    const { url, key, paths, cash } = link;
    const before = stored.get(position);
    const id = before?.id ?? nextId++;
    const known = before ? depthsOfUrl(before) : {};
    const depths = paths.reduce(withPath, known);
    const nesting = leastNesting(before?.nesting ?? null, link.nesting);
    const hint = hintOf(link, before && linkKindOf(known) ? before.hint : undefined);
    const viaTrap = before && link.viaTrap !== null ? before.viaTrap : link.viaTrap;
    const embedDepth = nesting === 0 ? depthAs(depths, 'asset') : Infinity;
    learned.set(key, { id, linkDepth: depthAs(depths, 'page'), embedDepth, hint, isViaTrap: viaTrap !== null });
    if (before && cash > 0) promotions.push({ id, cash });
    const isSame = before && depths === known && nesting === before.nesting && hint === before.hint;
    if (before?.leftOut === 'alias') keepAsking(learned, key);
    const isRedirectedTo = before?.leftOut === 'alias' && paths.some(({ hops }) => hops > 0);
    if (isSame && viaTrap === before.viaTrap && !isRedirectedTo) continue;

    const isSettled = before && (before.leftOut === null || before.leftOut === 'strip_param');
    const isInScope = isSettled || inScope(url);
    const { kind, leftOut } = isSettled ? before : judge({ url, depths, nesting, hint }, isInScope);
    if (!isInScope && (leftOut === 'out_of_scope' || kind === 'external')) outOfScope.push(url);
    changed.set(id, { ...link, cash: before ? 0 : cash });
    const { referrerId, hops, dueAt } =
      paths.find((path) => (kind === 'asset' ? path.kind === kind : isLink(path))) ?? paths[0];
    // The link that admits a URL decides how it is requested.
    const request = isSettled ? undefined : link.request;
    const change = { kind, depths, nesting, hint, viaTrap, leftOut, referrerId, dueAt, request };
    judged.push({ link, id, hops, before, change });

    if (before?.leftOut !== null) continue;
    if (!isSame && storedDepths(depths, kind) !== null) inQuestion.push(id);
    const depth = depthAs(depths, kind);
    if (depth === before.depth && viaTrap === before.viaTrap) continue;
    lowered.push(id);
    if (crawl.settings.order === 'breadth') promotions.push({ id, depth });
  }

  const entering = judged.filter(
    ({ before, change }) =>
      before?.leftOut !== null && change.leftOut === null && change.kind === 'page' && change.nesting === null,
  );
  const aliases = await findAliases(sql, crawl, areFetched ? [] : entering.map(({ link }) => link));
  const twins: Wanted[] = [];
  for (const { link, id, hops, before, change } of judged) {
    const { url, key, cash } = link;
    const twin = aliases.get(url);
    if (twin) {
      change.leftOut = 'alias';
      keepAsking(learned, key);
    }
    if (twin?.pair.isSame) twins.push(toTwin(crawl, link, twin));
    if (before) changes.update(before, change);
    else changes.insert({ id, key, url, host: hostOf(url), hops }, change, cash);
  }
  const checks = guards ? [...guards, WITHOUT_FLUSH, ...requireOutOfScope(crawl, outOfScope)] : [];
  const rechecks = [...recheckPages(crawl, lowered), ...recheckKinds(crawl, inQuestion)];
  const { queued, passedOver } = await changes.write(sql, [...checks, ...notePairs(crawl.id, aliases)], rechecks);
  return { queued, again: passedOver.flatMap((id) => changed.get(id) ?? []), twins };
}

/** A redirect to an alias admits it, at any depth, so the cache must not answer for it. */
function keepAsking(learned: Map<string, Seen>, key: string): void {
  const seen = learned.get(key);
  if (seen) seen.linkDepth = Infinity;
}

/** Where two origins are one site, a link to an alias is a path to its twin. */
function toTwin(crawl: Crawl, link: Wanted, { url }: Alias): Wanted {
  return { ...link, url, key: urlKey(crawl.id, url) };
}

/** `stored` is undefined if no link to the URL was known. */
function hintOf({ hint }: Wanted, stored: Wanted['hint']): LinkHint | null {
  if (hint === undefined || stored === undefined) return hint ?? stored ?? null;
  return hintAfter(stored, hint);
}

/** Only a seed, or the target of a seed's redirect, is a page at depth 0. */
function widensScope({ settings }: Crawl, { depth, kind, referrerId }: Discovery): boolean {
  return depth === 0 && kind === 'page' && (referrerId === null || !settings.fixedScope);
}
