// The twin of an alias: the same path on another origin of its site, which the crawl fetches in its place.
import { linesOf, toLines, urlKey, type Sql } from '@crawlfleet/database';
import { originsOf, standsIn, type Answer } from '@crawlfleet/rules';
import { originOf, siteOfUrl, withoutOrigin } from '@crawlfleet/url';

export interface OriginPair {
  site: string;
  one: string;
  other: string;
  isSame: boolean | null;
  samples: string[];
}

export interface Twin {
  id: number;
  url: string;
  depth: number;
  page: Answer | null;
  pair: OriginPair;
}

const PAIRS = `
  SELECT site, one, other, is_same AS "isSame", to_json(samples) AS samples FROM origin_pairs
  WHERE crawl_id = $1 AND site = ANY($2::text[])`;

export function originPairs(sql: Sql, crawlId: number, urls: string[]): Promise<OriginPair[]> {
  return sql.query<OriginPair>(PAIRS, [crawlId, [...new Set(urls.map(siteOfUrl))]]);
}

export const pairName = ({ one, other }: Pick<OriginPair, 'one' | 'other'>): string => `${one} ${other}`;

/** Gives, for a URL, its spellings on the origins that are not known to differ from its own. */
export function spellingsBy(pairs: OriginPair[]): (url: string) => { url: string; pair: OriginPair }[] {
  const byOrigin = new Map<string, OriginPair[]>();
  for (const pair of pairs.filter(({ isSame }) => isSame !== false))
    for (const origin of [pair.one, pair.other]) byOrigin.set(origin, [...(byOrigin.get(origin) ?? []), pair]);
  return (url) => {
    const origin = originOf(url);
    return (byOrigin.get(origin) ?? []).map((pair) => ({
      url: (pair.one === origin ? pair.other : pair.one) + withoutOrigin(url),
      pair,
    }));
  };
}

/** A pair that is not stored yet. */
export function newPair(oneUrl: string, otherUrl: string): OriginPair {
  const [one, other] = originsOf(oneUrl, otherUrl);
  return { site: siteOfUrl(oneUrl), one, other, isSame: null, samples: [] };
}

const ADMITTED = `
  SELECT u.id, u.url, u.depth,
    (SELECT json_build_object('state', state, 'code', code, 'kind', kind) FROM pages
     WHERE crawl_id = $1 AND url_id = u.id) AS page
  FROM (SELECT ${linesOf('$2')}::uuid AS key) wanted
  CROSS JOIN LATERAL (SELECT * FROM urls WHERE key = wanted.key LIMIT 1) u
  WHERE u.left_out IS NULL AND u.kind = 'page'`;

const rankOf = ({ page, pair }: Twin): number => (page ? (standsIn(page) ? (pair.isSame ? 0 : 1) : 3) : 2);

/** By URL, for those that have one. Of several, the one that can best stand for it. */
export async function twinsOf(
  sql: Sql,
  crawlId: number,
  urls: string[],
  pairs?: OriginPair[],
): Promise<Map<string, Twin>> {
  const spellingsOf = spellingsBy(pairs ?? (await originPairs(sql, crawlId, urls)));
  const keys = urls.flatMap(spellingsOf).map(({ url }) => urlKey(crawlId, url));
  if (keys.length === 0) return new Map();
  const rows = await sql.query<Omit<Twin, 'pair'>>(ADMITTED, [crawlId, toLines(keys)]);
  const stored = new Map(rows.map((row) => [row.url, row]));
  return new Map(
    urls.flatMap((url) =>
      spellingsOf(url)
        .flatMap(({ url: spelling, pair }) => {
          const row = stored.get(spelling);
          return row ? { ...row, pair } : [];
        })
        .sort((one, other) => rankOf(one) - rankOf(other) || one.id - other.id)
        .slice(0, 1)
        .map((twin) => [url, twin] as const),
    ),
  );
}
