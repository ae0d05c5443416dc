import type { CrawlStatus, ListPage, RenderedPage } from '@crawlfleet/client';
import { counted } from '@crawlfleet/model';
import { html, type Html } from '../html.ts';
import type { View } from '../layout.ts';
import { crawlHeading } from '../list-parts.ts';
import { paged } from '../paging.ts';
import { crawlPath, muted, whyLink } from '../parts.ts';
import { screenshotLink } from '../result-parts.ts';

function entry(crawl: string, { url, title, hasScreenshot, notes, clicks }: RenderedPage): Html {
  return html`<li class="stack">
    ${hasScreenshot ? screenshotLink(crawl, url) : html`<div class="screenshot muted">No screenshot</div>`}
    <div>
      ${title && html`<h2 dir="auto">${title}</h2>`} ${whyLink(crawl, url)}
      ${clicks.map((each) => muted(html`<code>${each.selector}</code>: ${counted(each.clicks, 'click')}`))}
      ${notes.map(muted)}
    </div>
  </li>`;
}

export function screenshotsView(
  { name, rendered }: CrawlStatus,
  query: { after?: string },
  page: ListPage<RenderedPage, string>,
): View {
  const paging = {
    path: crawlPath(name, '/screenshots'),
    query,
    noun: 'rendered page',
    page: { ...page, total: rendered },
    whenEmpty: 'No page has been rendered. A crawl or a recrawl with --screenshots takes a picture of each.',
  };
  const gallery = html`<ul class="gallery">
    ${page.results.map((each) => entry(name, each))}
  </ul>`;
  const download = `/api${crawlPath(name, '/export', { format: 'screenshots' })}`;
  const body = html`${crawlHeading(name, 'Screenshots', html`<a class="button" href="${download}">Download all</a>`)}
    <section class="card">${paged(paging, gallery)}</section>`;
  return { title: `Screenshots of ${name}`, section: '/', body };
}
