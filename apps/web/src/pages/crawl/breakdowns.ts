import type { CrawlReport } from '@crawlfleet/client';
import { html, type Content, type Html } from '../html.ts';
import { bars, card, crawlPath } from '../parts.ts';

const MAX_BARS = 12;

const largest = (counts: Record<string, number>): [string, number][] =>
  Object.entries(counts).sort(([, one], [, other]) => other - one);

export function breakdowns({ name, counts, depths, charsets, errors, leftOut, changes, round }: CrawlReport): Html {
  const levels = Object.entries(depths).map(([depth, count]): [number, number] => [Number(depth), count]);
  const deeper = levels.filter(([depth]) => depth >= MAX_BARS).reduce((sum, [, count]) => sum + count, 0);
  const byDepth: [Content, number][] = levels.filter(([depth]) => depth < MAX_BARS);
  if (deeper > 0) byDepth.push([`${MAX_BARS}+`, deeper]);
  const causes = largest(errors).map(([code, count]): [Content, number] => [
    html`<a href="${crawlPath(name, '/pages', { code })}">${code}</a>`,
    count,
  ]);
  const outcomes = Object.entries(counts).map(([state, count]): [Content, number] => [
    html`<a href="${crawlPath(name, '/pages', { state })}">${state}</a>`,
    count,
  ]);
  return html`<div class="columns">
      ${card('Outcomes', bars(outcomes, 'No URL yet.'))} ${card('Depths', bars(byDepth, 'No URL yet.'))}
      ${card('Charsets', bars(largest(charsets).slice(0, MAX_BARS), 'No page has been read yet.'))}
    </div>
    <div class="columns">
      ${card('Failures by cause', bars(causes, 'Nothing has failed or been blocked.'))}
      ${card('Links left out', bars(largest(leftOut), 'No rule has left a link out.'))}
      ${round > 0 && card('Last recrawl', bars(Object.entries(changes), 'No page has been visited again yet.'))}
    </div>`;
}
