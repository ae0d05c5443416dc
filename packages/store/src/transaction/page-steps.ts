// Decides what results make of their URLs' pages. It does no I/O.
import {
  changeOf,
  depthAs,
  followsSitemapIndex,
  KINDS,
  MAX_COOKIE_LOOP_ATTEMPTS,
  nestingWithin,
  redirectProblem,
  spendsBudget,
  type Depths,
  type Outcome,
  type ParsedPage,
  type Problem,
  type Settings,
  type UrlKind,
} from '@crawlfleet/model';
import { toJson } from '../encode.ts';
import type { Discovery } from './discoveries.ts';
import type { CrawlChanges } from './crawl-changes.ts';
import { fillIn, newPage, versionOf, type PageRecord } from './page-record.ts';
import { sitemapsBeside, skipIfWrongGuess, staysGuess } from './sitemap-guesses.ts';
import { recordedKind } from '../kinds.ts';

/** An outcome after parsing. `missing` means that its bytes were not in the archive. */
export interface Result {
  outcome: Outcome;
  segmentId: number | null;
  parsed: ParsedPage | 'missing' | null;
  /** It is to be rendered first, and has not been read further. */
  needsBrowser?: true;
  /** Why its bytes could not be read. */
  problem?: Problem;
  /** Stands for the release, settings and plug-in that it was read with. */
  readWith?: string;
  /** The stored version's bytes, read again in that way. */
  earlier?: { segmentId: number; page: ParsedPage };
}

/** A URL's stored state before its result is recorded. */
export interface KnownUrl {
  id: number;
  kind: UrlKind;
  depth: number;
  depths: Depths | null;
  nesting: number | null;
  hops: number;
  host: string;
  viaTrap: string | null;
  page: PageRecord | null;
  inFrontier: boolean;
  /** A sitemap that nothing names. */
  isGuess: boolean;
}

export interface Step {
  url: KnownUrl;
  outcome: Outcome;
  /** One that is `queued` is not written. Its step only brings the origin's sitemaps. */
  page: PageRecord;
  /** Null when the page keeps its links. */
  found: Discovery[] | null;
}

/** Null if the URL's page is not to be written. */
export function stepOf(changes: CrawlChanges, url: KnownUrl, result: Result): Step | null {
  return result.outcome.state === 'reparse' ? reparsed(changes, url, result) : fetched(changes, url, result);
}

/** The URLs to admit for a step. */
export function discoveriesIn(step: Step, settings: Settings): Discovery[] {
  return [...(step.found ?? []), ...sitemapsBeside(step, settings), ...embeddedTarget(step)];
}

/** Gives a page the ids of what was found on it. What it both links and embeds counts among its links. */
export function setLinks(page: PageRecord, found: Discovery[], idOf: (url: string) => number): void {
  const links = found.flatMap(({ kind, urls }) => (kind === 'asset' ? [] : urls.map(idOf)));
  const assets = found.flatMap(({ kind, urls }) => (kind === 'asset' ? urls.map(idOf) : []));
  const linked = new Set(assets.length > 0 ? links : []);
  page.links = links.concat(assets.filter((id) => !linked.has(id)));
  page.embeds = page.links.length - links.length;
}

/** 1 if it counts towards its host's page budget. */
const spent = (page: PageRecord | null): number =>
  Number(page?.state === 'done' && KINDS[page.kind ?? 'page'].inBudget);

/** A URL may have changed its kind since it was fetched. */
const depthFor = ({ depth, depths }: KnownUrl, { kind }: Outcome): number => (depths ? depthAs(depths, kind) : depth);

