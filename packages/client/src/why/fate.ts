import type { Crawl } from '@crawlfleet/database';
import type { Row } from '@crawlfleet/model';
import { hostsOf, readCounters, rowByUrl, twinsOf, urlHistory, type UrlHistory } from '@crawlfleet/queries';
import { hostOf, legacyCharsetOf, readableUrl } from '@crawlfleet/url';
import type { Context } from '../context.ts';
import { hasBrowser } from '../fleet.ts';
import { parseUrl } from '../typed-url.ts';
import {
  aliasMessage,
  awaitingRenderMessage,
  leftOutMessage,
  renderingMessage,
  rowMessage,
  unreachableMessage,
  waitingMessage,
} from './messages.ts';
import { neverLinkedMessage } from './never-linked.ts';
import { searchNofollowPages } from './nofollow-links.ts';

export const URL_STATUSES = ['fetched', 'queued', 'failed', 'blocked', 'left_out', 'never_linked'] as const;

const MAX_HOPS = 25;

/** What happened to exactly one URL. */
export interface Fate {
  url: string;
  /** `fetched` is any URL that answered without an error, also a redirect and a body that was skipped. */
  verdict: (typeof URL_STATUSES)[number];
  /** The error's code, or that of the rule that left it out. */
  code: string | null;
  sentence: string;
  /** The referrers from a seed to it. Of a very long chain, the last 100. */
  chain: string[];
  row: Row | null;
  /** `url` for people to read. */
  readableUrl: string;
  /** The charset in which escapes that are not UTF-8 are read: its page's, or else that of the page that links to it. */
  urlCharset: string | null;
}

type BareFate = Omit<Fate, 'readableUrl' | 'urlCharset'>;

export interface Traced {
  fate: Fate;
  /** Undefined if the crawl has never seen the URL. */
  history: UrlHistory | undefined;
}

export async function traceUrl(context: Context, crawl: Crawl, url: string): Promise<Traced> {
  const history = await urlHistory(context.database, crawl.id, url);
  const fate = await (history ? fateOf(context, crawl, url, history) : unseenFate(context, crawl, url));
  const charset = await urlCharsetOf(context, crawl, fate);
  return { history, fate: { ...fate, readableUrl: readableUrl(url, charset), urlCharset: charset ?? null } };
}

async function urlCharsetOf(
  { database }: Context,
  crawl: Crawl,
  { row, chain }: BareFate,
): Promise<string | undefined> {
  const referrer = chain.at(-2);
  const page = row?.state === 'done' || !referrer ? row : (await rowByUrl(database, crawl.id, referrer))?.row;
  return page ? legacyCharsetOf(page) : undefined;
}

async function unseenFate(context: Context, crawl: Crawl, url: string): Promise<BareFate> {
  const counters = await readCounters(context.database, crawl.id);
  const { page, cleared = 0 } = counters.total['nofollow'] ? await searchNofollowPages(context, crawl, url) : {};
  if (page === undefined) {
    const sentence = neverLinkedMessage(crawl, counters, cleared);
    return { url, verdict: 'never_linked', code: null, sentence, chain: [], row: null };
  }
  const { fate } = await traceUrl(context, crawl, page);
  const sentence = `${fate.readableUrl} links to it, but that page's robots tag or header says nofollow.`;
  return { url, verdict: 'left_out', code: 'nofollow_page', sentence, chain: [...fate.chain, url], row: null };
}

/** The URL at which its redirects end, which is itself if there are none. */
export async function followRedirects(context: Context, crawl: Crawl, start: Traced): Promise<Traced> {
  let end = start;
  for (let hops = 0; end.fate.row?.state === 'redirected' && end.fate.row.location && hops < MAX_HOPS; hops++) {
    end = await traceUrl(context, crawl, end.fate.row.location);
    if (end.fate.code === 'strip_param') end = await traceUrl(context, crawl, parseUrl(end.fate.url, crawl.settings));
  }
  return end;
}

async function fateOf(context: Context, crawl: Crawl, url: string, history: UrlHistory): Promise<BareFate> {
  const { database } = context;
  const { chain, leftOut, depth, waiting, revisitProblem, rendering, awaitsRender } = history;
  const row = (await rowByUrl(database, crawl.id, url))?.row;
  if (!row) {
    const twin = leftOut === 'alias' ? (await twinsOf(database, crawl.id, [url])).get(url) : undefined;
    const sentence = twin ? aliasMessage(twin) : leftOutMessage(leftOut ?? 'out_of_scope', url, depth, crawl.settings);
    return { url, verdict: 'left_out', code: leftOut, sentence, chain, row: null };
  }
  const [host] = waiting ? await hostsOf(database, crawl.id, hostOf(url)) : [];
  const wait = awaitsRender
    ? awaitingRenderMessage(crawl, await hasBrowser(context))
    : waitingMessage(crawl, host, waiting);
  if (row.state === 'queued') return { url, verdict: 'queued', code: null, sentence: wait, chain, row };
  const verdict = row.state === 'failed' || row.state === 'blocked' ? row.state : 'fetched';
  const code = row.error?.split(':', 1)[0] ?? revisitProblem?.code ?? rendering?.problem?.code ?? null;
  const last =
    row.change === 'unreachable'
      ? unreachableMessage(revisitProblem)
      : rowMessage(row, rendering) + renderingMessage(row, rendering);
  const sentence = waiting || awaitsRender ? `${wait} Before that: ${last}` : last;
  return { url, verdict, code, sentence, chain, row };
}
