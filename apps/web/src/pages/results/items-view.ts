import type { Crawl, CrawlStatus, Item, ListPage } from '@crawlfleet/client';
import { counted } from '@crawlfleet/model';
import { html, type Html } from '../html.ts';
import type { View } from '../layout.ts';
import { crawlHeading, downloadLinks } from '../list-parts.ts';
import { paged } from '../paging.ts';
import { crawlPath, muted, table, whyLink } from '../parts.ts';
import { valueView } from '../result-parts.ts';

const MAX_COLUMNS = 30;
const MAX_IN_CELL = { values: 10, characters: 300 };
/** Shorter values, such as a price or a code, stay on one line. */
const WRAP_LENGTH = 30;

function itemsTable(crawl: string, items: Item[]): Html {
  const all = [...new Set(items.flatMap((item) => Object.keys(item)))].filter((key) => key !== 'url');
  const keys = all.slice(0, MAX_COLUMNS);
  const rows = items.map((item) => {
    const values = keys.map((key) => (Object.hasOwn(item, key) ? item[key] : null));
    return html`<tr>
      <td class="wraps">${whyLink(crawl, item.url)}</td>
      ${values.map((value) => html`<td class="${JSON.stringify(value).length > WRAP_LENGTH && 'wraps'}">${valueView(value, MAX_IN_CELL)}</td>`)}
    </tr>`;
  });
  const rest = all.length - keys.length;
  return html`${rest > 0 && muted(`The downloads have ${counted(rest, 'more column')}.`)}
  ${table('Items', ['Page', ...keys], rows)}`;
}

export function itemsView(
  { name, settings }: Crawl,
  { dataErrors }: CrawlStatus,
  query: { after?: string },
  page: ListPage<Item, string>,
): View {
  const whenEmpty =
    settings.plugin === null && settings.extract.length === 0
      ? 'Items come from a plug-in or from --extract, and this crawl has neither.'
      : 'No page has given an item.';
  const downloads = downloadLinks(name, '/export', { items: 'true' });
  const paging = { path: crawlPath(name, '/items'), query, noun: 'item', page, whenEmpty };
  const errors = html`<p class="notice">
    ${counted(dataErrors, 'page')} could not be read whole, so items may be missing. The
    <a href="/api${crawlPath(name, '/export', { format: 'csv', columns: 'url,dataError' })}">rows' dataError</a> says
    which, and why.
  </p>`;
  const body = html`${crawlHeading(name, 'Items', downloads)} ${dataErrors > 0 && errors}
    <section class="card items">${paged(paging, itemsTable(name, page.results))}</section>`;
  return { title: `Items of ${name}`, section: '/', body };
}
