// A word also matches the start of a word in a title, where the title then holds the whole query: `perf tips`.
import { completed, IN_TITLE, KEY_MARKS, type RatedTerm } from '@crawlfleet/search';
import type { Scored } from './rank.ts';
import {
  textSteps,
  textTier,
  titleTier,
  withoutCommonPrefixes,
  type TextTier,
  type Tier,
  type Wanted,
} from './tiers.ts';
import type { Match } from './walk.ts';

export interface Tiers<T extends Tier = Tier> {
  all: T[];
  /** Which of them has the completed titles, if any does. */
  completed?: number;
}

/**
 * What a completed title's score is multiplied by: if no title holds the whole words; if one does; and for a lone word,
 * which says little of a title that it only begins, as `cos` does "Costs".
 */
const SHARES = { best: 1.1, second: 0.95, lone: 0.5 };

/** Several words that all begin words of a title name that page, so it comes `early`. One word begins too many. */
function withTier<T extends Tier>(tiers: T[], { terms }: Wanted, early: number, tier: () => T): Tiers<T> {
  if (terms.every((term) => completed(term) === term)) return { all: tiers };
  const at = terms.length > 1 ? early : tiers.length;
  return { all: tiers.toSpliced(at, 0, tier()), completed: at };
}

/** Before the pages that need their URL. */
export const withCompletedTitles = (tiers: Tier[], wanted: Wanted): Tiers =>
  withTier(tiers, wanted, tiers.length - 1, () =>
    titleTier({ ...wanted, terms: wanted.terms.map(completed) }, [IN_TITLE]),
  );

/** After the pages whose titles hold the whole words. `wanted` has the rarest term first. */
export const withCompletedTexts = (tiers: TextTier[], wanted: Wanted<RatedTerm>): Tiers<TextTier> =>
  withTier(tiers, wanted, 2, () => {
    const starts = wanted.terms.map((term) => ({ ...term, ...completed(term) }));
    const terms = wanted.terms.filter((term) => !completed(term).isPrefix);
    const inTitle = (some: RatedTerm[]): TextTier => {
      const marks = some.flatMap((term) => textSteps(term, KEY_MARKS.inTitle));
      return textTier({ ...wanted, terms, filters: [...marks, ...wanted.filters] }, []);
    };
    // Only a word that nearly every page has is in many titles.
    const { candidates, hasPrefix } = inTitle(withoutCommonPrefixes(starts, 0.9));
    return { ...inTitle(starts), candidates, hasPrefix };
  });

/** Scores each match by the terms as its tier read them. */
export async function scoreTiers(
  matches: Match[],
  tiers: Tiers,
  terms: RatedTerm[],
  score: (matches: Match[], terms: RatedTerm[]) => Promise<Scored[]>,
): Promise<(Scored & { terms: RatedTerm[] })[]> {
  const hasWholeTitle = matches.some(({ next }) => next.tier < (tiers.completed ?? 0));
  const share = SHARES[terms.length === 1 ? 'lone' : hasWholeTitle ? 'second' : 'best'];
  const starts = terms.map((term) => ({ ...completed(term), idf: term.idf * share }));
  const scoreSome = async (isCompleted: boolean, read: RatedTerm[]): Promise<(Scored & { terms: RatedTerm[] })[]> => {
    const some = matches.filter(({ next }) => (next.tier === tiers.completed) === isCompleted);
    return (await score(some, read)).map((page) => ({ ...page, terms: read }));
  };
  return [...(await scoreSome(false, terms)), ...(await scoreSome(true, starts))];
}
