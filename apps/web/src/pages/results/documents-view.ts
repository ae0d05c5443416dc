import type { Crawl, ListPage } from '@crawlfleet/client';
import { formatSize, type Row } from '@crawlfleet/model';
import { html, type Html } from '../html.ts';
import type { View } from '../layout.ts';
import { crawlHeading } from '../list-parts.ts';
import { paged } from '../paging.ts';
import { cells, crawlPath, muted, table, whyLink, withInlineCode } from '../parts.ts';

/** Each document that was read has a title, if only its file's name. */
function outcomeBadge({ state, title, dataError }: Row): Html {
  if (state === 'skipped') return html`<span class="badge skipped">skipped</span>`;
  if (dataError !== null) return html`<span class="badge held">incomplete</span>`;
  return title === null ? html`<span class="badge">not read</span>` : html`<span class="badge done">read</span>`;
}

function documentRow(crawl: string, row: Row): Html {
  const { url, state, title, bytes, dataError } = row;
  const links = html`<a href="${crawlPath(crawl, '/markdown', { url })}">Markdown</a> ·
    <a href="/api${crawlPath(crawl, '/bytes', { url })}">File</a>`;
  return html`<tr>
    <td class="wraps">${whyLink(crawl, url)}</td>
    <td class="wraps" dir="auto">${title}${dataError && muted(withInlineCode(dataError))}</td>
    ${cells(outcomeBadge(row), state === 'done' && formatSize(bytes ?? 0), state === 'done' && links)}
  </tr>`;
}

export function documentsView({ name, settings }: Crawl, query: { after?: string }, page: ListPage<Row, string>): View {
  const whenEmpty = 'No PDF, Office file or other document has been found.';
  const paging = { path: crawlPath(name, '/documents'), query, noun: 'document', page, whenEmpty };
  const rows = page.results.map((row) => documentRow(name, row));
  const advice = html`<p class="notice">
    This crawl does not read documents. To fetch and read them, turn on Documents in
    <a href="${crawlPath(name, '/settings')}">its settings</a>.
  </p>`;
  const body = html`${crawlHeading(name, 'Documents')} ${!settings.documents && rows.length > 0 && advice}
    <section class="card">
      ${paged(paging, table('Documents', ['URL', 'Title', 'Outcome', 'Size', 'Open'], rows))}
    </section>`;
  return { title: `Documents of ${name}`, section: '/', body };
}
