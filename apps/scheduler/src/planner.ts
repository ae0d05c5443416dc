import type { Candidate, CandidateQuery, Offer, Plan, Planner, RenderCandidate, Snapshot } from '@crawlfleet/frontier';
import { exhaustedLimit, limitOnRequests, mayReadAhead, NARROW, type Progress } from '@crawlfleet/rules';
import { HostLimits } from './host-limits.ts';

/** Backpressure: no offers are made while the backlog holds this many outcomes for each parser. */
export const BACKLOG_PER_PARSER = 5000;
const MAX_OFFERS = 1024;
/** Extra candidates to read, since those of a full domain or address cannot be offered. */
const SPARE_CANDIDATES = 32;
/** Leases for each request in flight that a crawl's own `--concurrency` allows. */
const LEASES_PER_REQUEST = 8;

const sum = (numbers: number[]): number => numbers.reduce((total, each) => total + each, 0);

function areParsersBehind({ backlog, parsers }: Pick<Snapshot, 'backlog' | 'parsers'>): boolean {
  return backlog >= BACKLOG_PER_PARSER * Math.max(parsers, 1);
}

/** How many more offers the fetchers can be expected to take. */
function offerCapacity({ offers, backlog, fetchers, parsers }: Snapshot): number {
  if (areParsersBehind({ backlog, parsers })) return 0;
  return Math.min(sum(fetchers), MAX_OFFERS) - offers;
}

function budgetOf({ settings, done, promised }: Progress): number {
  return Math.max((settings.maxPages ?? Infinity) - done - promised, 0);
}

function candidateQueriesOf(crawl: Progress, snapshot: Snapshot): CandidateQuery[] {
  const { settings, bulkTasks } = crawl;
  // A plug-in's backlog holds back only the crawls that have it.
  if (crawl.pluginLoad && areParsersBehind(crawl.pluginLoad)) return [];
  const isBeingRebuilt = bulkTasks.includes('rejudge') || bulkTasks.includes('recrawl');
  if (!crawl.hasDue || isBeingRebuilt || limitOnRequests(crawl) !== null || leaseCapacity(crawl, snapshot) <= 0)
    return [];
  const onlyFree = budgetOf(crawl) === 0;
  if (onlyFree && crawl.round === 0 && !settings.assets && !settings.checkLinks) return [];
  const hosts = offerCapacity(snapshot) + SPARE_CANDIDATES;
  const query = { crawlId: crawl.id, hosts, onlyFree, byDomain: settings.maxPagesPerDomain !== null, top: null };
  if (settings.order !== 'importance' || settings.maxPages === null || onlyFree) return [query];
  // Keep few pages in flight, so that each choice is ranked by the links of the pages before it.
  const top = Math.min(Math.max(16, Math.ceil(crawl.done / 8)), 1000) - crawl.promised;
  const best = top > 0 ? [{ ...query, top }] : [];
  // With nothing in flight, also take any due host: retries have no importance, and the top hosts may not be ready.
  return crawl.promised === 0 ? [...best, { ...query, hosts: 4 }] : best;
}

function leaseCapacity({ settings, leases }: Progress, { fetchers }: Snapshot): number {
  return (settings.concurrency ?? Infinity) * fetchers.length * LEASES_PER_REQUEST - leases;
}

/** One crawl's candidates, and what is left of its limits as they are taken. */
interface CrawlPlan {
  crawl: Progress;
  candidates: Candidate[];
  leases: number;
  capacity: number;
  budget: number;
  fairShare: number;
  /** Its leases get room for links that they may follow. */
  isNarrow: boolean;
  promisedByDomain: Map<string, number>;
}

function crawlPlansOf(snapshot: Snapshot, all: Candidate[]): CrawlPlan[] {
  // Of crawls that share a host, the one that has waited longest gets it.
  const firstAt = new Map<string, Candidate>();
  for (const candidate of all) {
    const other = firstAt.get(candidate.host);
    if (!other || candidate.dueAt < other.dueAt) firstAt.set(candidate.host, candidate);
  }
  return snapshot.crawls.map((crawl) => {
    const own = all.filter((each) => each.crawlId === crawl.id && firstAt.get(each.host)?.crawlId === crawl.id);
    const important = own.filter(({ share }) => share !== null);
    const candidates = (important.length > 0 ? important : own).reverse();
    const budget = budgetOf(crawl);
    const fairShare = Math.ceil(budget / Math.max(Math.min(candidates.length, offerCapacity(snapshot)), 1));
    const capacity = leaseCapacity(crawl, snapshot);
    const isNarrow = crawl.leases + candidates.length <= NARROW.hosts && mayReadAhead(crawl.settings);
    return {
      crawl,
      candidates,
      leases: crawl.leases,
      capacity,
      budget,
      fairShare,
      isNarrow,
      promisedByDomain: new Map(),
    };
  });
}