function fetched(changes: CrawlChanges, url: KnownUrl, result: Result): Step | null {
  const { outcome, segmentId, problem, readWith } = result;
  const challenge = result.parsed === 'missing' ? undefined : result.parsed?.challenge;
  const parsed = challenge ? null : result.parsed;
  const { crawl } = changes;
  // What it was as another kind is no earlier version of it.
  const before = url.page?.kind === recordedKind(outcome.kind) ? url.page : null;
  changes.count('total', 'pending', -1);
  const correctPages = (after: PageRecord | null): void => {
    // The fetcher already charged the host's page budget, going by the status alone. Parsing may have decided otherwise.
    const delta = spent(after) - spent(url.page) - Number(spendsBudget(outcome));
    if (delta !== 0) changes.queueOf(url.host).pages += delta;
  };
  const keep = (change: Partial<PageRecord>): Step | null => {
    correctPages(url.page);
    return before && { url, outcome, page: { ...before, ...change }, found: null };
  };

  const revisit = outcome.revisit && outcome.kind === url.kind;
  if (parsed === 'missing' || (outcome.state === 'unmodified' && !before)) {
    if (!url.inFrontier) changes.enqueue({ ...outcome, host: url.host, kind: url.kind, depth: url.depth, revisit });
    return keep({});
  }
  if (outcome.state === 'done' && isWaitingPage(outcome, parsed)) {
    if (!url.inFrontier) changes.enqueue({ ...outcome, host: url.host, kind: url.kind, depth: url.depth, revisit });
    correctPages(url.page);
    return { url, outcome, page: newPage(crawl.id, null, 'queued', outcome), found: null };
  }
  changes.count('total', 'settled', 1);
  if (outcome.state === 'unmodified' || outcome.state === 'reparse' || outcome.state === 'index') {
    return keep({ change: 'unchanged', revisit_problem: null, fetched_at: outcome.answer?.fetchedAt });
  }

  const page = challenge
    ? newPage(crawl.id, null, 'blocked', { ...outcome, problem: challenge, span: undefined })
    : newPage(crawl.id, segmentId, outcome.state, outcome);
  if (parsed) fillIn(page, parsed, readWith);
  if (parsed) applyRedirect(page, url, outcome, parsed);
  skipIfWrongGuess(page, url);
  // Revisits are not compared, and each recrawl would otherwise go one step further into a trap.
  page.trap_pattern = parsed?.trapPattern ?? before?.trap_pattern;
  const failure = problem ?? (page.state === 'redirected' && redirectProblem(url.hops));
  if (failure) Object.assign(page, { state: 'failed', code: failure.code, sentence: failure.message });
  if (crawl.round > 0) page.change = changeOf(before && versionOf(asReadNow(before, result)), versionOf(page));
  // Release 0.1.0 stored a page that redirects as done.
  if (page.change === 'changed' && page.state === 'redirected' && page.digest && page.digest === before?.digest)
    page.change = 'unchanged';
  // An empty shell must not replace what a browser made of it before.
  const renderFailure = before?.rendered && page.state === 'done' ? outcome.rendering?.problem : undefined;
  if (page.change === 'unreachable' || renderFailure) {
    return keep({ change: 'unreachable', revisit_problem: failure || (challenge ?? outcome.problem ?? renderFailure) });
  }
  correctPages(page);
  if (parsed && !before) changes.count('total', 'refusedLinks', parsed.refusedLinks);
  return { url, outcome, page, found: discoveriesOf(url, outcome, page, parsed) };
}

/** It brought a new cookie and reloads itself, so the page is yet to come. */
function isWaitingPage({ answer, attempts }: Outcome, parsed: ParsedPage | null): boolean {
  return parsed?.reloads === true && answer?.setCookie === true && attempts < MAX_COOKIE_LOOP_ATTEMPTS;
}

function asReadNow(stored: PageRecord, { earlier, readWith }: Result): PageRecord {
  return earlier && earlier.segmentId === stored.segment_id ? fillIn({ ...stored }, earlier.page, readWith) : stored;
}

