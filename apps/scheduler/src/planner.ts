import {
  limitReached,
  type Candidate,
  type CandidateQuery,
  type Offer,
  type Plan,
  type Planner,
  type Progress,
  type Snapshot,
} from '@crawlfleet/store';

/** Fetchers get no more work while so many outcomes wait for each parser. */
export const BACKLOG_PER_PARSER = 5000;
const MAX_OFFERS = 1024;
/** Looking past the hosts that fit finds those behind a crowded domain. */
const SPARE_CANDIDATES = 32;
/** Leases for each request in flight that a crawl's own `--concurrency` allows. */
const LEASES_PER_REQUEST = 8;

const sum = (numbers: number[]): number => numbers.reduce((total, each) => total + each, 0);

/** How many more offers the fetchers can be expected to take. */
function roomIn({ offers, backlog, fetchers, parsers }: Snapshot): number {
  if (backlog >= BACKLOG_PER_PARSER * Math.max(parsers, 1)) return 0;
  return Math.min(sum(fetchers), MAX_OFFERS) - offers;
}

function budgetOf({ settings, done, promised }: Progress): number {
  return Math.max((settings.maxPages ?? Infinity) - done - promised, 0);
}

function candidateQueriesOf(crawl: Progress, snapshot: Snapshot): CandidateQuery[] {
  const { settings, bulkTasks } = crawl;
  const limit = limitReached(crawl);
  const isBeingRebuilt = bulkTasks.includes('rejudge') || bulkTasks.includes('recrawl');
  if (!crawl.hasDue || isBeingRebuilt || (limit !== null && limit !== 'maxPages') || ownRoom(crawl, snapshot) <= 0)
    return [];
  const onlyRevisits = budgetOf(crawl) === 0;
  if (onlyRevisits && crawl.round === 0) return [];
  const hosts = roomIn(snapshot) + SPARE_CANDIDATES;
  const query = { crawlId: crawl.id, hosts, onlyRevisits, byDomain: settings.maxPagesPerDomain !== null, top: null };
  if (settings.order !== 'importance' || settings.maxPages === null || onlyRevisits) return [query];
  // Few pages are in flight at once, so that each choice can use what the earlier pages said.
  const top = Math.min(Math.max(16, Math.ceil(crawl.done / 8)), 1000) - crawl.promised;
  const best = top > 0 ? [{ ...query, top }] : [];
  // Retries, and hosts behind important ones that are resting, have their turn when nothing else is in flight.
  return crawl.promised === 0 ? [...best, { ...query, hosts: 4 }] : best;
}

function ownRoom({ settings, leases }: Progress, { fetchers }: Snapshot): number {
  return (settings.concurrency ?? Infinity) * fetchers.length * LEASES_PER_REQUEST - leases;
}

/** One crawl's candidates, and what is left of its limits as they are taken. */
interface Line {
  crawl: Progress;
  candidates: Candidate[];
  leases: number;
  room: number;
  budget: number;
  fairShare: number;
  promisedByDomain: Map<string, number>;
}

function linesOf(snapshot: Snapshot, all: Candidate[]): Line[] {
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
    const fairShare = Math.ceil(budget / Math.max(Math.min(candidates.length, roomIn(snapshot)), 1));
    const room = ownRoom(crawl, snapshot);
    return { crawl, candidates, leases: crawl.leases, room, budget, fairShare, promisedByDomain: new Map() };
  });
}

function spentSetting({ settings }: Progress, { pages, domainPages, revisits }: Candidate): string | null {
  if (revisits > 0) return null;
  if (pages >= (settings.maxPagesPerHost ?? Infinity)) return 'maxPagesPerHost';
  return domainPages >= (settings.maxPagesPerDomain ?? Infinity) ? 'maxPagesPerDomain' : null;
}

function offerFor(line: Line, candidate: Candidate): Offer | null {
  const { host, crawlId, domain, size, revisits, batchSize, share } = candidate;
  const { maxPagesPerHost, maxPagesPerDomain, maxPages, order } = line.crawl.settings;
  const promised = line.promisedByDomain.get(domain) ?? 0;
  const leftAtHost = (maxPagesPerHost ?? Infinity) - candidate.pages;
  const leftInDomain = (maxPagesPerDomain ?? Infinity) - candidate.domainPages - candidate.domainPromised - promised;
  const most = Math.max(
    Math.min(size, batchSize, share ?? (order === 'importance' && maxPages !== null ? 4 : Infinity)),
    1,
  );
  const allowance = Math.max(Math.min(most, line.budget, line.fairShare, leftAtHost, leftInDomain), 0);
  const quota = Math.min(most, allowance + revisits);
  if (quota === 0) return null;
  line.budget -= allowance;
  line.promisedByDomain.set(domain, promised + allowance);
  return { host, crawlId, domain, quota, allowance };
}

function plan(snapshot: Snapshot, candidates: Candidate[]): Plan {
  const result: Plan = { offers: [], passedOver: [] };
  const lines = linesOf(snapshot, candidates);
  const offeredByDomain = new Map<string, number>();
  const mayHideOthers = candidates.length >= roomIn(snapshot) + SPARE_CANDIDATES;
  while (result.offers.length < roomIn(snapshot)) {
    const open = lines.filter((line) => line.candidates.length > 0 && line.room > 0);
    const line = open.reduce((fewest, each) => (fewest && fewest.leases <= each.leases ? fewest : each), open[0]);
    const candidate = line?.candidates.pop();
    if (!line || !candidate) break;
    const { host, crawlId, domain, domainLeases } = candidate;
    const heldBy = spentSetting(line.crawl, candidate);
    const offered = offeredByDomain.get(domain) ?? 0;
    const isCrowded = domainLeases + offered >= line.crawl.settings.hostsPerDomain;
    if (heldBy !== null || (isCrowded && mayHideOthers)) result.passedOver.push({ host, crawlId, heldBy });
    const offer = heldBy === null && !isCrowded ? offerFor(line, candidate) : null;
    if (!offer) continue;
    result.offers.push(offer);
    offeredByDomain.set(domain, offered + 1);
    line.leases += 1;
    line.room -= 1;
  }
  return result;
}

/** Shares the fetchers among the crawls, and keeps each crawl within its budgets. It does no I/O. */
export const planner: Planner = {
  candidateQueries: (snapshot) =>
    roomIn(snapshot) > 0 ? snapshot.crawls.flatMap((crawl) => candidateQueriesOf(crawl, snapshot)) : [],
  plan,
};

/** Groups leases into jobs: small enough for the smallest fetcher, and many enough for each to get one. */
export function jobsOf(leaseIds: string[], { fetchers }: Snapshot): { leases: string[] }[] {
  const smallest = Math.floor(Math.min(...fetchers) / 8);
  const size = Math.max(Math.min(smallest, 32, Math.ceil(leaseIds.length / fetchers.length)), 1);
  return Array.from({ length: Math.ceil(leaseIds.length / size) }, (_, index) => ({
    leases: leaseIds.slice(index * size, (index + 1) * size),
  }));
}
