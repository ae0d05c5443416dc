// What a URL becomes once its outcome has been read. `response.ts` and `retries.ts` decide what that outcome is.
import {
  KINDS,
  recordedKind,
  type Appearance,
  type Fetched,
  type Outcome,
  type ParsedPage,
  type Problem,
  type Reparse,
  type Settings,
} from '@crawlfleet/model';
import { changeOf, changeSince, keepRecord } from './change.ts';
import { discoveriesOf, embeddedTarget, sitemapIndexProblem, sitemapsBeside, type Discovery } from './discoveries.ts';
import { fillIn, newPage, type KnownUrl, type Page } from './page.ts';
import { withoutEndlessPager } from './plugin-requests.ts';
import { isWaitingPage, redirectProblem } from './redirects.ts';
import { isWrongGuess } from './sitemap-guesses.ts';
import { soft404Problem } from './soft-404.ts';

/** An outcome after parsing. `missing` means that its bytes were not in the archive. */
export interface Result {
  outcome: Outcome;
  segmentId: number | null;
  parsed: ParsedPage | 'missing' | null;
  /** It is to be rendered first, and has not been read further. */
  needsBrowser?: true;
  /** The ban or trap that blocked it has been lifted since. */
  isUnblocked?: true;
  /** Why its bytes could not be read. */
  problem?: Problem;
  /** Stands for the code, settings and plug-in that it was read with. */
  readWith?: string;
  appearance?: Appearance;
  /** What the stored version's bytes gave, read again in that way. */
  earlier?: { segmentId: number; page?: ParsedPage; appearance?: Appearance };
}

export interface Fate {
  /**
   * - `settled`: the outcome is its row, or has been noted in the good row that it keeps.
   * - `again`: it goes back to the frontier.
   * - `reread`: its stored bytes gave its row anew.
   * - `lost` and `superseded`: a reparse found no bytes, or was overtaken by newer ones or by another reparse.
   */
  is: 'settled' | 'again' | 'reread' | 'lost' | 'superseded';
  /** Its row from now on. */
  page: Page | null;
  /** The row's links. Null if it keeps those that it has. */
  found: Discovery[] | null;
  /** Further URLs to admit, which are not its links. */
  beside: Discovery[];
}

interface CrawlFacts {
  round: number;
  reparses: number;
  settings: Settings;
}

export function fateOf(url: KnownUrl, result: Result, crawl: CrawlFacts): Fate {
  const { outcome } = result;
  const { is, page, found } =
    outcome.state === 'reparse' ? reread(url, outcome, result, crawl) : fetched(url, outcome, result, crawl);
  const sitemaps =
    is === 'lost' || is === 'superseded' ? [] : sitemapsBeside(url, outcome, page, found, crawl.settings);
  return { is, page, found, beside: page && found ? [...sitemaps, ...embeddedTarget(url, page, found)] : sitemaps };
}

const NO_PROBLEM = { code: null, message: null, blockingTrap: null };

type Verdict = Omit<Fate, 'beside'>;

