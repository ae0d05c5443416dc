import type { Database, Sql, Statement, Transaction } from '@crawlfleet/database';
import type { Settings } from '@crawlfleet/model';
import { hostLimitAt, LANE } from '@crawlfleet/rules';
import { foldDeltas } from '../deltas.ts';
import { isHostFree, SOON, withLeaseCounts } from './free-host.ts';
import { findRenderCandidates, type RenderCandidate } from './render-candidates.ts';
import { selectSnapshot, snapshotOf, type Snapshot } from './snapshot.ts';

/** A queue that is due, and whose host is free. */
export interface Candidate {
  crawlId: number;
  host: string;
  domain: string;
  dueAt: Date;
  size: number;
  freeUrls: number;
  pages: number;
  batchSize: number;
  /** Leases in the domain, of all crawls. */
  domainLeases: number;
  /** The IP address that the host was last found at, and the leases there, of all crawls. */
  address: string | null;
  addressLeases: number;
  /** This crawl's pages in the domain, and those that its leases there may bring. Only with `byDomain`. */
  domainPages: number;
  domainPromised: number;
  /** How many of the crawl's most important URLs are here. Only with `top`. */
  share: number | null;
}

export interface CandidateQuery {
  crawlId: number;
  hosts: number;
  onlyFree: boolean;
  byDomain: boolean;
  /** If set, take the hosts of this many top-ranked URLs, not the hosts that have waited longest. */
  top: number | null;
  /** Queues that were due before this are not looked at. */
  from?: Date;
}

export interface Offer {
  host: string;
  crawlId: number;
  domain: string;
  address: string | null;
  /** The maximum number of URLs in the batch. */
  quota: number;
  /** How many of them may be new pages, which spend the page budget. The rest are revisits, assets and external links. */
  allowance: number;
}

export interface Plan {
  offers: Offer[];
  /** Queues that got no offer. `heldBy` names the limit that holds one; with null it moves behind the other due queues. */
  passedOver: { host: string; crawlId: number; heldBy: string | null }[];
}

export interface Planner {
  candidateQueries(snapshot: Snapshot): CandidateQuery[];
  plan(snapshot: Snapshot, candidates: Candidate[]): Plan;
  crawlsToRender(snapshot: Snapshot): number[];
  planRenders(snapshot: Snapshot, candidates: RenderCandidate[]): Offer[];
}

/** The bytes of "crawloff". */
const OFFER_LOCK = '7165897109612029542';
export const LOCK_OFFERS = `SELECT pg_advisory_xact_lock(${OFFER_LOCK}), set_config('synchronous_commit', 'off', true)`;
/** How many due queues a round reads in search of hosts that are not on a full address. */
const MAX_SCAN = 4096;

const IS_FREE = `q.due_at IS NOT NULL AND q.held_by IS NULL AND q.due_at <= ${SOON} AND ${isHostFree('q.host')}`;

const FROM = `coalesce(query."from", '-infinity')`;

/** The hosts that have waited longest. */
const longestWaiting = (queues: string): string => `
  SELECT q.*, NULL::bigint AS share FROM ${queues} q
  WHERE q.crawl_id = query."crawlId" AND q.due_at >= ${FROM} AND ${IS_FREE} AND (q.free_urls > 0 OR NOT query."onlyFree")
  ORDER BY q.due_at LIMIT query.hosts`;

// Under `--order importance` a URL's rank is its OPIC cash, negated, so `rank < 0` selects the partial index
// frontier_by_importance. `crawl_id + 0` hides the column from other indexes: by the primary key, Postgres could read
// and sort the crawl's whole frontier, where this index gives the first rows in order.
const MOST_IMPORTANT = `
  SELECT q.*, best.share FROM (
    SELECT host, count(*) AS share FROM (
      SELECT host FROM frontier WHERE rank < 0 AND crawl_id + 0 = query."crawlId" AND lane = ${LANE.fresh}
      ORDER BY rank LIMIT query.top) important
    GROUP BY host) best
  CROSS JOIN LATERAL (SELECT * FROM queues WHERE host = best.host AND crawl_id = query."crawlId" LIMIT 1) q
  WHERE ${IS_FREE}`;

const candidatesAmong = (queues: string): string =>
  withLeaseCounts(`
  SELECT q.crawl_id AS "crawlId", q.host, q.domain, q.due_at AS "dueAt", q.size, q.free_urls AS "freeUrls", q.pages, q.share,
    q.batch_size AS "batchSize", (SELECT address FROM hosts WHERE host = q.host) AS address,
    CASE WHEN query."byDomain" THEN (SELECT sum(pages) FROM queues WHERE domain = q.domain AND crawl_id = q.crawl_id)
      ELSE 0 END AS "domainPages",
    CASE WHEN query."byDomain" THEN (
      SELECT coalesce(sum(allowance), 0) FROM leases WHERE domain = q.domain AND crawl_id = q.crawl_id)
      ELSE 0 END AS "domainPromised"
  FROM json_to_recordset($1::json) AS query (
    "crawlId" integer, hosts integer, "onlyFree" boolean, "byDomain" boolean, top integer, "from" timestamptz)
  CROSS JOIN LATERAL (${queues}) q`);

const CANDIDATES = candidatesAmong(longestWaiting('queues'));
const IMPORTANT_CANDIDATES = candidatesAmong(MOST_IMPORTANT);
const CANDIDATES_ELSEWHERE = candidatesAmong(
  longestWaiting(`(
  SELECT * FROM (
    SELECT * FROM queues WHERE crawl_id = query."crawlId" AND due_at IS NOT NULL AND held_by IS NULL
      AND due_at BETWEEN ${FROM} AND ${SOON}
    ORDER BY due_at LIMIT ${MAX_SCAN}) due
  WHERE (SELECT address = ANY($2::text[]) FROM hosts WHERE host = due.host) IS NOT TRUE)`),
);

