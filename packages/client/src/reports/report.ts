import { crawlById, deletedError } from '@crawlfleet/database';
import type { Source } from '@crawlfleet/export';
import { REPORT_KINDS, UsageError, type ReportGaps, type ReportKind, type ReportRows } from '@crawlfleet/model';
import { adviceOn } from './advice.ts';
import { chainsOf, type Chain } from './chains.ts';
import { duplicateTitles } from './duplicate-titles.ts';
import { duplicatePages } from './duplicates.ts';
import { linkProblems } from './link-problems.ts';
import { findOrphans } from './orphans.ts';
import { factsOf, select } from './select.ts';
import { walkSite, type Site } from './site.ts';
import { verdictOn } from './verdict.ts';

type Maker<Row> = (
  source: Source,
) => Promise<{ site: Site; rows: AsyncIterable<Row[]>; count?: number; notes?: string[] }>;

export interface Report<Row> {
  gaps: ReportGaps;
  /** Sentences on what else it does not cover, and how to cover that. */
  advice: string[];
  /** Of what the report's noun names, if that is not its lines. */
  count?: number;
  /** In batches that are never empty. They are read as they are asked for. */
  rows: AsyncIterable<Row[]>;
}

async function* mapped<Item, Row>(batches: AsyncIterable<Item[]>, rowOf: (item: Item) => Row): AsyncIterable<Row[]> {
  for await (const items of batches) yield items.map(rowOf);
}

function redirectRow(chain: Chain): ReportRows['redirects'] {
  const { start, after, end } = chain;
  const verdict = verdictOn(chain);
  // The crawl may never have seen where a page refreshes to, if it says nofollow.
  const lastStatus = end.refresh === null || chain.problem ? end.status : null;
  const finalStatus = verdict && !chain.problem ? verdict.status : lastStatus;
  return { url: start.url, status: start.status, chain: after, finalStatus, error: verdict?.error ?? null };
}

const MAKERS: { [Kind in ReportKind]: Maker<ReportRows[Kind]> } = {
  broken: (source) => linkProblems(source, 'broken'),
  'not-checked': (source) => linkProblems(source, 'not-checked'),
  async redirects(source) {
    const site = await walkSite(source);
    const ids = await select(source, 'redirectsAndRefreshes', site.urls);
    return { site, rows: mapped(chainsOf(source, ids, { refreshes: true }), redirectRow) };
  },
  async duplicates(source) {
    const site = await walkSite(source);
    return { site, ...(await duplicatePages(source, site)) };
  },
  async 'duplicate-titles'(source) {
    const site = await walkSite(source);
    return { site, ...(await duplicateTitles(source, site)) };
  },
  async orphans(source) {
    const { site, orphans } = await findOrphans(source);
    return { site, rows: mapped(factsOf(source, orphans), ({ url, title }) => ({ url, title })) };
  },
  async noindex(source) {
    const site = await walkSite(source);
    const pages = factsOf(source, await select(source, 'noindex', site.urls));
    return { site, rows: mapped(pages, ({ url, title }) => ({ url, title })) };
  },
  async 'left-out'(source) {
    const site = await walkSite(source);
    async function* rows(): AsyncIterable<ReportRows['left-out'][]> {
      for await (const urls of factsOf(source, await select(source, 'leftOut', site.urls))) {
        yield urls.flatMap(({ url, leftOut: rule, kind }) => (rule === null ? [] : { url, rule, kind }));
      }
    }
    return { site, rows: rows() };
  },
};

export function parseReportKind(word: unknown): ReportKind {
  const kind = REPORT_KINDS.find((each) => each === word);
  if (kind) return kind;
  const message = `There is no report ${JSON.stringify(word)}. Choose one of ${REPORT_KINDS.join(', ')}.`;
  throw new UsageError('bad_report', message);
}

async function gapsOf(source: Source, { urls }: Site): Promise<ReportGaps> {
  let notChecked = 0;
  for await (const troubled of factsOf(source, await select(source, 'troubled', urls))) {
    notChecked += troubled.filter(
      (url) => verdictOn({ start: url, after: [], end: url })?.kind === 'not-checked',
    ).length;
  }
  const [queued, leftOut] = [await select(source, 'queued', urls), await select(source, 'leftOut', urls)];
  return { queued: queued.size, notChecked, leftOut: leftOut.size };
}

/** Reports on the site as it was last read. This takes one pass over its links, and a few bits for each URL. */
export async function openReport<Kind extends ReportKind>(
  source: Source,
  kind: Kind,
): Promise<Report<ReportRows[Kind]>> {
  const { site, rows, count, notes = [] } = await MAKERS[kind](source);
  async function* allRows(): AsyncIterable<ReportRows[Kind][]> {
    for await (const batch of rows) if (batch.length > 0) yield batch;
    // A delete hides the crawl before it removes anything, so one that is still there was read whole.
    if (!(await crawlById(source.database, source.crawl.id))) throw deletedError(source.crawl);
  }
  return {
    gaps: await gapsOf(source, site),
    advice: [...notes, ...(await adviceOn(source, site, kind))],
    count,
    rows: allRows(),
  };
}
