import type { CrawlReport } from '@crawlfleet/client';
import { html, type Content } from '../html.ts';
import { card, muted, withInlineCode } from '../parts.ts';

/** Unlike an open circuit breaker, a site that is away fails no URL. */
export function awayCard({ setAside, state, reason }: CrawlReport): Content {
  const away = setAside.filter(({ code }) => code === 'site_away');
  if (away.length === 0) return null;
  const next =
    (state === 'running' && 'Each site is probed until it is back.') ||
    ((state === 'paused' || reason === 'siteAway') && 'Resume tries them again.');
  return card(
    'Sites that are away',
    away.map(({ sentence }) => html`<p>${withInlineCode(sentence)}</p>`),
    muted(html`Their URLs stay queued. ${next}`),
  );
}