function reparsed(changes: CrawlChanges, url: KnownUrl, { outcome, segmentId, parsed, readWith }: Result): Step | null {
  // A recrawl may have brought newer bytes in the meantime.
  const { replaces, rendering, span } = outcome;
  if (!url.page || (replaces ? url.page.digest !== replaces : url.page.segment_id !== segmentId)) return null;
  if (parsed === 'missing' || parsed === null) {
    changes.count('reparse', 'missing', 1);
    return null;
  }
  if (!url.page.kind) changes.count('reparse', 'pages', 1);
  if (parsed.title !== url.page.title) changes.count('reparse', 'titles', 1);
  const page = fillIn({ ...url.page, state: 'done', location: null, code: null, sentence: null }, parsed, readWith);
  Object.assign(page, { rendering, segment_id: segmentId, span_offset: span?.offset, span_length: span?.length });
  if (!redirectProblem(url.hops)) applyRedirect(page, url, outcome, parsed);
  const gained = spent(page) - spent(url.page);
  if (gained !== 0) changes.queueOf(url.host).pages += gained;
  if (toJson(page.data ?? null) !== toJson(url.page.data ?? null)) changes.count('reparse', 'records', 1);
  return { url, outcome, page, found: discoveriesOf(url, outcome, page, parsed) };
}

/** Makes a page's row that of a redirect, unless a plug-in has dropped the target from its links. */
function applyRedirect(page: PageRecord, url: KnownUrl, { kind }: Outcome, { redirect, links }: ParsedPage): void {
  if (
    !redirect ||
    !KINDS[kind].isDocument ||
    (redirect.by === 'refresh' && url.depth > 0) ||
    !links.includes(redirect.url)
  )
    return;
  Object.assign(page, { state: 'redirected', location: redirect.url, link_step: 0 });
}

function discoveriesOf(url: KnownUrl, outcome: Outcome, page: PageRecord, parsed: ParsedPage | null): Discovery[] {
  const viaTrap = page.state === 'redirected' ? url.viaTrap : (page.trap_pattern ?? null);
  const depth = depthFor(url, outcome);
  const from = (urls: string[], kind: UrlKind, hops: number, cash: number): Discovery => {
    const step = KINDS[kind].inDepth && !parsed?.isSitemapIndex ? 1 : 0;
    return { urls, kind, hops, cash, viaTrap, depth: depth + step, referrerId: url.id };
  };
  const cash = outcome.cash ?? 0;
  const nesting = url.nesting ?? 0;
  const found: Discovery[] = [];
  if (page.state === 'redirected' && page.location) {
    const referrerId = staysGuess(url, page.location) ? null : url.id;
    found.push({
      ...from([page.location], outcome.kind, url.hops + 1, cash),
      depth,
      referrerId,
      nesting,
      dueAt: outcome.followAt,
    });
  }
  if (!parsed || page.state === 'failed') return found;
  const assets = from(parsed.assets, 'asset', 0, 0);
  if (!KINDS[outcome.kind].isFollowed) return [{ ...assets, nesting: nestingWithin(nesting, parsed.assets.length) }];
  const links = page.location ? parsed.links.filter((link) => link !== page.location) : parsed.links;
  // Sitemaps may lie outside the scope, so a web page that is served in place of one names no more of them.
  const namesSitemaps = parsed.isSitemapIndex ? followsSitemapIndex(url.hops) : KINDS[outcome.kind].isDocument;
  return [
    ...found,
    { ...from(links, 'page', 0, cash / Math.max(links.length, 1)), hints: parsed.linkHints },
    from(parsed.feeds, 'feed', 0, cash),
    from(namesSitemaps ? parsed.sitemaps : [], 'sitemap', parsed.isSitemapIndex ? url.hops + 1 : 0, cash),
    assets,
  ];
}

/** If a page that redirects is also embedded, so is its target. */
function embeddedTarget({ url, page, found }: Step): Discovery[] {
  const [target] = page.state === 'redirected' ? (found ?? []) : [];
  const depth = url.depths?.asset;
  return target && depth !== undefined ? [{ ...target, kind: 'asset', depth, cash: 0 }] : [];
}
