import type { FirecrawlDocument } from '@crawlfleet/export';
import { formatCount, type Row } from '@crawlfleet/model';
import { readableUrl } from '@crawlfleet/url';
import { html, type Content, type Html } from './html.ts';
import type { View } from './layout.ts';
import { refusalNotice } from './notices.ts';
import { card, facts, muted, outsideLink, withInlineCode } from './parts.ts';
import { sourceText } from './result-parts.ts';

export interface ScrapeForm {
  url: string;
  isWhole: boolean;
}

export type ScrapeAnswer = { problem: { message: string } } | { row: Row; document: FirecrawlDocument };

function scrapeForm({ url, isWhole }: ScrapeForm): Html {
  return html`<form class="card" method="post" action="/scrape">
    <div class="row">
      <label class="grows">URL <input name="url" value="${url}" placeholder="https://example.org" required /></label>
      <button class="primary">Scrape</button>
    </div>
    <label class="switch"
      ><input type="checkbox" name="whole" value="true" ${isWhole && html`checked`} />The whole page, and not only its
      main content</label
    >
    ${muted("The page is fetched now, within robots.txt and its host's delay. Nothing of it is stored.")}
  </form>`;
}

function answerCards(answer: ScrapeAnswer): Content {
  if ('problem' in answer) return refusalNotice(answer.problem.message, '/scrape');
  const { row, document } = answer;
  const { markdown, links = [], metadata, warning } = document;
  const about = facts([
    ['URL', outsideLink(row.url, readableUrl(row.url))],
    ['Status', row.status],
    ['Title', row.title],
    ['Description', row.description],
    ['Author', metadata['author'] ?? null],
    ['Published', metadata['publishedTime'] ?? null],
    ['Type', row.contentType],
    ['Read', row.rendered && 'In a browser'],
    ['Links', formatCount(links.length)],
  ]);
  return html`${row.error && html`<p class="notice bad" role="alert">${withInlineCode(row.error)}</p>`}
  ${warning && html`<p class="notice">${withInlineCode(warning)}</p>`} ${card('Page', about)}
  ${markdown && card('Markdown', sourceText(markdown, html`<code>crawlfleet scrape</code>`))}`;
}

export function scrapeView(form: ScrapeForm = { url: '', isWhole: false }, answer?: ScrapeAnswer): View {
  const body = html`<h1>Scrape one URL</h1>
    ${scrapeForm(form)} ${answer && answerCards(answer)}`;
  return { title: 'Scrape', section: '/scrape', body };
}
