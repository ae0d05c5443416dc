import type { CrawlStatus } from '@crawlfleet/client';
import type { ChangeDetail, ChangesPage } from '@crawlfleet/export';
import { counted, type ChangeFilter } from '@crawlfleet/model';
import { readableUrl } from '@crawlfleet/url';
import { html, type Content, type Html } from '../html.ts';
import type { View } from '../layout.ts';
import { crawlHeading, downloadLinks, textFilter } from '../list-parts.ts';
import { paged } from '../paging.ts';
import { crawlPath, muted, select, time, whyLink, withInlineCode, type Choice } from '../parts.ts';
import { diffBlock } from './diff.ts';

/** In the list, a longer diff links to its own page. */
const PREVIEW = { lines: 30, characters: 4000 };

const VERSION_LABELS = { before: 'Bytes before', after: 'Bytes after' };
const CHANGE_CHOICES: Choice[] = [['', 'Any'], 'new', 'changed', 'gone'];
const ROUND_CHOICES: Choice[] = [
  ['', 'Any recrawl'],
  ['true', 'The last recrawl'],
];

function previewOf(diff: string): string {
  const lines = diff.slice(0, PREVIEW.characters).split('\n');
  return lines.slice(0, PREVIEW.lines).join('\n');
}

function changeCard(crawl: string, line: ChangeDetail, shown = line.diff): Html {
  const { url, change, at, cursor, status, location, title, diff, diffNote, versions } = line;
  const path = crawlPath(crawl, `/changes/${cursor}`);
  const answer = location ? `Now redirects to ${readableUrl(location)}` : status !== null && `Status ${status}`;
  const downloads = versions.map((each) => html`<a href="/api${path}/${each}">${VERSION_LABELS[each]}</a>`);
  return html`<article class="card">
    <div>
      <h2>
        <span class="badge ${change}">${change}</span> <a href="${path}" dir="auto">${title || readableUrl(url)}</a>
      </h2>
      <p class="muted">
        ${[whyLink(crawl, url), time(at), answer, ...downloads].filter(Boolean).map((part, index) => [index > 0 && ' · ', part])}
      </p>
    </div>
    ${diffNote && muted(withInlineCode(diffNote.replace(/^\w+: /, '')))} ${shown && diffBlock(shown)}
    ${shown?.trimEnd() !== diff?.trimEnd() && html`<p><a href="${path}">Show the whole diff</a></p>`}
  </article>`;
}

/** The last recrawl's figures count some rows that the log leaves out. */
function notLogged({ name, state, changes }: CrawlStatus, filter: ChangeFilter, page: ChangesPage): Content {
  const { change, contains, lastRecrawl } = filter;
  if (!change || !lastRecrawl || contains || !page.isTotalExact || state === 'running') return null;
  const missing = changes[change] - page.total;
  return (
    missing > 0 &&
    muted(
      html`The log lacks ${counted(missing, 'more URL')}, since it holds no sitemaps or feeds, and nothing from before
        it began. <a href="${crawlPath(name, '/pages', { change })}">List all that are ${change}</a>.`,
    )
  );
}

export function changesView(
  status: CrawlStatus,
  filter: ChangeFilter,
  after: string | undefined,
  page: ChangesPage,
): View {
  const { name, round } = status;
  const query = { change: filter.change, contains: filter.contains, lastRecrawl: filter.lastRecrawl ? 'true' : '' };
  const whenEmpty =
    (round === 0 && 'Only a recrawl finds changes, and this crawl has had none.') ||
    (Object.values(query).some(Boolean) ? 'No change matches.' : 'No recrawl has found a change.');
  const list = paged(
    { path: crawlPath(name, '/changes'), query: { ...query, after }, noun: 'change', page, whenEmpty },
    page.results.map((line) => changeCard(name, line, line.diff && previewOf(line.diff))),
  );
  const body = html`${crawlHeading(name, 'Changes', downloadLinks(name, '/changes', query))}
    <form class="card" action="${crawlPath(name, '/changes')}">
      <div class="row">
        ${select('Change', 'change', CHANGE_CHOICES, query.change)}
        ${select('Found by', 'lastRecrawl', ROUND_CHOICES, query.lastRecrawl)}
        ${textFilter('URL contains', 'contains', query.contains)} <button class="primary">Filter</button>
      </div>
    </form>
    ${notLogged(status, filter, page)} ${list}`;
  return { title: `Changes of ${name}`, section: '/', body };
}

export function changeView(crawl: string, line: ChangeDetail): View {
  const others = crawlPath(crawl, '/changes', { contains: line.url.slice(0, 300) });
  const links = html`<div class="row">
    <a class="button" href="${others}">Changes at this URL</a>
    <a class="button" href="${crawlPath(crawl, '/changes')}">All changes</a>
  </div>`;
  return {
    title: `A change of ${crawl}`,
    section: '/',
    body: [crawlHeading(crawl, 'A change', links), changeCard(crawl, line)],
  };
}
