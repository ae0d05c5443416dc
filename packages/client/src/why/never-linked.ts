import type { Crawl } from '@crawlfleet/database';
import { counted, reasonPhrase } from '@crawlfleet/model';
import type { Counters } from '@crawlfleet/queries';

/** Says where a link to a URL could be that the crawl has not seen, going by what the crawl has not read. */
export function neverLinkedMessage(
  { state, reason, settings }: Crawl,
  counters: Counters,
  clearedNofollow: number,
): string {
  const { leftOut, total } = counters;
  const stop = reason ? `when the crawl stopped ${reasonPhrase(reason)}` : `in this ${state} crawl`;
  const unread: [count: number | undefined, noun: string, which: string][] = [
    [counters.state['queued'], 'URL', `still queued ${stop}`],
    [leftOut['max_depth'], 'URL', `beyond --max-depth ${settings.maxDepth}`],
    [leftOut['excluded'], 'URL', 'that --exclude left out'],
    [leftOut['not_included'], 'URL', 'that --include left out'],
    [counters.state['blocked'], 'blocked URL', ''],
    [counters.state['failed'], 'failed URL', ''],
    [Math.max((total['nofollow'] ?? 0) - clearedNofollow, 0), 'page', 'marked nofollow'],
    [total['needsJavaScript'], 'page', 'whose links may need JavaScript (--render auto)'],
  ];
  const places = unread.flatMap(([count, noun, which]) => (count ? `${counted(count, noun)} ${which}`.trim() : []));
  const unseen = 'No page that this crawl has read links to it.';
  if (places.length > 0) return `${unseen} A link may be on what it has not read: ${places.join('; ')}.`;
  const scripts = settings.render === 'always' ? '' : ', by a link that JavaScript makes';
  const sitemap = settings.sitemaps ? '' : ', through a sitemap (--sitemaps)';
  return `${unseen} It may be reached from outside the scope${sitemap}${scripts}, or not at all.`;
}
