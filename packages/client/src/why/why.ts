import type { Crawl } from '@crawlfleet/database';
import { KINDS, type Problem } from '@crawlfleet/model';
import { readableUrl } from '@crawlfleet/url';
import type { Context } from '../context.ts';
import { hasScheduler } from '../fleet.ts';
import { adviceFor, listed, plainCommand, type Advice, type Shell } from './advice.ts';
import { followRedirects, traceUrl, URL_STATUSES, type Fate, type Traced } from './fate.ts';
import { findUrl } from './find-url.ts';
import { obstaclesTo } from './obstacles.ts';
import type { Obstacle } from './remedy.ts';

export const URL_OUTCOMES = [
  ...URL_STATUSES,
  'skipped',
  'checked',
  'unreachable',
  'redirected',
  'broken_redirect',
  'near_match',
] as const;

export interface Why extends Fate {
  /** Finer than `verdict`. Here `fetched` means that the crawl has this URL's own page. */
  outcome: (typeof URL_OUTCOMES)[number];
  /** It, or the end of its redirects, is yet to be fetched or read, perhaps once more. */
  isWaiting: boolean;
  /** For a URL that was never linked, the answer for one that differs only slightly. */
  twin: Why | null;
  /** The URL at which its redirects end. The fields below are then about that one. */
  destination: Fate | null;
  /** Why search does not list a page that was fetched. `url` is the page that it lists instead. */
  notInSearch: (Problem & { url: string | null }) | null;
  /** All that keeps the crawl from having the page. */
  obstacles: Problem[];
  advice: Advice[];
}

type CommandFor = Shell['commandFor'];

const NO_SUCH_PAGE = /^(?:http_404|http_410|soft_404)$/;

const NO_WORKER: Obstacle = {
  code: 'no_worker',
  message: 'No worker is running.',
  remedies: [{ does: 'run the crawl' }],
};

/** What happened to a URL, as a person types it, why, and how to get its page. */
export async function whyUrl(
  context: Context,
  crawl: Crawl,
  typed: string,
  commandFor: CommandFor = (words) =>
    plainCommand([...words, ...(context.dataDir ? ['--data-dir', context.dataDir] : [])]),
): Promise<Why> {
  const { url, twin } = await findUrl(context, crawl, typed);
  if (!twin) return explain(context, crawl, url, commandFor);
  const near = await explain(context, crawl, twin.url, commandFor);
  const known = `${near.readableUrl}, which differs only in ${listed(twin.differences) || 'its spelling'}`;
  // That a site lacks the twin says nothing of this URL.
  if (NO_SUCH_PAGE.test(near.code ?? '')) {
    const own = await explain(context, crawl, url, commandFor);
    return { ...own, sentence: `${own.sentence} The crawl tried ${known}, and the site has no such page.` };
  }
  return {
    url,
    readableUrl: readableUrl(url),
    urlCharset: null,
    verdict: 'never_linked',
    code: null,
    sentence: `The crawl knows it as ${known}.`,
    chain: [],
    row: null,
    outcome: 'near_match',
    isWaiting: false,
    twin: near,
    destination: null,
    notInSearch: null,
    obstacles: [],
    advice: [],
  };
}

async function explain(context: Context, crawl: Crawl, url: string, commandFor: CommandFor): Promise<Why> {
  const start = await traceUrl(context, crawl, url);
  const end = await followRedirects(context, crawl, start);
  const [found, isAttended] = await Promise.all([obstaclesTo(context, crawl, end), hasScheduler(context)]);
  const isStalled = end.fate.verdict === 'queued' && crawl.state === 'running' && !isAttended;
  const obstacles = isStalled ? [...found, NO_WORKER] : found;
  return {
    ...start.fate,
    outcome: outcomeOf(start.fate, end.fate),
    isWaiting: end.fate.verdict === 'queued' || Boolean(end.history?.waiting ?? end.history?.awaitsRender),
    twin: null,
    destination: end === start ? null : end.fate,
    notInSearch: notInSearch(end),
    obstacles: obstacles.map(({ code, message }) => ({ code, message })),
    advice: adviceFor(crawl, end.fate.url, obstacles, { isAttended, commandFor }),
  };
}

function outcomeOf({ verdict, row }: Fate, end: Fate): Why['outcome'] {
  if (row?.state === 'redirected') return end.verdict === 'failed' ? 'broken_redirect' : 'redirected';
  if (row?.state === 'skipped') return row.kind === 'external' ? 'checked' : 'skipped';
  return row?.change === 'unreachable' ? 'unreachable' : verdict;
}

function notInSearch({ fate: { row, urlCharset }, history }: Traced): Why['notInSearch'] {
  if (row?.state !== 'done') return null;
  if (!KINDS[row.kind].isDocument) {
    return { code: 'not_a_page', message: `Search lists only pages, and its kind is ${row.kind}.`, url: null };
  }
  if (row.noindex) {
    return {
      code: 'noindex',
      message: 'Its robots tag or header says noindex, so search does not list it.',
      url: null,
    };
  }
  if (!history?.copyOf) return null;
  const message = `It has the same content as ${readableUrl(history.copyOf, urlCharset)}, so a search that matches both lists only that one.`;
  return { code: 'duplicate', message, url: history.copyOf };
}
