import {
  changeOf,
  followsSitemapIndex,
  redirectProblem,
  spendsBudget,
  type Outcome,
  type ParsedPage,
  type Problem,
  type UrlKind,
} from '@crawlfleet/model';
import { toJson } from '../encode.ts';
import { indexPages, unindexPages } from '../search/index-pages.ts';
import { admit, type Discovery } from './admit.ts';
import type { CrawlTransaction } from './crawl-transaction.ts';
import { countPage, fillIn, isSamePage, newPage, PAGE_COLUMNS, versionOf, type PageRecord } from './page-record.ts';
import { endRedirectLoops } from './redirect-loops.ts';
import type { Seen, SeenCache } from './seen-cache.ts';

/** An outcome after parsing. `missing` means that its bytes were not in the archive. */
export interface Result {
  outcome: Outcome;
  segmentId: number | null;
  parsed: ParsedPage | 'missing' | null;
  /** Why its bytes could not be read. */
  problem?: Problem;
}

/** A URL's stored state before its result is recorded. */
interface KnownUrl {
  id: number;
  depth: number;
  hops: number;
  host: string;
  page: PageRecord | null;
  inFrontier: boolean;
}

interface Step {
  url: KnownUrl;
  outcome: Outcome;
  page: PageRecord;
  /** Null when the page keeps its links. */
  found: Discovery[] | null;
}

const INSERT_PAGES = `
  INSERT INTO pages (${PAGE_COLUMNS.join(', ')})
  SELECT ${PAGE_COLUMNS.join(', ')} FROM json_populate_recordset(NULL::pages, $1::json)`;

const FIND_URLS = `
  SELECT u.id, u.depth, u.hops, u.host,
         (SELECT to_json(p) FROM pages p WHERE crawl_id = $1 AND url_id = u.id) AS page,
         $3 AND (SELECT count(*) > 0 FROM frontier WHERE crawl_id = $1 AND url_id = u.id) AS "inFrontier"
  FROM urls u WHERE u.crawl_id = $1 AND u.id = ANY($2::bigint[])`;

/** Turns results, one for each URL, into pages and admits their links. Returns entries for the seen-cache. */
export async function recordPages(
  transaction: CrawlTransaction,
  results: Result[],
  cache: SeenCache,
): Promise<Map<string, Seen>> {
  const { sql, crawl } = transaction;
  const urlIds = results.map(({ outcome }) => outcome.urlId);
  const anyMissing = results.some(({ parsed }) => parsed === 'missing');
  const found = await sql.query<KnownUrl>(FIND_URLS, [crawl.id, urlIds, anyMissing]);
  const known = new Map(found.map((url) => [url.id, url]));
  const steps = results.flatMap((result) => {
    const url = known.get(result.outcome.urlId);
    if (!url) return [];
    return (
      (result.outcome.state === 'reparse' ? reparsed(transaction, url, result) : fetched(transaction, url, result)) ??
      []
    );
  });

  const discoveries = steps.flatMap((step) => [...(step.found ?? []), ...sitemapsBeside(step)]);
  const { idOf, learned } = await admit(transaction, discoveries, cache);
  for (const { url, page, found: links } of steps) {
    if (links) page.links = links.flatMap(({ urls }) => urls.map(idOf));
    countPage(transaction, url.page, -1);
    countPage(transaction, page, 1);
  }
  writePages(transaction, steps);
  await endRedirectLoops(
    transaction,
    steps.filter(({ page }) => page.state === 'redirected').map(({ url }) => url.id),
  );
  return learned;
}

