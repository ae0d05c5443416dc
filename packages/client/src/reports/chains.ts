import type { Source } from '@crawlfleet/export';
import type { Problem } from '@crawlfleet/model';
import { urlFacts, urlIdOf, type UrlFacts } from '@crawlfleet/queries';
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

/** What was fetched in place of a URL that was queued when `--strip-param` changed. Links to it still have its id. */
export async function replacementOf({ database, crawl }: Source, { url }: UrlFacts): Promise<number | undefined> {
  const stripped = resolveUrl(url, undefined, { stripParam: strippedParams(crawl.settings), keepsRoute: true });
  return typeof stripped === 'string' && stripped !== url ? urlIdOf(database, crawl.id, stripped) : undefined;
}

export async function* chainsOf(source: Source, ids: Iterable<number>): AsyncIterable<Chain[]> {
  for await (const starts of factsOf(source, ids)) {
    const chains = starts.map((start): Chain => ({ start, after: [], end: start }));
    for (let open = chains; open.length > 0;) open = await extend(source, open);
    yield chains;
  }
}

/** Takes each chain one step further, and gives those that may go on. */
async function extend(source: Source, chains: Chain[]): Promise<Chain[]> {
  const nextIds = new Map<Chain, number>();
  for (const chain of chains) {
    const id = chain.end.leftOut === 'strip_param' ? await replacementOf(source, chain.end) : redirectFrom(chain);
    if (id !== undefined) nextIds.set(chain, id);
  }
  const found = await urlFacts(source.database, source.crawl.id, [...new Set(nextIds.values())]);
  const byId = new Map(found.map((url) => [url.id, url]));
  return [...nextIds].flatMap(([chain, id]) => {
    const next = byId.get(id);
    return next ? Object.assign(chain, { end: next }) : [];
  });
}

function redirectFrom(chain: Chain): number | undefined {
  const { start, after, end } = chain;
  if (end.location === null) return undefined;
  const isLoop = end.location === start.url || after.includes(end.location);
  chain.problem = isLoop ? REDIRECT_LOOP : redirectProblem(after.length);
  after.push(end.location);
  return chain.problem ? undefined : (end.locationId ?? undefined);
}
