import type { CrawlStatus, PageFilters, PageList, PageTrait } from '@crawlfleet/client';
import { CHANGES, KINDS, URL_KINDS, URL_STATES } from '@crawlfleet/model';
import { html, type Content, type Html } from './html.ts';
import type { View } from './layout.ts';
import { choice, crawlHeading, filtered, pagesTable, textFilter } from './list-parts.ts';
import { paged } from './paging.ts';
import { action, crawlPath, stateBadge, type Choice } from './parts.ts';

/** The kinds that a crawl's counts by state are of. */
const FOLLOWED = URL_KINDS.filter((kind) => KINDS[kind].isFollowed).join();
export const NOT_QUEUED = URL_STATES.filter((state) => state !== 'queued').join();

/** The filter that lists what `counts` has for a state. */
export const inState = (state: string): PageFilters => (state === 'queued' ? { state } : { state, kind: FOLLOWED });

export function pagesLink(crawl: string, label: Content, filters: PageFilters): Html {
  return html`<a href="${crawlPath(crawl, '/pages', filters)}">${label}</a>`;
}

const TRAITS: Record<PageTrait, string> = {
  error: 'last visit went wrong',
  pending: 'queued or to revisit',
  revisit: 'to revisit',
  dataError: 'field or plug-in error',
  rendered: 'rendered',
  truncatedRender: 'rendered in part',
  awaitingRender: 'to render',
  renderFailure: 'failed to render',
};

function fields({ errors }: CrawlStatus, query: PageFilters): Content[] {
  const anyOf = (label: string, name: keyof PageFilters, ...choices: Choice[]): Html =>
    choice(label, name, [['', 'Any'], ...choices], query[name]);
  // These come from links on other pages.
  const ifGiven = (label: string, name: keyof PageFilters): Content =>
    !!query[name] && textFilter(label, name, query[name]);
  return [
    textFilter('URL contains', 'contains', query.contains),
    textFilter('Host contains', 'hostContains', query.hostContains),
    ifGiven('Host is', 'host'),
    anyOf('State', 'state', ...URL_STATES, ['failed,blocked', 'failed or blocked'], [NOT_QUEUED, 'not queued']),
    anyOf('Kind', 'kind', ...URL_KINDS, [FOLLOWED, 'page, sitemap or feed']),
    anyOf('Change', 'change', ...CHANGES),
    anyOf('Error', 'code', ...Object.keys(errors).sort()),
    anyOf('Only', 'only', ...Object.entries(TRAITS)),
    ifGiven('Depth', 'depth'),
    ifGiven('Charset', 'charset'),
  ];
}

export function pagesView(status: CrawlStatus, query: PageFilters & { after?: string }, page: PageList | string): View {
  const { name, errors, state } = status;
  const { code, after: _, ...others } = query;
  const path = crawlPath(name, '/pages');
  // A retry takes only a code, so with other filters it would queue more than is listed.
  const retry =
    !!code &&
    Object.hasOwn(errors, code) &&
    !Object.values(others).some(Boolean) &&
    state !== 'cancelled' &&
    action(name, 'retry', 'Retry all of these', { code });
  const list =
    typeof page === 'string'
      ? page
      : paged({ path, query, page, noun: 'URL', whenEmpty: 'No URL matches.' }, pagesTable(name, page.results));
  const body = html`${crawlHeading(name, 'Pages', stateBadge(status), html`<div>${retry}</div>`)}
  ${filtered(path, fields(status, query), list)}`;
  return { title: `Pages of ${name}`, section: '/', body };
}
