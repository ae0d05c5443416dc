import type { Crawl, ReportPage } from '@crawlfleet/client';
import { counted, REPORT_KINDS, REPORTS, type DuplicateReason, type ReportKind } from '@crawlfleet/model';
import { html, type Content, type Html } from './html.ts';
import type { View } from './layout.ts';
import { crawlHeading, downloadLinks } from './list-parts.ts';
import { paged, placeOf } from './paging.ts';
import { card, crawlPath, muted, table, time, whyLink } from './parts.ts';

const TITLES: Record<ReportKind, string> = {
  broken: 'Broken links',
  'not-checked': 'Not checked',
  redirects: 'Redirects',
  duplicates: 'Duplicates',
  'duplicate-titles': 'Duplicate titles',
  orphans: 'Orphans',
  noindex: 'Noindex',
  'left-out': 'Left out',
};

const HEADINGS: Record<string, string> = {
  from: 'Linked from',
  url: 'URL',
  duplicateOf: 'Duplicate of',
  finalStatus: 'Final status',
};
const URL_COLUMNS = ['from', 'url', 'location', 'chain', 'canonical', 'duplicateOf'];
const PROSE_COLUMNS = ['title', 'text', 'reason', 'error'];

const DUPLICATE_REASONS: Record<string, string> = {
  canonical: 'It names the other as canonical',
  same_bytes: 'The same bytes',
  same_content: 'The same title and main content',
  print_version: 'A print or AMP version',
} satisfies Record<DuplicateReason, string>;

function reportLinks(name: string, current?: ReportKind): Html {
  const links = REPORT_KINDS.map(
    (kind) =>
      html`<a
        class="button"
        href="${crawlPath(name, `/reports/${kind}`)}"
        ${kind === current && html`aria-current="page"`}
        >${TITLES[kind]}</a
      >`,
  );
  return html`<nav class="row reports" aria-label="Reports">${links}</nav>`;
}

export function reportsSection(name: string): Html {
  return card('Reports', reportLinks(name));
}

function cell(crawl: string, column: string, value: string | string[] | number | null): Html {
  if (!URL_COLUMNS.includes(column)) {
    const text = column === 'reason' ? DUPLICATE_REASONS[String(value)] : value;
    return html`<td class="${PROSE_COLUMNS.includes(column) && 'wraps'}" dir="auto">${text}</td>`;
  }
  if (value === null) return html`<td>${column === 'from' && 'A seed'}</td>`;
  return html`<td class="wraps">${[value].flat().map((url) => html`<div>${whyLink(crawl, String(url))}</div>`)}</td>`;
}

function reportTable(name: string, kind: ReportKind, rows: object[]): Html {
  const columns: readonly string[] = REPORTS[kind].columns;
  const headings = columns.map((column) => HEADINGS[column] ?? column.charAt(0).toUpperCase() + column.slice(1));
  const lines = (rows as Record<string, string | string[] | number | null>[]).map(
    (row) =>
      html`<tr>
        ${columns.map((column) => cell(name, column, row[column] ?? null))}
      </tr>`,
  );
  return html`<div class="report">${table(TITLES[kind], headings, lines)}</div>`;
}

/** What the report does not cover. */
function notesOn({ name }: Crawl, kind: ReportKind, { gaps, advice, rows, madeAt }: ReportPage): Content[] {
  const listed = (count: number, other: ReportKind, what: string): Content =>
    count > 0 && html`<a href="${crawlPath(name, `/reports/${other}`)}">${counted(count, 'URL')}</a> ${what}.`;
  const onBroken = [
    listed(gaps.notChecked, 'not-checked', 'not checked'),
    listed(gaps.leftOut, 'left-out', 'left out by a rule'),
  ];
  const unique = html`<a href="/api${crawlPath(name, '/export', { unique: 'true' })}"
      >Download the crawl's rows without them</a
    >.`;
  return [
    madeAt !== undefined && html`As of ${time(madeAt.toISOString())}. The first page makes the report anew.`,
    gaps.queued > 0 && `${counted(gaps.queued, 'URL')} still queued, so this may be incomplete.`,
    ...(kind === 'broken' ? onBroken : []),
    kind === 'duplicates' && rows.length > 0 && unique,
    ...advice,
  ].filter((note) => note !== false);
}

export function reportView(crawl: Crawl, kind: ReportKind, query: { after?: string }, page: ReportPage): View {
  const { name } = crawl;
  const { rows, total, isTotalExact } = page;
  const title = TITLES[kind];
  const { about, noun } = REPORTS[kind];
  const seen = placeOf(query).before + rows.length;
  const paging = {
    path: crawlPath(name, `/reports/${kind}`),
    query,
    noun: page.count === undefined ? noun : 'line',
    page: { results: rows, next: total > seen ? seen : null, total, isTotalExact },
    whenEmpty: `${counted(0, noun)}.`,
  };
  const notes = notesOn(crawl, kind, page);
  const body = html`${crawlHeading(name, title, downloadLinks(name, `/report/${kind}`))} ${reportLinks(name, kind)}
    <section class="card">
      <p>${!!page.count && html`<strong>${counted(page.count, noun)}.</strong>`} ${about}</p>
      ${notes.length > 0 && muted(notes.map((note) => [note, ' ']))} ${paged(paging, reportTable(name, kind, rows))}
    </section>`;
  return { title: `${title} of ${name}`, section: '/', body };
}