function fetched(url: KnownUrl, outcome: Fetched, result: Result, { round, settings }: CrawlFacts): Verdict {
  const again: Verdict = { is: 'again', page: url.page, found: null };
  if (result.parsed === 'missing' || result.isUnblocked) return again;
  const challenge = result.parsed?.challenge;
  const parsed = challenge ? null : result.parsed && withoutEndlessPager(result.parsed, settings);
  if (isWaitingPage(outcome, parsed)) return again;

  // What it was as another kind is no earlier version of it.
  const before = url.page?.kind === recordedKind(outcome.kind) ? url.page : null;
  const keep = (page: Page): Verdict => ({ is: 'settled', page, found: null });
  if (outcome.state === 'unmodified') {
    const { answer, repeats } = outcome;
    if (!before || (repeats && repeats !== before.digest)) return again;
    return keep({
      ...before,
      change: changeSince(before.change, 'unchanged'),
      ...NO_PROBLEM,
      ...(repeats && { etag: answer?.etag, lastModified: answer?.lastModified }),
      fetchedAt: answer?.fetchedAt,
    });
  }

  const page = challenge
    ? newPage('blocked', { ...outcome, problem: challenge, span: undefined }, null)
    : newPage(outcome.state, outcome, result.segmentId);
  if (parsed) applyRedirect(fillIn(page, parsed, result.readWith), url, outcome, parsed);
  if (before) keepRecord(before, page);
  const earlier = (page.state === 'done' && before?.replaced) || before;
  const compared = earlier && asReadNow(earlier, result);
  page.appearance =
    result.appearance ?? (compared?.digest === page.digest && !page.rendered ? compared?.appearance : null);
  if (isWrongGuess(url, page)) Object.assign(page, { state: 'skipped', code: null, message: null });
  // Revisits are not compared, and each recrawl would otherwise go one step further into a trap.
  page.trapPattern = parsed?.trapPattern ?? before?.trapPattern;
  const tooDeep = parsed?.isSitemapIndex ? sitemapIndexProblem(url.hops) : undefined;
  const missing = compared ? soft404Problem(outcome.url, compared, page) : undefined;
  const failure = result.problem ?? missing ?? (page.state === 'redirected' ? redirectProblem(url.hops) : tooDeep);
  if (failure) Object.assign(page, { state: 'failed', code: failure.code, message: failure.message });
  const change = round > 0 ? changeOf(compared, page) : null;
  page.change = changeSince(earlier?.change, change);
  if (round > 0 && page.state === 'redirected') page.replaced = before?.state === 'done' ? before : before?.replaced;

  // An empty shell must not replace what a browser made of it before.
  const renderFailure = before?.rendered && page.state === 'done' ? outcome.rendering?.problem : undefined;
  if (before?.state === 'done' && (change === 'unreachable' || renderFailure)) {
    const problem = failure ?? challenge ?? outcome.problem ?? renderFailure;
    return keep({
      ...before,
      change: changeSince(before.change, 'unreachable'),
      code: problem?.code,
      message: problem?.message,
      blockingTrap: page.blockingTrap,
    });
  }
  return { is: 'settled', page, found: discoveriesOf(url, outcome, page, parsed) };
}

function asReadNow(stored: Page, { earlier, readWith }: Result): Page {
  const { page, appearance } = earlier && earlier.segmentId === stored.segmentId ? earlier : {};
  return {
    ...(page ? fillIn({ ...stored }, page, readWith) : stored),
    appearance: appearance ?? (stored.readWith === readWith ? stored.appearance : null),
  };
}

function reread(
  url: KnownUrl,
  outcome: Reparse,
  { segmentId, parsed: read, readWith }: Result,
  { reparses, settings }: CrawlFacts,
): Verdict {
  const { replaces, rendering, span, run = reparses, mayRender } = outcome;
  if (
    !url.page ||
    (run !== reparses && !mayRender) ||
    (replaces ? url.page.digest !== replaces : url.page.segmentId !== segmentId)
  )
    return { is: 'superseded', page: url.page, found: null };
  if (read === 'missing' || read === null) return { is: 'lost', page: url.page, found: null };
  const parsed = withoutEndlessPager(read, settings);
  const stored = { rendering, segmentId, spanOffset: span?.offset, spanLength: span?.length };
  const page: Page = {
    ...url.page,
    ...stored,
    state: 'done',
    location: null,
    ...(url.page.state !== 'done' && NO_PROBLEM),
  };
  fillIn(page, parsed, readWith);
  if (!redirectProblem(url.hops)) applyRedirect(page, url, outcome, parsed);
  return { is: 'reread', page, found: discoveriesOf(url, outcome, page, parsed) };
}

/** Makes a page's row that of a redirect, unless a plug-in has dropped the target from its links. */
function applyRedirect(page: Page, url: KnownUrl, { kind }: Outcome, { redirect, links }: ParsedPage): void {
  const counts = redirect && KINDS[kind].isDocument && (redirect.by !== 'refresh' || url.depth === 0);
  if (counts && links.includes(redirect.url))
    Object.assign(page, { state: 'redirected', location: redirect.url, linkStep: 0 });
}
