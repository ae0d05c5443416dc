import type { Sql } from '@crawlfleet/database';
import { UsageError } from '@crawlfleet/model';
import { loosen, type Language, type Query } from '@crawlfleet/search';
import { findMatches, type Match } from './find-matches.ts';
import { filterQuery } from './lexemes.ts';
import { tiersOf, widestTier, type Wanted } from './tiers.ts';

export interface TitleSearch {
  query: Query;
  languages: Language[];
  crawlId?: number;
  /** As a person types it. */
  host?: string;
  limit: number;
  cursor?: string;
}

export interface TitleMatches {
  matches: { crawlId: number; urlId: number }[];
  next: string | null;
}

interface Cursor {
  rank: number;
  position: number;
  /** The indexes of the terms that the first page loosened. Later pages keep to that, whatever has been crawled since. */
  loosened: number[];
}

/** Matches in titles and URLs, tier by tier, and within a tier the page that was read first. Needs a transaction. */
export async function titleMatches(sql: Sql, search: TitleSearch): Promise<TitleMatches> {
  const { query, languages, limit } = search;
  const start = parseCursor(search.cursor || '0-0');
  const wanted = { ...query, filters: filterQuery(query, search.crawlId, search.host) };
  if (query.terms.length === 0 && query.sites.length === 0) return { matches: [], next: null };

  const page = await readPage(sql, wanted, languages, start, limit);
  if (page.matches.length > 0 || search.cursor) return page;
  const loosened = await termsToLoosen(sql, wanted, languages);
  return loosened.length > 0 ? readPage(sql, wanted, languages, { ...start, loosened }, limit) : page;
}

async function readPage(
  sql: Sql,
  wanted: Wanted,
  languages: Language[],
  start: Cursor,
  limit: number,
): Promise<TitleMatches> {
  const terms = wanted.terms.flatMap((term, at) => (start.loosened.includes(at) ? loosen(term, languages) : term));
  const tiers = tiersOf({ ...wanted, terms });
  // One match more than is shown tells whether there is a next page.
  const found: (Match & { rank: number })[] = [];
  for (const [rank, tier] of tiers.entries()) {
    // Terms without stems make two tiers the same.
    if (rank < start.rank || found.length > limit || tier.matches === tiers[rank - 1]?.matches) continue;
    const after = rank === start.rank ? start.position : 0;
    for (const match of await findMatches(sql, tier, after, limit + 1 - found.length)) found.push({ ...match, rank });
  }
  const last = found.length > limit ? found[limit - 1] : undefined;
  return {
    matches: found.slice(0, limit).map(({ crawlId, urlId }) => ({ crawlId, urlId })),
    next: last ? [last.rank, last.position, ...start.loosened].join('-') : null,
  };
}

/** The indexes of the terms that find nothing by themselves, and have a looser reading. */
async function termsToLoosen(sql: Sql, { terms, filters }: Wanted, languages: Language[]): Promise<number[]> {
  const indexes: number[] = [];
  for (const [at, term] of terms.entries()) {
    if (loosen(term, languages)[0] === term) continue;
    const alone = widestTier({ terms: [term], excluded: [], filters });
    if ((await findMatches(sql, alone, 0, 1)).length === 0) indexes.push(at);
  }
  return indexes;
}

function parseCursor(cursor: string): Cursor {
  if (!/^[0-4]-\d{1,15}(?:-\d{1,3}){0,250}$/.test(cursor)) {
    throw new UsageError('bad_cursor', 'The cursor is not the "next" value of an earlier search.', 'cursor');
  }
  const [rank = 0, position = 0, ...loosened] = cursor.split('-').map(Number);
  return { rank, position, loosened };
}
