import type { Source } from '@crawlfleet/export';
import type { Problem } from '@crawlfleet/model';
import { twinsOf, urlFacts, urlIdOf, urlIdsOf, type UrlFacts } from '@crawlfleet/queries';
import { REDIRECT_LOOP, redirectProblem } from '@crawlfleet/rules';
import { resolveUrl, strippedParams } from '@crawlfleet/url';
import { factsOf } from './select.ts';

/** A URL, and where its redirects lead. */
export interface Chain {
  start: UrlFacts;
  /** The URLs after `start`. */
  after: string[];
  end: UrlFacts;
  /** Why it has no proper end. */
  problem?: Problem;
}

/** What was fetched in place of an alias, or of a URL that was queued when `--strip-param` changed. Links keep its id. */
export async function replacementOf(
  { database, crawl }: Source,
  { url, leftOut }: UrlFacts,
): Promise<number | undefined> {
  if (leftOut === 'alias') return (await twinsOf(database, crawl.id, [url])).get(url)?.id;
  const stripped = resolveUrl(url, undefined, { stripParam: strippedParams(crawl.settings), keepsRoute: true });
  return typeof stripped === 'string' && stripped !== url ? urlIdOf(database, crawl.id, stripped) : undefined;
}

/** With `refreshes`, a page that refreshes at once is a step too. */
export async function* chainsOf(
  source: Source,
  ids: Iterable<number>,
  { refreshes = false } = {},
): AsyncIterable<Chain[]> {
  for await (const starts of factsOf(source, ids)) {
    const chains = starts.map((start): Chain => ({ start, after: [], end: start }));
    for (let open = chains; open.length > 0;) open = await extend(source, open, refreshes);
    yield chains;
  }
}

/** Takes each chain one step further, and gives those that may go on. */
async function extend(source: Source, chains: Chain[], refreshes: boolean): Promise<Chain[]> {
  const nextIds = new Map<Chain, number>();
  const refreshed = refreshes ? chains.flatMap(({ end }) => end.refresh ?? []) : [];
  const refreshIds = await urlIdsOf(source.database, source.crawl.id, refreshed);
  for (const chain of chains) {
    const { end } = chain;
    let id: number | undefined;
    if (end.leftOut === 'strip_param' || end.leftOut === 'alias') id = await replacementOf(source, end);
    else if (end.location !== null) id = step(chain, end.location, end.locationId ?? undefined);
    else if (refreshes && end.refresh !== null) id = step(chain, end.refresh, refreshIds.get(end.refresh));
    if (id !== undefined) nextIds.set(chain, id);
  }
  const found = await urlFacts(source.database, source.crawl.id, [...new Set(nextIds.values())]);
  const byId = new Map(found.map((url) => [url.id, url]));
  return [...nextIds].flatMap(([chain, id]) => {
    const next = byId.get(id);
    return next ? Object.assign(chain, { end: next }) : [];
  });
}

/** Gives the id with which the chain goes on. */
function step(chain: Chain, url: string, id: number | undefined): number | undefined {
  const { start, after } = chain;
  const isLoop = url === start.url || after.includes(url);
  chain.problem = isLoop ? REDIRECT_LOOP : redirectProblem(after.length);
  after.push(url);
  return chain.problem ? undefined : id;
}
