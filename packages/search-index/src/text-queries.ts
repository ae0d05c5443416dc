// A query as conditions on text_entries.
import { exactTitleLexeme, KEY_MARKS, keysOf, patternOf, prefixesOf, type Term } from '@crawlfleet/search';
import { anyOf } from './lexemes.ts';

export interface Conditions {
  /** A tsquery for the index: every match, and perhaps a few more. */
  candidates: string;
  /** A tsquery. */
  matches: string;
  /** Patterns that the sequence must hold. */
  phrases: string[];
  /** A page must not match both parts of any of these. */
  excludedPhrases: { terms: string; pattern: string }[];
}

// Each lexeme costs a descent of the index in each window, and a few narrow the candidates enough.
const MAX_INDEX_STEPS = 6;

export const allOf = (queries: string[]): string => `(${queries.join(' & ')})`;

const isPhrase = ({ isQuoted, steps }: Term): boolean => isQuoted || steps.length > 1;

function stepsOf(term: Term, mark = KEY_MARKS.any): string[] {
  const prefixes = prefixesOf(term).map((prefix) => `'${mark}${prefix}':*`);
  return term.steps.map((step, at) =>
    anyOf([...keysOf(step).map((key) => `'${mark}${key}'`), ...(at === term.steps.length - 1 ? prefixes : [])]),
  );
}

/** `terms` are the rarest first, and `filters` are tsqueries. */
export function conditionsOf(terms: Term[], excluded: Term[] = [], filters: string[] = []): Conditions {
  const required = terms.flatMap((term) => stepsOf(term));
  const forbidden = excluded.filter((term) => !isPhrase(term)).map((term) => `!${allOf(stepsOf(term))}`);
  return {
    candidates: allOf([...filters, ...required.slice(0, MAX_INDEX_STEPS), ...forbidden.slice(0, MAX_INDEX_STEPS)]),
    matches: allOf([...filters, ...required, ...forbidden]),
    phrases: terms.filter(isPhrase).map(patternOf),
    excludedPhrases: excluded
      .filter(isPhrase)
      .map((term) => ({ terms: allOf(stepsOf(term)), pattern: patternOf(term) })),
  };
}

/**
 * Divides the matches by how high they are likely to score: the exact title, then the terms in the title, then much
 * used. Each tier is a tsquery, and the last takes all that are left. `terms` are the rarest first.
 */
export function tiersOf(terms: Term[], typed: string): string[] {
  const marked = (some: Term[], mark: string): string =>
    allOf(some.flatMap((term) => stepsOf(term, mark)).slice(0, MAX_INDEX_STEPS));
  const rarest = terms.slice(0, 1);
  const tiers = [
    exactTitleLexeme(typed),
    marked(terms, KEY_MARKS.inTitle),
    marked(terms, KEY_MARKS.heavy),
    marked(rarest, KEY_MARKS.heavy),
    marked(rarest, KEY_MARKS.any),
  ];
  return [...new Set(tiers)];
}
