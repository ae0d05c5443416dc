// Search in text goes in rounds. Each takes a bounded number of candidates, the likeliest first, and orders them by
// BM25F. So a common word costs little more than a rare one, and paging still reaches every match.
import type { Sql } from '@crawlfleet/database';
import { idfOf, loosen, scoreOf, type RatedTerm, type Term } from '@crawlfleet/search';
import { PLAN_FOR_WINDOWS } from './find-matches.ts';
import { filterQuery } from './lexemes.ts';
import { findCandidates, frequencyOf, hasMatch, type Candidate, type CandidateSearch } from './text-candidates.ts';
import { formatTextCursor, type TextCursor } from './text-cursor.ts';
import { conditionsOf, tiersOf } from './text-queries.ts';
import { titleCandidates } from './title-candidates.ts';
import type { TitleMatches, TitleSearch } from './title-matches.ts';

const ROUND = 500;

export interface TextMatches extends TitleMatches {
  /** What was looked for in the end. */
  terms: Term[];
}

export async function textMatches(sql: Sql, search: TitleSearch, start: TextCursor): Promise<TextMatches> {
  await sql.query(PLAN_FOR_WINDOWS);
  const plan = await planOf(sql, search, start.lastText);
  const { terms } = plan;
  const matches: Candidate[] = [];
  for (let cursor = start; cursor.tier < plan.tiers.length || cursor.titles !== null;) {
    const text = await findCandidates(sql, plan, cursor, ROUND);
    const titles = await titleCandidates(sql, search, plan, cursor, ROUND);
    const left = ranked(terms, [...text.candidates, ...titles.candidates]).slice(cursor.shown);
    const room = search.limit - matches.length;
    matches.push(...left.slice(0, room));
    if (left.length > room)
      return { matches, terms, next: formatTextCursor({ ...cursor, shown: cursor.shown + room }) };
    cursor = { ...cursor, ...text.next, titles: titles.next, shown: 0 };
  }
  return { matches, terms, next: null };
}

async function planOf(sql: Sql, search: TitleSearch, last: number): Promise<CandidateSearch & { terms: RatedTerm[] }> {
  const { query, languages, crawlId, host } = search;
  const filters = filterQuery(query, crawlId, host);
  const wanted: Term[] = [];
  for (const term of query.terms) {
    const looser = loosen(term, languages);
    const stays = looser[0] === term || (await hasMatch(sql, last, conditionsOf([term], [], filters)));
    wanted.push(...(stays ? [term] : looser));
  }
  const terms: RatedTerm[] = [];
  for (const term of wanted) {
    // A single term's rarity changes no order.
    const { matches, pages } = wanted.length > 1 ? await frequencyOf(sql, last, term) : { matches: 0, pages: 1 };
    terms.push({ ...term, idf: idfOf(matches, pages) });
  }
  const rarestFirst = terms.toSorted((one, other) => other.idf - one.idf);
  const tiers = tiersOf(rarestFirst, query.terms.map(({ text }) => text).join(' '));
  return { last, terms, tiers, conditions: conditionsOf(rarestFirst, query.excluded, filters) };
}

/** An exact title comes first. Equals stay in the order that they were found. */
function ranked(terms: RatedTerm[], candidates: Candidate[]): Candidate[] {
  return candidates
    .map((candidate) => ({ ...candidate, score: scoreOf(terms, candidate.weights, candidate.isAsTyped) }))
    .sort((one, other) => Number(other.isExactTitle) - Number(one.isExactTitle) || other.score - one.score);
}
