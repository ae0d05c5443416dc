import type { Row } from '@crawlfleet/model';
import { hostsOf, rowByUrl, urlHistory, type Crawl } from '@crawlfleet/store';
import { hostOf } from '@crawlfleet/url';
import type { Context } from './context.ts';
import { hasBrowser } from './fleet.ts';
import { findTypedUrl } from './typed-url.ts';
import {
  awaitingRenderMessage,
  leftOutMessage,
  NEVER_LINKED,
  renderingMessage,
  rowMessage,
  unreachableMessage,
  waitingMessage,
} from './why-messages.ts';

export const URL_STATUSES = ['fetched', 'queued', 'failed', 'blocked', 'left_out', 'never_linked'] as const;

export interface Why {
  url: string;
  verdict: (typeof URL_STATUSES)[number];
  /** The error's code, or that of the rule that left it out. */
  code: string | null;
  sentence: string;
  /** The referrers from a seed to it. Of a very long chain, the last 100. */
  chain: string[];
  row: Row | null;
}

/** What happened to a URL, as a person types it, and why. */
export async function whyUrl(context: Context, crawl: Crawl, typed: string): Promise<Why> {
  const { database } = context;
  const { url, found } = await findTypedUrl(typed, crawl.settings, (each) => urlHistory(database, crawl.id, each));
  if (!found) return { url, verdict: 'never_linked', code: null, sentence: NEVER_LINKED, chain: [], row: null };
  const { chain, leftOut, depth, waiting, revisitProblem, rendering, awaitsRender } = found;
  const row = (await rowByUrl(database, crawl.id, url))?.row;
  if (!row) {
    const sentence = leftOutMessage(leftOut ?? 'out_of_scope', url, depth, crawl.settings);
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
      : rowMessage(row) + renderingMessage(row, rendering);
  const sentence = waiting || awaitsRender ? `${wait} Before that: ${last}` : last;
  return { url, verdict, code, sentence, chain, row };
}
