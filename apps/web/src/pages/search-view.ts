import type { SearchResults } from '@crawlfleet/client';
import { matchRanges, MAX_QUERY_LENGTH, type Range } from '@crawlfleet/search';
import { html, type Content, type Html } from './html.ts';
import type { View } from './layout.ts';
import { paged } from './paging.ts';
import { crawlPath, listPath, muted, outsideLink, select, time, withInlineCode } from './parts.ts';

export const PAGE_SIZES = ['10', '20', '50'] as const;
export const DEFAULT_PAGE_SIZE = '20';

export interface SearchQuery {
  q: string;
  crawl: string;
  host: string;
  limit: (typeof PAGE_SIZES)[number];
  after: string;
}

export interface Found extends SearchResults {
  total?: number;
  isTotalExact?: boolean;
}

interface Refusal {
  field?: string;
  message: string;
}

const searchPath = (query: SearchQuery): string => listPath('/search', { ...query });

function marked(text: string, ranges: Range[]): Content {
  let end = 0;
  const parts = ranges.map(([from, to]) => [text.slice(end, from), html`<mark>${text.slice(from, (end = to))}</mark>`]);
  return [parts, text.slice(end)];
}

function result(
  {
    url,
    sectionUrl,
    readableUrl,
    title,
    lang,
    crawl,
    fetchedAt,
    snippet,
    snippetMatches,
  }: SearchResults['results'][number],
  query: string,
): Html {
  return html`<li>
    <h3>${outsideLink(sectionUrl ?? url, title ? marked(title, matchRanges(title, query, lang)) : '(no title)')}</h3>
    <p>${marked(readableUrl, matchRanges(readableUrl, query, lang))}</p>
    ${snippet !== null && html`<p>${marked(snippet, snippetMatches)}</p>`}
    <p class="muted">${crawl} · ${time(fetchedAt)} · <a href="${crawlPath(crawl, '/why', { url })}">Details</a></p>
  </li>`;
}

/** Links, so that a choice acts at once without JavaScript. */
function pageSizes(query: SearchQuery): Html {
  const links = PAGE_SIZES.map(
    (limit) =>
      html`<a href="${searchPath({ ...query, limit, after: '' })}" ${limit === query.limit && html`aria-current="true"`}
        >${limit}</a
      >`,
  );
  return html`<nav class="choices" aria-label="Results a page"><span class="muted">Results a page</span>${links}</nav>`;
}

function answer(query: SearchQuery, crawls: string[], found: Found): Content {
  if (crawls.length === 0) return muted(html`Nothing has been crawled yet. <a href="/">Start a crawl</a>.`);
  if (query.q.trim() === '')
    return muted('Type words in any language. Titles and URLs are searched, and the text of crawls with --full-text.');
  const notes = [
    found.correctedQuery !== null &&
      html`<p>Spelling corrected. Searched for: <strong>${found.correctedQuery}</strong></p>`,
    found.hint !== null && muted(found.hint),
    found.isCutShort &&
      html`<p>The search was cut short, because many pages have these words. Next checks more of them.</p>`,
  ];
  const paging = { path: '/search', query: { ...query }, noun: 'result', page: found, whenEmpty: 'Nothing matches.' };
  const list = html`<ol class="results">
    ${found.results.map((each) => result(each, found.correctedQuery ?? query.q))}
  </ol>`;
  // A hint says why nothing matches.
  if (found.results.length === 0 && found.hint !== null && !query.after && found.next === null) return notes;
  return html`${notes}
  ${
    found.results.length > 0 &&
    html`<div class="heading">
      <h2>Results</h2>
      ${pageSizes(query)}
    </div>`
  }
  ${paged(paging, list)}`;
}

function searchForm(query: SearchQuery, crawls: string[], refusal?: Refusal): Html {
  const fault = (field: string): Content =>
    refusal?.field === field && html`aria-invalid="true" aria-describedby="refusal" autofocus`;
  return html`<form class="card" action="/search" role="search">
    ${refusal && html`<p id="refusal" class="notice bad" role="alert">${withInlineCode(refusal.message)}</p>`}
    <div class="row">
      <input
        class="grows"
        type="search"
        name="q"
        value="${query.q}"
        aria-label="Words to find"
        maxlength="${MAX_QUERY_LENGTH}"
        ${refusal ? fault('q') : !query.q && html`autofocus`}
      />
      <button class="primary">Search</button>
    </div>
    <div class="row">
      ${select('Crawl', 'crawl', [['', 'All'], ...crawls], query.crawl, fault('crawl'))}
      <label>Host <input name="host" value="${query.host}" placeholder="Any" ${fault('host')} /></label>
    </div>
    <input type="hidden" name="limit" value="${query.limit}" />
  </form>`;
}

export function searchView(query: SearchQuery, crawls: string[], outcome: Found | Refusal): View {
  const content =
    'results' in outcome
      ? html`${searchForm(query, crawls)}
          <section class="card" aria-label="Results">${answer(query, crawls, outcome)}</section>`
      : searchForm(query, crawls, outcome);
  return { title: query.q || 'Search', section: '/search', body: [html`<h1>Search</h1>`, content] };
}
