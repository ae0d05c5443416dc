import { counted, formatSize, type CharsetSource, type Row } from '@crawlfleet/model';
import type { Why } from '@crawlfleet/client';
import { readableUrl } from '@crawlfleet/url';
import { shownHeaders, type PageDetail } from '@crawlfleet/client';
import { html, type Content, type Html } from './html.ts';
import type { View } from './layout.ts';
import {
  action,
  card,
  cells,
  crawlPath,
  facts,
  muted,
  outsideLink,
  withInlineCode,
  table,
  time,
  whyLink,
} from './parts.ts';

const MAX_LINKS_SHOWN = 500;

const DECIDED_BY: Record<CharsetSource, string> = {
  override: 'as --encoding says',
  bom: 'by its byte order mark',
  header: 'by its Content-Type header',
  meta: 'by its meta tag',
  xml: 'by its XML declaration',
  detected: 'detected from its bytes, as no label fitted them',
  default: 'the default, as nothing said otherwise',
};

export function whyForm(crawl: string, url = ''): Html {
  return html`<form class="row" action="${crawlPath(crawl, '/why')}">
    <label class="grows">URL <input name="url" value="${url}" required /></label><button>Ask why</button>
  </form>`;
}

function heading(crawl: string, title: Content): Html {
  return html`<p><a href="${crawlPath(crawl)}">← ${crawl}</a></p>
    <h1 dir="auto">${title}</h1>`;
}

function rowFacts(crawl: string, row: Row): Html {
  const fields = Object.entries(row.fields ?? {}).map(([name, values]): [string, Content] => [
    `fields.${name}`,
    values.join(' | '),
  ]);
  return facts([
    ['State', row.state],
    ['Status', row.status],
    ['Title', row.title],
    ['Depth', row.depth],
    ['Fetched', time(row.fetchedAt)],
    ['Attempts', row.attempts],
    ['Type', row.contentType],
    ['Charset', row.charsetSource && `${row.charset}, ${DECIDED_BY[row.charsetSource]}`],
    ['Size as sent', row.bytes !== null && `${formatSize(row.bytes)}${row.truncated ? ', cut short' : ''}`],
    ['Redirects to', row.location && whyLink(crawl, row.location)],
    ['Canonical', row.canonical && whyLink(crawl, row.canonical)],
    ['Language', row.lang],
    ['Last recrawl', row.change],
    ['Digest', row.digest],
    ['Error', row.error],
    ...fields,
  ]);
}

function details(crawl: string, { row, links, capture }: PageDetail): Html {
  const download =
    capture && html`<p><a href="/api${crawlPath(crawl, '/bytes', { url: row.url })}">Download the stored bytes</a></p>`;
  const items = links.slice(0, MAX_LINKS_SHOWN).map((link) => html`<li>${whyLink(crawl, link)}</li>`);
  return html`<div class="columns">
      ${card('Row', rowFacts(crawl, row), download)}
      ${capture && card('Response headers', facts(shownHeaders(capture)))}
    </div>
    ${
      links.length > 0 &&
      card(
        counted(links.length, 'link'),
        html`<ol class="list">
          ${items}
        </ol>`,
        links.length > MAX_LINKS_SHOWN && muted(withInlineCode('`export --with links` gives them all.')),
      )
    }`;
}

export function whyView(crawl: string, why: Why, detail: PageDetail | null): View {
  const { url, verdict, chain } = why;
  const title = why.row?.title || readableUrl(url);
  const path = html`<ol class="list">
    ${chain.map((each) => html`<li>${whyLink(crawl, each)}</li>`)}
  </ol>`;
  const body = html`${heading(crawl, title)}
    <section class="card">
      <p><span class="badge ${verdict}">${verdict.replace('_', ' ')}</span> ${outsideLink(url, readableUrl(url))}</p>
      <p>${withInlineCode(why.sentence)}</p>
      ${
        chain.length > 1 &&
        html`<h2>Path from a seed</h2>
          ${path}`
      }
      ${chain.length === 1 && muted('It is a seed.')}
    </section>
    ${detail && details(crawl, detail)} ${card('Look up another URL', whyForm(crawl))}`;
  return { title, body };
}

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
  const body = html`${heading(crawl, code)}
    <section class="card">${rows.length > 0 ? list : muted('No URL has this error now.')}</section>`;
  return { title: code, body };
}
