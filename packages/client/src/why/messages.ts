import type { Crawl } from '@crawlfleet/database';
import {
  counted,
  flagOf,
  formatDuration,
  reasonPhrase,
  type Problem,
  type Rendering,
  type Row,
  type Settings,
} from '@crawlfleet/model';
import type { FrontierEntry, HostStatus, Twin } from '@crawlfleet/queries';
import { LANE, type LeftOut } from '@crawlfleet/rules';
import { readableUrl, urlFilter } from '@crawlfleet/url';

export function leftOutMessage(rule: LeftOut, url: string, depth: number, settings: Settings): string {
  switch (rule) {
    case 'out_of_scope':
      return `It lies outside --scope ${settings.scope}.`;
    case 'excluded':
      return `It matches --exclude ${settings.exclude.filter((pattern) => urlFilter(pattern)(url)).join(' and --exclude ')}.`;
    case 'not_included':
      return `It matches no --include (${settings.include.join(', ')}).`;
    case 'repeating_path':
      return 'Its path repeats itself, as a faulty relative link makes it do.';
    case 'sign_out_link':
      return `Its URL or the text of a link to it says that it signs out, so --skip-links ${settings.skipLinks} leaves it out.`;
    case 'action_link':
      return `It has a query and its links say rel=nofollow, as those of actions such as "Edit" do, so --skip-links ${settings.skipLinks} leaves it out.`;
    case 'nofollow_link':
      return 'Its links say rel=nofollow, so --skip-links nofollow leaves it out.';
    case 'repeating_query':
      return 'Its query repeats itself, as it does when a page escapes its own URL again for each link.';
    case 'max_depth':
      return `Its depth is ${depth}, beyond --max-depth ${settings.maxDepth}.`;
    case 'alias':
      return 'It is an alias: the crawl has the same URL with another scheme or "www.".';
    case 'assets_off':
      return 'A page embeds it, and --assets is off.';
    case 'nested_too_deep':
      return 'It lies too deep in stylesheets or other assets that embed each other, as if without end.';
    case 'strip_param':
      return 'It was replaced by its form without tracking parameters and those that --strip-param names.';
  }
}

export function aliasMessage({ url, pair: { isSame, samples } }: Twin): string {
  const proof = isSame
    ? `The two origins gave the same page for ${counted(samples.length, 'sample')}, so only that URL is fetched.`
    : 'It waits until the crawl has nothing else to do, and is fetched if the two origins prove to differ.';
  return `It is an alias of ${readableUrl(url)}. ${proof}`;
}

export function rowMessage(row: Row, rendering: Rendering | null): string {
  const cause = row.error?.slice(row.error.indexOf(': ') + 2);
  switch (row.state) {
    case 'queued':
      return 'It is queued.';
    case 'done':
      return `It was fetched (${row.status}) ${row.kind === 'asset' ? 'as an asset, ' : ''}at depth ${row.depth}${row.truncated && !rendering?.truncated ? `, and cut at ${row.dataError?.includes('(--max-document-size)') ? '--max-document-size' : '--max-size'}` : ''}.`;
    case 'skipped':
      if (row.kind === 'external') return `It was checked as a link that leaves the scope, and answered ${row.status}.`;
      if ((row.status ?? 0) >= 400)
        return `It was tried as a usual place for a sitemap, and the server answered ${row.status}.`;
      return `Its type, ${row.contentType}, is not one that --accept names, so its body was dropped.`;
    case 'redirected':
      if (row.status === null) return `Nothing spoke HTTP there, so it was tried as ${row.location}`;
      return `It redirects (${(row.status ?? 0) < 300 ? 'by a refresh or a script' : row.status}) to ${row.location ?? ''}`;
    case 'failed':
    case 'blocked':
      if (row.state === 'blocked' && row.status !== null) return `${cause}`;
      return row.state === 'failed' && row.attempts > 0
        ? `It failed after ${counted(row.attempts, 'attempt')}. ${cause}`
        : `It was not requested. ${cause}`;
  }
}

/** To follow `rowMessage`. */
export function renderingMessage({ rendered }: Row, rendering: Rendering | null): string {
  if (rendering?.problem)
    return ` It could not be rendered, so its row is that of the plain page. ${rendering.problem.message}`;
  const extent = rendering?.truncated ? ', but may be incomplete' : '';
  const clicks = (rendering?.clicks ?? []).map(({ selector, clicks }) =>
    clicks > 0 ? `${selector} was clicked ${counted(clicks, 'time')}.` : `${selector} was not clicked.`,
  );
  const notes = [...(rendering?.notes ?? []), ...(rendering?.screenshotNotes ?? [])];
  return rendered ? [` It was rendered in a browser${extent}.`, ...clicks, ...notes].join(' ') : '';
}

export function awaitingRenderMessage({ state, reason }: Crawl, hasBrowser: boolean): string {
  const waits = 'It has been fetched, and waits for a browser.';
  if (reason) return `${waits} The crawl stopped ${reasonPhrase(reason)} before its turn.`;
  if (state !== 'running') return `${waits} The crawl is ${state}.`;
  return hasBrowser ? waits : `${waits} No running fetcher has one.`;
}

export function unreachableMessage(problem: Problem | null): string {
  const cause = problem ? ` ${problem.message}` : '';
  return `The last recrawl could not fetch it, so its earlier row is kept.${cause}`;
}

export function waitingMessage(crawl: Crawl, host: HostStatus | undefined, waiting: FrontierEntry | null): string {
  if (!waiting) return 'It has been fetched, and waits for a parser.';
  const sofar = waiting.lastError === null ? '' : ` So far: ${waiting.lastError}`;
  return `It is queued. ${causeOfWait(crawl, host, waiting)}${sofar}`;
}

function causeOfWait({ state, reason }: Crawl, host: HostStatus | undefined, { lane, rank }: FrontierEntry): string {
  if (host?.heldBy) return `Its host has reached ${flagOf(host.heldBy)}.`;
  if (reason) return `The crawl stopped ${reasonPhrase(reason)} before its turn.`;
  if (state !== 'running') return `The crawl is ${state}.`;
  if (host?.setAside === 'site_away') return 'Its site is away, and is probed until it is back.';
  if (lane === LANE.parked) return 'Its last retry waits until the crawl has nothing else to do.';
  if (lane >= LANE.retry)
    return `Its next attempt is due in ${formatDuration(Math.max(rank - Date.now(), 0))}, behind its host's fresh work.`;
  const queue = `${counted(host?.queued ?? 0, 'URL')} in its queue`;
  const delay = host?.delayMs ? `, one each ${formatDuration(host.delayMs)}` : '';
  if (host?.leased) return `Its host is being fetched, with ${queue}${delay}.`;
  if (!host?.waitMs) return `Its host waits for a fetcher, with ${queue}${delay}.`;
  const what = host.slowdownMs || host.waitMs > (host.delayMs ?? 0) ? 'backs off' : 'rests';
  return `Its host ${what} for ${formatDuration(host.waitMs)} more, with ${queue}${delay}.`;
}
