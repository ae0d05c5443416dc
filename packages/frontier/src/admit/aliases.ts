// Finds the links whose twins the crawl has already. `settleAliases` decides later whether they stay left out.
import { linesOf, toLines, type Crawl, type Sql, type Statement } from '@crawlfleet/database';
import { newPair, originPairs, pairName, spellingsBy, twinsOf, type OriginPair, type Twin } from '@crawlfleet/queries';
import { mayBeAlias, standsIn } from '@crawlfleet/rules';
import { mayBeAliases, originOf, siteOfUrl } from '@crawlfleet/url';
import type { Wanted } from './wanted.ts';

export type Alias = Pick<Twin, 'url' | 'pair'>;

/** Bounds the pairs of a host whose links name many ports. */
const MOST_ORIGINS = 8;

const KNOWN_ORIGINS = `
  SELECT found.* FROM (SELECT ${linesOf('$2')} AS host) wanted CROSS JOIN LATERAL (
    SELECT origin, false AS "hasPassword" FROM origins WHERE host = wanted.host AND crawl_id = $1
    UNION ALL SELECT origin, credentials <> '{}' FROM seed_origins WHERE crawl_id = $1 AND host = wanted.host) found`;

/** The pairs of origins that these URLs may belong to. For most sites there are none, which one query shows. */
export async function pairsAround(sql: Sql, crawlId: number, urls: string[]): Promise<OriginPair[]> {
  const sites = new Map<string, Set<string>>();
  for (const origin of new Set(urls.map(originOf))) {
    const site = siteOfUrl(`${origin}/`);
    sites.set(site, (sites.get(site) ?? new Set<string>()).add(origin));
  }
  if (sites.size === 0) return [];
  const hosts = [...sites.keys()].flatMap((site) => [site, `www.${site}`]);
  const known = await sql.query<{ origin: string; hasPassword: boolean }>(KNOWN_ORIGINS, [crawlId, toLines(hosts)]);
  for (const { origin, hasPassword } of known) {
    if (hasPassword) sites.delete(siteOfUrl(`${origin}/`));
    else if (!origin.includes('@')) sites.get(siteOfUrl(`${origin}/`))?.add(origin);
  }
  const pairs = [...sites.values()].flatMap((origins) =>
    origins.size > MOST_ORIGINS
      ? []
      : [...origins].flatMap((one, at, all) =>
          all.slice(at + 1).flatMap((other) => (mayBeAliases(one, other) ? newPair(`${one}/`, `${other}/`) : [])),
        ),
  );
  if (pairs.length === 0) return [];
  const stored = await originPairs(sql, crawlId, urls);
  const byName = new Map([...pairs, ...stored].map((pair) => [pairName(pair), pair]));
  return [...byName.values()].filter(({ isSame }) => isSame !== false);
}

/** Of links that the rules admit, those that have a twin, which may be an earlier one of them. By URL. */
export async function findAliases(
  sql: Sql,
  { id, settings }: Pick<Crawl, 'id' | 'settings'>,
  links: Wanted[],
): Promise<Map<string, Alias>> {
  const aliases = new Map<string, Alias>();
  if (settings.keepAliases) return aliases;
  const urls = links.map(({ url }) => url);
  const pairs = await pairsAround(sql, id, urls);
  if (pairs.length === 0) return aliases;
  const twins = await twinsOf(sql, id, urls, pairs);
  const spellingsOf = spellingsBy(pairs);
  const admitted = new Set<string>();
  for (const link of links) {
    const stored = twins.get(link.url);
    const twin = stored && (!stored.page || standsIn(stored.page)) ? stored : undefined;
    const found = twin ?? spellingsOf(link.url).find(({ url }) => admitted.has(url));
    if (found && !link.request && mayBeAlias(link, settings)) aliases.set(link.url, found);
    else admitted.add(link.url);
  }
  return aliases;
}

const NOTE_PAIRS = `
  INSERT INTO origin_pairs (crawl_id, site, one, other)
  SELECT $1, site, one, other FROM json_to_recordset($2::json) AS pair (site text, one text, other text)
  ORDER BY site, one, other ON CONFLICT DO NOTHING`;

export function notePairs(crawlId: number, aliases: Map<string, Alias>): Statement[] {
  const pairs = new Set(Array.from(aliases.values(), ({ pair }) => pair));
  return pairs.size > 0 ? [[NOTE_PAIRS, [crawlId, JSON.stringify([...pairs])]]] : [];
}
