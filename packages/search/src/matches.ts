import { languageOf } from './language.ts';
import { parseQuery } from './query.ts';
import { looserReadings, type Step, type Term } from './terms.ts';
import { type Token, tokensOf } from './tokens.ts';

/** As arguments for `slice`. */
export type Range = [start: number, end: number];

/** Every occurrence of a term, in order. */
export function findTerm(tokens: Token[], term: Term): Range[] {
  const fits = ({ form, stem }: Token, { forms, stems }: Step): boolean =>
    forms.some((wanted) => (term.isPrefix ? form.startsWith(wanted) : form === wanted)) ||
    (!term.isQuoted && stem !== null && stems.includes(stem));
  // The occurrences of the steps so far, by the position at which they start.
  let found = new Map<number, Range>();
  for (const [offset, step] of term.steps.entries()) {
    const longer = new Map<number, Range>();
    for (const token of tokens) {
      const start = offset === 0 ? token.start : found.get(token.position - offset)?.[0];
      if (start !== undefined && fits(token, step)) longer.set(token.position - offset, [start, token.end]);
    }
    found = longer;
    if (found.size === 0) break;
  }
  return [...found.values()];
}

/** Where the query's terms stand in `text`: in order, and never overlapping. A term that it lacks is loosened. */
export function matchRanges(text: string, query: string, lang: string | null = null): Range[] {
  const language = languageOf(lang);
  // In `my%20file`, the word is `file`.
  const tokens = tokensOf(text.replace(/%[\dA-F]{2}/g, '   '), language);
  const ranges = parseQuery(query, [language]).terms.flatMap((term) => {
    const readings = [[term], ...looserReadings(term, [language])];
    return readings.map((terms) => terms.flatMap((each) => findTerm(tokens, each))).find(({ length }) => length) ?? [];
  });
  return merged(ranges.sort(([one], [other]) => one - other));
}

export function merged(byStart: Range[]): Range[] {
  const ranges: Range[] = [];
  for (const [start, end] of byStart) {
    const last = ranges.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else ranges.push([start, end]);
  }
  return ranges;
}
