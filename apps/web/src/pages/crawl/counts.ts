import type { CrawlStatus, PageFilters } from '@crawlfleet/client';
import { formatCount } from '@crawlfleet/model';
import { html, type Content } from '../html.ts';
import { inState, NOT_QUEUED, pagesLink } from '../pages-view.ts';
import { crawlPath } from '../parts.ts';

type Figure = [label: string, count: number, filters: PageFilters];

/** The counts at the head of a crawl's page. Each opens the list of what it counts. */
export function countFigures(status: CrawlStatus): [string, Content][] {
  const { name, counts, assets, plugin, dataErrors } = status;
  const externals = Object.values(status.externals).reduce((total, count) => total + count);
  const dataFigure: Figure = [plugin ? 'Plug-in errors' : 'Incomplete fields', dataErrors, { only: 'dataError' }];
  const ifAny = (...figures: Figure[]): Figure[] => figures.filter(([, count]) => count > 0);
  const figures: Figure[] = [
    ['Done', counts.done, inState('done')],
    ['Queued', counts.queued, inState('queued')],
    ...ifAny(['To revisit', status.pending - counts.queued, { only: 'revisit' }]),
    ['Failed', counts.failed, inState('failed')],
    ['Blocked', counts.blocked, inState('blocked')],
    ...(plugin ? [dataFigure] : ifAny(dataFigure)),
    ...ifAny(
      ['Unreachable', status.changes.unreachable, { change: 'unreachable' }],
      ['Assets', assets.done, { kind: 'asset', state: 'done' }],
      ['Failed assets', assets.failed, { kind: 'asset', state: 'failed' }],
      ['External links', externals, { kind: 'external', state: NOT_QUEUED }],
      ['Rendered', status.rendered, { only: 'rendered' }],
      ['Rendered in part', status.truncatedRenders, { only: 'truncatedRender' }],
      ['To render', status.awaitingRender, { only: 'awaitingRender' }],
      ['Failed to render', status.renderFailures, { only: 'renderFailure' }],
    ),
  ];
  return [
    ...figures.map(([label, count, filters]): [string, Content] => [
      label,
      pagesLink(name, formatCount(count), filters),
    ]),
    ['Hosts', html`<a href="${crawlPath(name, '/hosts')}">${formatCount(status.hosts)}</a>`],
  ];
}
