import type { UrlKind } from './kinds.ts';
import type { LinkKind } from './link.ts';

/** A link, and the problem with the URL at which it ends. */
export interface LinkProblem {
  /** What holds the link. Null for a seed. */
  from: string | null;
  url: string;
  /** Null for a seed, or if the bytes of `from` are no longer stored. */
  text: string | null;
  kind: Exclude<LinkKind, 'redirect'>;
  status: number | null;
  /** Where its redirects end, if it has any. */
  location: string | null;
  error: string;
}

export type DuplicateReason = 'canonical' | 'same_bytes' | 'same_content' | 'print_version';

/** A line of each report. */
export interface ReportRows {
  broken: LinkProblem;
  'not-checked': LinkProblem;
  redirects: {
    url: string;
    status: number | null;
    /** The URLs after it, in order. That of a loop ends with the first one that comes again. */
    chain: string[];
    finalStatus: number | null;
    error: string | null;
  };
  duplicates: {
    url: string;
    /** The page that is kept. */
    duplicateOf: string;
    reason: DuplicateReason;
  };
  'duplicate-titles': {
    url: string;
    title: string;
    /** How many pages have this title. */
    pages: number;
    canonical: string | null;
  };
  orphans: { url: string; title: string | null };
  noindex: { url: string; title: string | null };
  'left-out': { url: string; rule: string; kind: UrlKind };
}

export type ReportKind = keyof ReportRows;

const LINK_PROBLEM_COLUMNS = ['from', 'url', 'text', 'kind', 'status', 'location', 'error'] as const;

export const REPORTS: {
  [Kind in ReportKind]: { about: string; noun: string; columns: readonly (keyof ReportRows[Kind] & string)[] };
} = {
  broken: {
    about: 'Each link whose target failed or lacks its #fragment, with the page that holds it.',
    noun: 'broken link',
    columns: LINK_PROBLEM_COLUMNS,
  },
  'not-checked': {
    about:
      'Links whose target refused the crawler, or whose #fragment could not be checked. They may work for a visitor.',
    noun: 'unchecked link',
    columns: LINK_PROBLEM_COLUMNS,
  },
  redirects: {
    about: 'Each URL that redirects, and where it ends.',
    noun: 'redirect',
    columns: ['url', 'status', 'chain', 'finalStatus', 'error'],
  },
  duplicates: {
    about: 'Each page that repeats another, and why.',
    noun: 'duplicate',
    columns: ['url', 'duplicateOf', 'reason'],
  },
  'duplicate-titles': {
    about: 'Different pages that share their title.',
    noun: 'duplicate title',
    columns: ['url', 'title', 'pages', 'canonical'],
  },
  orphans: { about: 'Pages that only a sitemap or a feed names.', noun: 'orphan', columns: ['url', 'title'] },
  noindex: { about: 'Pages that ask not to be indexed.', noun: 'noindex page', columns: ['url', 'title'] },
  'left-out': {
    about: 'URLs that a rule kept from being fetched.',
    noun: 'left-out URL',
    columns: ['url', 'rule', 'kind'],
  },
};

export const REPORT_KINDS = Object.keys(REPORTS) as ReportKind[];

/** How many of the site's URLs a report cannot speak for. */
export interface ReportGaps {
  /** They are yet to be fetched, or to be fetched again in this recrawl. */
  queued: number;
  /** They were refused in a way that does not show whether they work. */
  notChecked: number;
  /** A rule kept them from being fetched. */
  leftOut: number;
}
