// What a crawl holds of one page.
import { shownHeaders, type SomeLinks, type Why } from '@crawlfleet/client';
import { screenshotOf } from '@crawlfleet/export';
import { formatCount, formatSize, type Capture, type CharsetSource, type Row } from '@crawlfleet/model';
import { legacyCharsetOf } from '@crawlfleet/url';
import { html, type Content, type Html } from './html.ts';
import type { View } from './layout.ts';
import { card, crawlPath, facts, muted, time, whyLink } from './parts.ts';
import { screenshotLink, sourceText, valueView } from './result-parts.ts';

const DECIDED_BY: Record<CharsetSource, string> = {
  override: 'as --encoding says',
  bom: 'by its byte order mark',
  header: 'by its Content-Type header',
  meta: 'by its meta tag',
  xml: 'by its XML declaration',
  detected: 'detected from its bytes, as no label fitted them',
  default: 'the default, as nothing said otherwise',
};

export interface PageContents {
  /** Its response, or why there is none. Null without a row. */
  capture: Capture | string | null;
  /** Null if they need the crawl's index, which is not built. */
  linksTo: SomeLinks | null;
  linksFrom: SomeLinks | null;
}

function rowFacts(crawl: string, row: Row): Html {
  const fields = Object.entries(row.fields ?? {}).map(([name, values]): [string, Content] => [
    `fields.${name}`,
    values.length > 0 ? valueView(values) : html`<span class="muted">No match</span>`,
  ]);
  return facts([
    ['State', row.state],
    ['Kind', row.kind !== 'page' && row.kind],
    ['Status', row.status],
    ['Title', row.title],
    ['Description', row.description],
    ['Depth', row.depth],
    ['Fetched', time(row.fetchedAt)],
    ['Attempts', row.attempts],
    ['Type', row.contentType],
    ['Charset', row.charsetSource && `${row.charset}, ${DECIDED_BY[row.charsetSource]}`],
    [
      'Size as sent',
      row.bytes !== null &&
        `${formatSize(row.bytes)}${row.truncated ? `, ${row.rendered ? 'read only in part' : 'cut short'}` : ''}`,
    ],
    ['Redirects to', row.location && whyLink(crawl, row.location, legacyCharsetOf(row))],
    ['Canonical', row.canonical && whyLink(crawl, row.canonical, legacyCharsetOf(row))],
    ['Language', row.lang],
    ['Last recrawl', row.change],
    ['Digest', row.digest],
    ['Error', row.error],
    ...fields,
  ]);
}

const source = (text: string, whole: string): Html => sourceText(text, html`<a href="${whole}">The API</a>`);

function responseCard(crawl: string, { url, state }: Row, capture: Capture | string): Html {
  if (typeof capture === 'string') return card('Response', muted(capture));
  const links = html`<div class="row">
    <a class="button" href="/api${crawlPath(crawl, '/bytes', { url })}">Download the stored bytes</a>
    ${state === 'done' && html`<a class="button" href="${crawlPath(crawl, '/markdown', { url })}">Read as Markdown</a>`}
  </div>`;
  return card('Response', screenshotOf(capture) && screenshotLink(crawl, url), links, facts(shownHeaders(capture)));
}

function recordCard(crawl: string, { url, data, dataError }: Row): Content {
  if (data === null && dataError === null) return null;
  return card(
    data === null ? 'Record' : 'Plug-in record',
    dataError !== null && html`<p class="notice bad">${dataError}</p>`,
    data !== null && source(JSON.stringify(data, null, 2), `/api${crawlPath(crawl, '/page', { url })}`),
  );
}

function linksCard(
  crawl: string,
  url: string,
  side: 'to' | 'from',
  found: SomeLinks | null,
  charset: string | null,
): Content {
  if (found?.links.length === 0) return null;
  const title = side === 'to' ? 'Links to it' : 'Its links';
  const path = crawlPath(crawl, '/links', { [side]: url, format: 'csv' });
  const all = html`<a href="/api${path}">Download all as CSV</a>`;
  if (!found) return card(title, muted(html`The crawl's links have to be indexed first. ${all}, which does that.`));
  const items = found.links.map(({ from, url: target, kind, rel, text }) => {
    const about = [text && `“${text}”`, kind !== 'page' && kind, rel && `rel=${rel}`].filter(Boolean).join(' · ');
    return html`<li>${whyLink(crawl, side === 'to' ? from : target, charset)} <bdi class="muted">${about}</bdi></li>`;
  });
  return card(
    `${title} (${found.hasMore ? 'the first ' : ''}${formatCount(items.length)})`,
    html`<ol class="list">
      ${items}
    </ol>`,
    found.hasMore && muted(all),
  );
}

export function pageCards(crawl: string, { url, urlCharset, row }: Why, contents: PageContents): Html {
  const { capture, linksTo, linksFrom } = contents;
  const links = [
    linksCard(crawl, url, 'to', linksTo, urlCharset),
    linksCard(crawl, url, 'from', linksFrom, urlCharset),
  ];
  return html`${
    row &&
    html`<div class="columns">${card('Row', rowFacts(crawl, row))} ${capture && responseCard(crawl, row, capture)}</div>
      ${recordCard(crawl, row)}`
  }
  ${links.some(Boolean) && html`<div class="columns">${links}</div>`}`;
}

export function markdownView(
  crawl: string,
  {
    url,
    readableUrl,
    markdown,
    contentNote,
  }: { url: string; readableUrl: string; markdown: string | null; contentNote: string | null },
): View {
  const body = html`<p><a href="${crawlPath(crawl, '/why', { url })}">← ${readableUrl}</a></p>
    <h1>Markdown</h1>
    ${contentNote !== null && html`<p class="notice">${contentNote.replace(/^\w+: /, '')}</p>`}
    ${markdown && source(markdown, `/api${crawlPath(crawl, '/markdown', { url })}`)}`;
  return { title: `Markdown of ${readableUrl}`, body };
}
