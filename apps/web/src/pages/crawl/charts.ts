import type { CrawlReport } from '@crawlfleet/client';
import { html, type Html } from '../html.ts';
import { card, crawlPath } from '../parts.ts';

export function charts({ name }: CrawlReport): Html {
  const chart = (title: string, series: Record<string, string>): Html =>
    card(
      title,
      html`<div class="chart" role="img" aria-label="${title} over time" data-series="${JSON.stringify(series)}">
        The chart appears once the crawl has run for a few seconds. It needs JavaScript.
      </div>`,
    );
  return html`<div class="columns charts" data-history="/api${crawlPath(name, '/history')}">
    ${chart('Pages a second', { rate: 'Pages/s' })} ${chart('Backlog', { pending: 'Queued', backlog: 'To parse' })}
    ${chart('Errors a second', { http4xx: '4xx', http5xx: '5xx', unanswered: 'No answer' })}
    ${chart('Response time', { responseMs: 'Mean, in ms' })}
  </div>`;
}
