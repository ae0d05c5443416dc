import { matchRanges, type Range } from '@crawlfleet/search';
import type { SearchResults } from '@crawlfleet/client';
import { html, type Content, type Html } from './html.ts';
import type { View } from './layout.ts';
import { crawlPath, muted, options, outsideLink, time } from './parts.ts';

export const PAGE_SIZES = ['10', '20', '50'] as const;

export interface SearchQuery {
  q: string;
  crawl: string;
  host: string;
  limit: (typeof PAGE_SIZES)[number];
  /** The cursors of the pages so far, joined by dots, so that there is a way back too. */
  after: string;
}

function marked(text: string, ranges: Range[]): Content {
  let end = 0;
  const parts = ranges.map(([from, to]) => [text.slice(end, from), html`<mark>${text.slice(from, (end = to))}</mark>`]);
  return [parts, text.slice(end)];
}

function result(
  { url, readableUrl, title, lang, crawl, fetchedAt, snippet, snippetMatches }: SearchResults['results'][number],
  query: string,
): Html {
  return html`<li>
    <h3>${outsideLink(url, title ? marked(title, matchRanges(title, query, lang)) : '(no title)')}</h3>
    <p>${marked(readableUrl, matchRanges(readableUrl, query, lang))}</p>
    ${snippet !== null && html`<p>${marked(snippet, snippetMatches)}</p>`}
    <p class="muted">${crawl} · ${time(fetchedAt)} · <a href="${crawlPath(crawl, '/why', { url })}">Details</a></p>
  </li>`;
}

function paging(query: SearchQuery, next: string | null): Content {
  const trail = query.after ? query.after.split('.') : [];
  const link = (label: string, cursors: string[]): Html => {
    const given = Object.entries({ ...query, after: cursors.join('.') }).filter(([, value]) => value !== '');
    return html`<a class="button" href="/search?${new URLSearchParams(given).toString()}">${label}</a>`;
  };
  if (trail.length === 0 && next === null) return null;
  return html`<nav class="heading" aria-label="Pages">
    ${trail.length > 0 && link('Previous', trail.slice(0, -1))} <span class="muted">Page ${trail.length + 1}</span>
    ${next === null ? html`<span></span>` : link('Next', [...trail, next])}
  </nav>`;
}

function answer(query: SearchQuery, crawls: string[], { results, next }: SearchResults): Content {
  if (crawls.length === 0) return muted(html`Nothing has been crawled yet. <a href="/">Start a crawl</a>.`);
  if (query.q.trim() === '')
    return muted('Type words in any language. Titles and URLs are searched, and the text of crawls with --full-text.');
  if (results.length === 0)
    return muted(
      'Nothing holds all of these words. Try fewer, or drop a filter. Text is searched only in crawls with --full-text.',
    );
  return html`<ol class="results">
      ${results.map((each) => result(each, query.q))}
    </ol>
    ${paging(query, next)}`;
}

export function searchView(query: SearchQuery, crawls: string[], found: SearchResults): View {
  const body = html`<h1>Search</h1>
    <form class="card" action="/search" role="search">
      <div class="row">
        <input
          class="grows"
          type="search"
          name="q"
          value="${query.q}"
          aria-label="Words to find"
          maxlength="500"
          ${!query.q && html`autofocus`}
        />
        <button class="primary">Search</button>
      </div>
      <div class="row">
        <label
          >Crawl
          <select name="crawl">
            ${options([['', 'All'], ...crawls.map((name): [string, string] => [name, name])], query.crawl)}
          </select></label
        >
        <label>Host <input name="host" value="${query.host}" placeholder="Any" /></label>
        <label
          >Results a page
          <select name="limit">
            ${options(
              PAGE_SIZES.map((size) => [size, size]),
              query.limit,
            )}
          </select></label
        >
      </div>
    </form>
    <section class="card" aria-label="Results">${answer(query, crawls, found)}</section>`;
  return { title: query.q || 'Search', section: '/search', body };
}
