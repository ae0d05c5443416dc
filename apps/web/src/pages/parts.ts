import { reasonPhrase, formatCount } from '@crawlfleet/model';
import type { CrawlStatus } from '@crawlfleet/client';
import { readableUrl } from '@crawlfleet/url';
import { html, labelCells, type Content, type Html } from './html.ts';

type Query = Record<string, string | number | undefined>;

/** The path with those of the parameters that are set. */
export function listPath(path: string, query: Query): string {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) if (value) search.set(name, String(value));
  return search.size > 0 ? `${path}?${search.toString()}` : path;
}

export function crawlPath(name: string, rest = '', query: Query = {}): string {
  return listPath(`/crawls/${encodeURIComponent(name)}${rest}`, query);
}

/** `charset` reads escapes that are not UTF-8. */
export function whyLink(crawl: string, url: string, charset?: string | null): Html {
  return html`<a href="${crawlPath(crawl, '/why', { url })}">${readableUrl(url, charset)}</a>`;
}

export function outsideLink(url: string, label: Content): Html {
  return /^https?:\/\//.test(url)
    ? html`<a href="${url}" rel="noreferrer nofollow" dir="auto">${label}</a>`
    : html`${label}`;
}

/** Renders a message's `backticks` as code. */
export function withInlineCode(text: string): Content {
  return text.split('`').map((part, index) => (index % 2 === 1 ? html`<code>${part}</code>` : part));
}

export function card(title: string, ...content: Content[]): Html {
  return html`<section class="card">
    <h2>${title}</h2>
    ${content}
  </section>`;
}

export function muted(text: Content): Html {
  return html`<p class="muted">${text}</p>`;
}

export function stateBadge({ state, reason }: CrawlStatus): Html {
  return html`<span class="badge ${state}">${state}${reason && ` ${reasonPhrase(reason)}`}</span>`;
}

export function progressBar({ counts, pending }: CrawlStatus): Html {
  const total = Object.values(counts).reduce((sum, count) => sum + count);
  return html`<progress aria-label="Progress" max="${total || 1}" value="${total - pending}"></progress>`;
}

export function time(iso: string | null): Content {
  return iso && html`<time datetime="${iso}">${iso.slice(0, 16).replace('T', ' ')} UTC</time>`;
}

/** Each row is a `<tr>`. On a narrow screen its cells are stacked, each under its heading. */
export function table(label: string, headings: Content[], rows: Html[]): Html {
  return html`<div class="scrolls" role="region" aria-label="${label}" tabindex="0">
    <table>
      <thead>
        <tr>
          ${headings.map((heading) => html`<th scope="col">${heading}</th>`)}
        </tr>
      </thead>
      <tbody>
        ${rows.map((row) => labelCells(row, headings))}
      </tbody>
    </table>
  </div>`;
}

export const ACTIONS_HEADING = html`<span class="unseen">Actions</span>`;

export function cells(...contents: Content[]): Content {
  return contents.map((content) => html`<td>${typeof content === 'number' ? formatCount(content) : content}</td>`);
}

export function figures(entries: [string, Content][]): Html {
  const items = entries.map(
    ([label, value]) =>
      html`<div>
        <dt>${label}</dt>
        <dd>${typeof value === 'number' ? formatCount(value) : value}</dd>
      </div>`,
  );
  return html`<dl class="figures">${items}</dl>`;
}

export function facts(entries: [string, Content][]): Html {
  const known = entries.filter(([, value]) => value !== null && value !== false);
  return html`<dl class="facts">
    ${known.map(
      ([label, value]) =>
        html`<dt>${label}</dt>
          <dd>${value}</dd>`,
    )}
  </dl>`;
}

export function bars(entries: [Content, number][], whenEmpty: string): Html {
  const most = Math.max(...entries.map(([, count]) => count), 0);
  if (most === 0) return muted(whenEmpty);
  const rows = entries.map(
    ([label, count]) =>
      html`<span>${label}</span><progress aria-hidden="true" max="${most}" value="${count}"></progress
        ><span>${formatCount(count)}</span>`,
  );
  return html`<div class="bars">${rows}</div>`;
}

/** A value, or a value and its label. */
export type Choice = string | [value: string, label: string];

export function options(choices: readonly Choice[], chosen?: string): Content {
  return choices.map((choice) => {
    const [value, label] = typeof choice === 'string' ? [choice, choice] : choice;
    return html`<option value="${value}" ${value === chosen && html`selected`}>${label}</option>`;
  });
}

export function select(
  label: string,
  name: string,
  choices: readonly Choice[],
  chosen?: string,
  attributes?: Content,
): Html {
  return html`<label
    >${label}
    <select name="${name}" ${attributes}>
      ${options(choices, chosen)}
    </select></label
  >`;
}

/** A button that posts these fields, after the question if there is one. */
export function postButton(path: string, label: string, fields: Record<string, string> = {}, question?: string): Html {
  const hidden = Object.entries(fields).map(
    ([name, value]) => html`<input type="hidden" name="${name}" value="${value}" />`,
  );
  return html`<form method="post" action="${path}">
    ${hidden}<button ${question && html`class="danger" data-confirm="${question}"`}>${label}</button>
  </form>`;
}

/** A button for one of a crawl's actions. */
export function action(crawl: string, verb: string, label: string, fields = {}, question?: string): Html {
  return postButton(crawlPath(crawl, `/${verb}`), label, fields, question);
}
