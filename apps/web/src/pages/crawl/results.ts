import type { Crawl, CrawlStatus } from '@crawlfleet/client';
import { html, type Content } from '../html.ts';
import { card, cells, crawlPath, table } from '../parts.ts';

/** Leads to the lists that this crawl may have something in, and counts the pages that each `--click` worked on. */
export function resultsCard(
  { name, settings }: Crawl,
  { round, rendered, clicks }: CrawlStatus,
  hasDocuments: boolean | null,
): Content {
  const lists: [label: string, path: string, isOffered: boolean][] = [
    ['Changes', '/changes', round > 0],
    ['Items', '/items', settings.plugin !== null || settings.extract.length > 0],
    ['Screenshots', '/screenshots', settings.screenshots || rendered > 0],
    [hasDocuments ? 'Documents' : 'Look for documents', '/documents', hasDocuments !== false],
  ];
  const links = lists.flatMap(([label, path, isOffered]) =>
    isOffered ? html`<a class="button" href="${crawlPath(name, path)}">${label}</a>` : [],
  );
  const rows = clicks.map(
    ({ selector, clicked, notClicked }) =>
      html`<tr>
        ${cells(html`<code>${selector}</code>`, clicked, notClicked)}
      </tr>`,
  );
  return (
    links.length + rows.length > 0 &&
    card(
      'Results',
      links.length > 0 && html`<nav class="row" aria-label="Results">${links}</nav>`,
      rows.length > 0 && table('Clicks', ['Selector', 'Pages clicked on', 'Pages with nothing to click'], rows),
    )
  );
}