function fetched(
  transaction: CrawlTransaction,
  url: KnownUrl,
  { outcome, segmentId, parsed, problem }: Result,
): Step | null {
  const { crawl } = transaction;
  const before = url.page;
  transaction.count('total', 'pending', -1);
  const correctPages = (isDone: boolean): void => {
    // The fetcher already charged the host's page budget, going by the status alone. Parsing may have decided otherwise.
    const delta = Number(isDone) - Number(before?.state === 'done') - Number(spendsBudget(outcome));
    if (delta !== 0) transaction.queueOf(url.host).pages += delta;
  };
  const keep = (change: Partial<PageRecord>): Step | null => {
    correctPages(before?.state === 'done');
    return before && { url, outcome, page: { ...before, ...change }, found: null };
  };

  if (parsed === 'missing' || (outcome.state === 'unmodified' && !before)) {
    if (!url.inFrontier) transaction.enqueue({ ...outcome, host: url.host, depth: url.depth });
    return keep({});
  }
  transaction.count('total', 'settled', 1);
  if (outcome.state === 'unmodified' || outcome.state === 'reparse') {
    return keep({ change: 'unchanged', fetched_at: outcome.answer?.fetchedAt });
  }

  const page = newPage(crawl.id, segmentId, outcome.state, outcome);
  if (parsed) fillIn(page, parsed);
  const failure = problem ?? (page.state === 'redirected' && redirectProblem(url.hops));
  if (failure) Object.assign(page, { state: 'failed', code: failure.code, sentence: failure.message });
  if (crawl.round > 0) page.change = changeOf(before && versionOf(before), versionOf(page));
  if (page.change === 'unreachable') return keep({ change: 'unreachable' });
  correctPages(page.state === 'done');
  if (parsed && !before) transaction.count('total', 'refusedLinks', parsed.refusedLinks);
  return { url, outcome, page, found: discoveriesOf(url, outcome, page, parsed) };
}

function reparsed(transaction: CrawlTransaction, url: KnownUrl, { outcome, segmentId, parsed }: Result): Step | null {
  // A recrawl may have brought newer bytes in the meantime.
  if (url.page?.segment_id !== segmentId) return null;
  if (parsed === 'missing' || parsed === null) {
    transaction.count('reparse', 'missing', 1);
    return null;
  }
  transaction.count('reparse', 'pages', 1);
  if (parsed.title !== url.page.title) transaction.count('reparse', 'titles', 1);
  const page = fillIn({ ...url.page }, parsed);
  if (toJson(page.data ?? null) !== toJson(url.page.data ?? null)) transaction.count('reparse', 'records', 1);
  return { url, outcome, page, found: discoveriesOf(url, outcome, page, parsed) };
}

function discoveriesOf(url: KnownUrl, outcome: Outcome, page: PageRecord, parsed: ParsedPage | null): Discovery[] {
  const from = (urls: string[], kind: UrlKind, hops: number, cash: number): Discovery => {
    return { urls, kind, hops, cash, depth: url.depth + page.link_step, referrerId: url.id };
  };
  const cash = outcome.cash ?? 0;
  if (page.state === 'redirected' && page.location) return [from([page.location], outcome.kind, url.hops + 1, cash)];
  if (!parsed) return [];
  return [
    from(parsed.links, 'page', 0, cash / Math.max(parsed.links.length, 1)),
    from(parsed.feeds, 'feed', 0, cash),
    from(followsSitemapIndex(url.hops) ? parsed.sitemaps : [], 'sitemap', url.hops + 1, cash),
  ];
}

function sitemapsBeside({ url, outcome: { sitemaps, cash = 0 } }: Step): Discovery[] {
  return sitemaps ? [{ urls: sitemaps, kind: 'sitemap', depth: url.depth, referrerId: url.id, hops: 0, cash }] : [];
}

function writePages(transaction: CrawlTransaction, steps: Step[]): void {
  const { sql, crawl } = transaction;
  if (steps.length === 0) return;
  // A page that is written loses its position, so `export --follow` gives it again. An unchanged one is left alone.
  const changed = steps.filter(({ url, page }) => !url.page || !isSamePage(url.page, page));
  const replaced = changed.filter(({ url }) => url.page).map(({ url }) => url.id);
  if (replaced.length > 0) {
    transaction.write(
      sql.query('DELETE FROM pages WHERE crawl_id = $1 AND url_id = ANY($2::bigint[])', [crawl.id, replaced]),
    );
  }
  if (changed.length > 0) transaction.write(sql.query(INSERT_PAGES, [toJson(changed.map(({ page }) => page))]));

  const isSearchable = ({ page, outcome }: Step): boolean =>
    page.state === 'done' && !page.noindex && outcome.kind === 'page';
  const entries = steps
    .filter((step) => step.found && isSearchable(step))
    .map(({ url, outcome, page }) => {
      return {
        urlId: url.id,
        url: outcome.url,
        host: url.host,
        title: page.title ?? null,
        digest: page.digest ?? null,
      };
    });
  const hidden = steps.filter((step) => step.url.page && !isSearchable(step)).map(({ url }) => url.id);
  transaction.write(indexPages(sql, crawl.id, entries));
  transaction.write(unindexPages(sql, crawl.id, hidden));
}
