import type { Row } from '@crawlfleet/model';
import { html } from './html.ts';
import type { View } from './layout.ts';
import { action, cells, crawlPath, muted, table, whyLink } from './parts.ts';

export function failuresView(
  crawl: string,
  code: string,
  { results, next }: { results: Row[]; next: number | null },
): View {
  const rows = results.map(
    ({ url, attempts, error }) =>
      html`<tr>
        <td class="wraps">${whyLink(crawl, url)}</td>
        ${cells(attempts)}
        <td class="wraps">${error?.slice(code.length + 2)}</td>
      </tr>`,
  );
  const more =
    next !== null &&
    html`<a class="button" href="${crawlPath(crawl, '/failures', { code, after: String(next) })}">Next</a>`;
  const list = html`${table('URLs', ['URL', 'Attempts', 'Cause'], rows)}
    <div class="row">${action(crawl, 'retry', 'Retry all of these', { code })}${more}</div>`;
  const body = html`<p><a href="${crawlPath(crawl)}">← ${crawl}</a></p>
    <h1 dir="auto">${code}</h1>
    <section class="card">${rows.length > 0 ? list : muted('No URL has this error now.')}</section>`;
  return { title: code, body };
}