// A scrape may have taken the host since the round read it.
const OFFER = `
  INSERT INTO leases (host, crawl_id, domain, address, quota, allowance, renders, expires_at)
  SELECT host, "crawlId", domain, address, quota, allowance, $2, now() + interval '5 s'
  FROM json_to_recordset($1::json) AS offer (
    host text, "crawlId" integer, domain text, address text, quota integer, allowance integer)
  ON CONFLICT (host) DO NOTHING RETURNING id`;

// A queue that a parser has locked is skipped, not waited for: the next round finds it again.
const PASS_OVER = `
  UPDATE queues q SET held_by = CASE WHEN q.free_urls = 0 THEN queue."heldBy" END, due_at = greatest(q.due_at, now())
  FROM json_to_recordset($1::json) AS queue (host text, "crawlId" integer, "heldBy" text)
  CROSS JOIN LATERAL (
    SELECT ctid FROM queues WHERE host = queue.host AND crawl_id = queue."crawlId" FOR UPDATE SKIP LOCKED) found
  WHERE q.ctid = found.ctid AND q.due_at IS NOT NULL`;

/** Until the transaction ends, no scheduler plans. */
export function lockOffers(sql: Sql): Promise<unknown> {
  return sql.query(`SELECT pg_advisory_xact_lock(${OFFER_LOCK})`);
}

/** The addresses that have more of a crawl's candidates than room for them. */
function overfullAddresses(candidates: Candidate[], settings: Settings): string[] {
  const wanted = new Map<string, number>();
  for (const { address, addressLeases } of candidates) {
    if (address !== null) wanted.set(address, (wanted.get(address) ?? addressLeases) + 1);
  }
  return [...wanted].filter(([at, count]) => count > (hostLimitAt(at, settings) ?? Infinity)).map(([at]) => at);
}

/** Where the hosts of a full address take up a crawl's list, also reads those behind them, so that they need not wait. */
async function findCandidates(sql: Sql, { crawls }: Snapshot, queries: CandidateQuery[]): Promise<Candidate[]> {
  const find = async (text: string, own: CandidateQuery[]): Promise<Candidate[]> =>
    own.length > 0 ? sql.query<Candidate>(text, [JSON.stringify(own)]) : [];
  const found = await Promise.all([
    find(
      CANDIDATES,
      queries.filter(({ top }) => top === null),
    ),
    find(
      IMPORTANT_CANDIDATES,
      queries.filter(({ top }) => top !== null),
    ),
  ]);
  const first = found.flat();
  const more = queries.map(async (query) => {
    const own = first.filter(({ crawlId }) => crawlId === query.crawlId);
    const settings = crawls.find(({ id }) => id === query.crawlId)?.settings;
    const full = settings && query.top === null && own.length >= query.hosts ? overfullAddresses(own, settings) : [];
    if (full.length === 0) return [];
    const listed = new Set(own.map(({ host }) => host));
    const elsewhere = await sql.query<Candidate>(CANDIDATES_ELSEWHERE, [JSON.stringify([query]), full]);
    return elsewhere.filter(({ host }) => !listed.has(host));
  });
  return first.concat(...(await Promise.all(more)));
}

const insertOffers = (offers: Offer[], renders: boolean): Statement<{ id: string }>[] =>
  offers.length > 0 ? [[OFFER, [JSON.stringify(offers), renders]]] : [];

const idsOf = ({ leases }: { leases: { id: string }[] }): string[] => leases.map(({ id }) => id);

async function offerRenders(sql: Transaction, snapshot: Snapshot, planner: Planner): Promise<string[]> {
  const crawlIds = planner.crawlsToRender(snapshot);
  if (crawlIds.length === 0) return [];
  const offers = planner.planRenders(snapshot, await findRenderCandidates(sql, crawlIds));
  return idsOf(await sql.batch({ leases: insertOffers(offers, true) }));
}

/** Commits the round, if it has candidates to look for. */
async function offerFetches(sql: Transaction, snapshot: Snapshot, planner: Planner): Promise<string[]> {
  const candidateQueries = planner.candidateQueries(snapshot);
  if (candidateQueries.length === 0) return [];
  const { offers, passedOver } = planner.plan(snapshot, await findCandidates(sql, snapshot, candidateQueries));
  const passOver: Statement[] = passedOver.length > 0 ? [[PASS_OVER, [JSON.stringify(passedOver)]]] : [];
  return idsOf(await sql.commit({ leases: insertOffers(offers, false), passOver }));
}

/**
 * Folds the deltas. Then takes a snapshot, plans and writes the offers, one scheduler at a time, so that no budget is
 * spent twice.
 * A host's pages are rendered before more of them are fetched, if a browser has room.
 */
export function makeOffers(
  database: Database,
  crawlId: number | null,
  planner: Planner,
): Promise<{ snapshot: Snapshot; leaseIds: string[]; renderLeaseIds: string[] }> {
  return database.transaction(async (sql) => {
    // The fold commits by itself, so that no release waits for its queue while the scheduler plans.
    const { read } = await sql.batch({
      folded: foldDeltas(crawlId),
      committed: ['commit and chain', []],
      locked: [LOCK_OFFERS, []],
      read: selectSnapshot(crawlId),
    });
    const snapshot = snapshotOf(read);
    const renderLeaseIds = await offerRenders(sql, snapshot, planner);
    return { snapshot, renderLeaseIds, leaseIds: await offerFetches(sql, snapshot, planner) };
  });
}
