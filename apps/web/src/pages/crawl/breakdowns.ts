import type { CrawlReport, PageFilters } from '@crawlfleet/client';
import { NEWS } from '@crawlfleet/rules';
import { html, type Content, type Html } from '../html.ts';
import { inState, pagesLink } from '../pages-view.ts';
import { bars, card, crawlPath } from '../parts.ts';

const MAX_BARS = 12;

const largest = (counts: Record<string, number>): [string, number][] =>
  Object.entries(counts).sort(([, one], [, other]) => other - one);

export function breakdowns({ name, counts, depths, charsets, errors, leftOut, changes, round }: CrawlReport): Html {
  const levels = Object.entries(depths).map(([depth, count]): [number, number] => [Number(depth), count]);
  const deeper = levels.filter(([depth]) => depth >= MAX_BARS).reduce((sum, [, count]) => sum + count, 0);
  const linked = (filterOf: (label: string) => PageFilters, entries: [string, number][]): [Content, number][] =>
    entries.map(([label, count]) => [pagesLink(name, label, filterOf(label)), count]);
  const shown = Object.entries(depths).filter(([depth]) => Number(depth) < MAX_BARS);
  if (deeper > 0) shown.push([`${MAX_BARS}+`, deeper]);
  const byDepth = linked((depth) => ({ depth: depth.replace('+', '..') }), shown);
  const byCharset = linked((charset) => ({ charset }), largest(charsets).slice(0, MAX_BARS));
  const byChange = Object.entries(changes).map(([change, count]): [Content, number] => [
    NEWS.some((news) => news === change)
      ? html`<a href="${crawlPath(name, '/changes', { change, lastRecrawl: 'true' })}">${change}</a>`
      : pagesLink(name, change, { change }),
    count,
  ]);
  const allChanges = html`<p><a href="${crawlPath(name, '/changes')}">The changes of every recrawl</a></p>`;
  const causes = linked((code) => ({ code }), largest(errors));
  const outcomes = linked(inState, Object.entries(counts));
  return html`<div class="columns">
      ${card('Outcomes', bars(outcomes, 'No URL yet.'))} ${card('Depths', bars(byDepth, 'No URL yet.'))}
      ${card('Charsets', bars(byCharset, 'No page has been read yet.'))}
    </div>
    <div class="columns">
      ${card('Failures by cause', bars(causes, 'Nothing has failed or been blocked.'))}
      ${card('Links left out', bars(largest(leftOut), 'No rule has left a link out.'))}
      ${round > 0 && card('Last recrawl', bars(byChange, 'No page has been visited again yet.'), allChanges)}
    </div>`;
}
