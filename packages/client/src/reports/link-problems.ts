// The reports `broken` and `not-checked`.
import { selectLinks, type LinkWithIds, type Source } from '@crawlfleet/export';
import type { LinkProblem } from '@crawlfleet/model';
import { IdSet, referrersRobots } from '@crawlfleet/queries';
import { parseRobots, resolveUrl } from '@crawlfleet/url';
import { chainsOf, type Chain } from './chains.ts';
import { fragmentProblems } from './fragments.ts';
import { select } from './select.ts';
import { listsOf, walkSite, type Site } from './site.ts';
import { verdictOn, type VerdictKind } from './verdict.ts';

type Origin = Pick<LinkProblem, 'from' | 'text' | 'kind'>;

export async function linkProblems(
  source: Source,
  kind: VerdictKind,
): Promise<{ site: Site; rows: AsyncIterable<LinkProblem[]>; notes: string[] }> {
  const targets = new IdSet();
  for (const selection of ['troubled', 'redirects', 'stripped'] as const) {
    for await (const chains of chainsOf(source, await select(source, selection))) {
      for (const chain of chains) if (verdictOn(chain)?.kind === kind) targets.add(chain.start.id);
    }
  }
  const holders = new IdSet();
  const site = await walkSite(source, ({ urlId, links }) => {
    if (links.some((id) => targets.has(id))) holders.add(urlId);
  });
  const fragments = await fragmentProblems(source, site, kind);

  function rowOf(origin: Origin, chain: Chain | undefined): LinkProblem[] {
    // A running crawl may have mended it since it was chosen.
    const verdict = chain && verdictOn(chain);
    if (!chain || verdict?.kind !== kind) return [];
    const { status, error } = verdict;
    return [{ ...origin, url: chain.start.url, status, location: chain.after.at(-1) ?? null, error }];
  }

  async function* rows(): AsyncIterable<LinkProblem[]> {
    for await (const chains of chainsOf(source, common(site.seeds, targets))) {
      yield chains.flatMap((chain) => rowOf({ from: null, text: null, kind: 'page' }, chain));
    }
    for await (const chains of chainsOf(source, common(site.topSitemaps, targets))) {
      for (const chain of chains) {
        const from = await robotsNaming(source, chain);
        if (from) yield rowOf({ from, text: '', kind: 'sitemap' }, chain);
      }
    }
    for await (const links of selectLinks(source, { lists: listsOf(source, holders), targets })) {
      const chains = new Map<number, Chain>();
      for await (const batch of chainsOf(source, new Set(links.map(({ urlId }) => urlId)))) {
        for (const chain of batch) chains.set(chain.start.id, chain);
      }
      yield onePerPage(links).flatMap(({ from, text, kind: linkKind, urlId }) =>
        // A redirect is reported where a page links to it.
        linkKind === 'redirect' ? [] : rowOf({ from, text, kind: linkKind }, chains.get(urlId)),
      );
    }
    yield* fragments.rows;
  }
  return { site, rows: rows(), notes: fragments.notes };
}

function* common(ids: IdSet, others: IdSet): Iterable<number> {
  for (const id of ids) if (others.has(id)) yield id;
}

/** Of a page's links to one URL, the first that has a text. */
function onePerPage(links: LinkWithIds[]): LinkWithIds[] {
  const chosen = new Map<string, LinkWithIds>();
  for (const link of links) {
    const key = `${link.fromId} ${link.urlId}`;
    if (!chosen.get(key)?.text) chosen.set(key, link);
  }
  return [...chosen.values()];
}

/** The robots.txt that names a sitemap. Its lines are no part of the graph. */
async function robotsNaming({ database, crawl }: Source, { start }: Chain): Promise<string | undefined> {
  const found = await referrersRobots(database, crawl.id, start.id);
  if (!found?.robots) return undefined;
  const file = new URL('/robots.txt', found.origin);
  return parseRobots(found.robots, '*').sitemaps.some((url) => resolveUrl(url, file) === start.url)
    ? file.href
    : undefined;
}