function offerFor(crawlPlan: CrawlPlan, candidate: Candidate): Offer | null {
  const { host, crawlId, domain, address, size, freeUrls, batchSize, share } = candidate;
  const { maxPagesPerHost, maxPagesPerDomain, maxPages, order } = crawlPlan.crawl.settings;
  const promised = crawlPlan.promisedByDomain.get(domain) ?? 0;
  const leftAtHost = (maxPagesPerHost ?? Infinity) - candidate.pages;
  const leftInDomain = (maxPagesPerDomain ?? Infinity) - candidate.domainPages - candidate.domainPromised - promised;
  const expected = crawlPlan.isNarrow && size <= NARROW.urls ? Infinity : size;
  const maxUrls = Math.max(
    Math.min(expected, batchSize, share ?? (order === 'importance' && maxPages !== null ? 4 : Infinity)),
    1,
  );
  const allowance = Math.max(Math.min(maxUrls, crawlPlan.budget, crawlPlan.fairShare, leftAtHost, leftInDomain), 0);
  const quota = Math.min(maxUrls, allowance + freeUrls);
  if (quota === 0) return null;
  crawlPlan.budget -= allowance;
  crawlPlan.promisedByDomain.set(domain, promised + allowance);
  return { host, crawlId, domain, address, quota, allowance };
}

function plan(snapshot: Snapshot, candidates: Candidate[]): Plan {
  const result: Plan = { offers: [], passedOver: [] };
  const crawlPlans = crawlPlansOf(snapshot, candidates);
  const limits = new HostLimits();
  // A full list may leave out hosts that could run, so hosts of a full domain or address are then moved to the back.
  const mayHideOthers = candidates.length >= offerCapacity(snapshot) + SPARE_CANDIDATES;
  while (result.offers.length < offerCapacity(snapshot)) {
    const open = crawlPlans.filter((crawlPlan) => crawlPlan.candidates.length > 0 && crawlPlan.capacity > 0);
    const crawlPlan = open.reduce((fewest, each) => (fewest && fewest.leases <= each.leases ? fewest : each), open[0]);
    const candidate = crawlPlan?.candidates.pop();
    if (!crawlPlan || !candidate) break;
    const { host, crawlId } = candidate;
    const heldBy = exhaustedLimit(crawlPlan.crawl.settings, candidate);
    const isFull = limits.areFull(crawlPlan.crawl, candidate);
    if (heldBy !== null || (isFull && mayHideOthers)) result.passedOver.push({ host, crawlId, heldBy });
    const offer = heldBy === null && !isFull ? offerFor(crawlPlan, candidate) : null;
    if (!offer) continue;
    result.offers.push(offer);
    limits.add(offer);
    crawlPlan.leases += 1;
    crawlPlan.capacity -= 1;
  }
  return result;
}

function crawlsToRender(snapshot: Snapshot): number[] {
  if (snapshot.renderLeases >= snapshot.renderCapacity || areParsersBehind(snapshot)) return [];
  const mayRender = (crawl: Progress): boolean =>
    crawl.renders > 0 && limitOnRequests(crawl) === null && !(crawl.pluginLoad && areParsersBehind(crawl.pluginLoad));
  return snapshot.crawls.filter(mayRender).map(({ id }) => id);
}

/** One lease for each page that the browsers can render at once. Crawls take turns. */
function planRenders({ crawls, renderCapacity, renderLeases }: Snapshot, candidates: RenderCandidate[]): Offer[] {
  const offers = new Map<string, Offer>();
  const limits = new HostLimits();
  const turns = crawls.flatMap((crawl) =>
    candidates
      .filter(({ crawlId }) => crawlId === crawl.id)
      .map((candidate, index) => ({ crawl, candidate, turn: crawl.leases + index })),
  );
  for (const { crawl, candidate } of turns.sort((one, other) => one.turn - other.turn)) {
    const { host, crawlId, domain, address } = candidate;
    if (renderLeases + offers.size >= renderCapacity) break;
    if (offers.has(host) || limits.areFull(crawl, candidate)) continue;
    offers.set(host, { host, crawlId, domain, address, quota: 0, allowance: 0 });
    limits.add(candidate);
  }
  return [...offers.values()];
}

/** Shares the fetchers among the crawls, and keeps each crawl within its budgets. It does no I/O. */
export const planner: Planner = {
  candidateQueries: (snapshot) =>
    offerCapacity(snapshot) > 0 ? snapshot.crawls.flatMap((crawl) => candidateQueriesOf(crawl, snapshot)) : [],
  plan,
  crawlsToRender,
  planRenders,
};

/** Groups leases into jobs: small enough for the smallest fetcher, and numerous enough for each to get one. */
export function jobsOf(leaseIds: string[], { fetchers }: Snapshot): { leases: string[] }[] {
  const smallest = Math.floor(Math.min(...fetchers) / 8);
  const size = Math.max(Math.min(smallest, 32, Math.ceil(leaseIds.length / fetchers.length)), 1);
  return Array.from({ length: Math.ceil(leaseIds.length / size) }, (_, index) => ({
    leases: leaseIds.slice(index * size, (index + 1) * size),
  }));
}
