// A query as tiers of tsqueries, the best first. A page belongs to the first tier that it matches.
import { parseHost } from '@crawlfleet/model';
import {
  ANY_PORT,
  anyOf,
  crawlLexeme,
  exactTitleLexeme,
  hostLexeme,
  idfOf,
  IN_TITLE,
  IN_URL,
  KEY_MARKS,
  keysOf,
  languageLexeme,
  lengthLexemes,
  patternOf,
  phraseOf,
  portLexeme,
  prefixesOf,
  splitStem,
  tokenLexeme,
  tokensOf,
  type Field,
  type Query,
  type RatedTerm,
  type Site,
  type Step,
  type Term,
} from '@crawlfleet/search';

export interface Tier {
  /** What the index is asked for: every match, and perhaps a few more. */
  candidates: string;
  matches: string;
  hasPrefix: boolean;
}

export interface TextTier extends Tier {
  /** Patterns for a page's sequence, and a tsquery of each excluded one's words. */
  phrases: { wanted: string[]; excluded: string[]; excludedWords: string[] };
}

export interface Wanted<T extends Term = Term> {
  terms: T[];
  excluded: Term[];
  /** Tsqueries that a page must all match, whatever its words. */
  filters: string[];
}

// Each lexeme costs a descent of the index in each window, and a few narrow the candidates enough.
const FEW = 5;
const few = (queries: string[]): string[] => [...new Set(queries)].slice(0, FEW);

const allOf = (...queries: string[][]): string => `(${queries.flat().join(' & ')})`;

export const textOf = (terms: Term[]): string => terms.map(({ text }) => text).join(' ');

/** `host` is as a person types it. */
export function filtersOf({ sites, excludedSites }: Query, crawlId?: number, host?: string): string[] {
  const withAndWithoutWww = (name: string): string[] => ['', 'www.'].map((www) => www + name.replace(/^www\./, ''));
  const onPort = (port: string): string =>
    anyOf([portLexeme(port), ...(port === '80' || port === '443' ? [`!${ANY_PORT}`] : [])]);
  const onSite = ({ host: name, port }: Site): string =>
    allOf([anyOf([...withAndWithoutWww(name), `.${name}`].map(hostLexeme))], port ? [onPort(port)] : []);
  const onSites = (some: Site[]): string => anyOf(some.map(onSite));
  return [
    crawlId === undefined ? [] : crawlLexeme(crawlId),
    host ? anyOf(withAndWithoutWww(parseHost(host)).map(hostLexeme)) : [],
    sites.length > 0 ? onSites(sites) : [],
    excludedSites.length > 0 ? `!${onSites(excludedSites)}` : [],
  ].flat();
}

/**
 * In order: the title is the query; it is the query but for word forms, order and numbers; it holds every term as
 * typed; it holds them in some form; the URL is needed for some.
 */
export function titleTiers(wanted: Wanted): Tier[] {
  if (wanted.terms.length === 0) return [titleTier(wanted)];
  const text = textOf(wanted.terms);
  const length = lengthLexemes(tokensOf(text, 'en'));
  const asTyped = wanted.terms.map((term) => ({ ...term, isQuoted: true }));
  const inTitle = (terms: Term[], ...lengths: string[]): Tier =>
    titleTier({ ...wanted, terms, filters: [...wanted.filters, ...lengths] }, [IN_TITLE]);
  return [
    inTitle([...asTyped, ...phraseOf(text, [])], length.exact),
    inTitle(wanted.terms, length.withoutNumbers),
    inTitle(asTyped),
    inTitle(wanted.terms),
    titleTier(wanted),
  ];
}

const ANYWHERE: Field[] = [IN_TITLE, IN_URL];

export function titleTier({ terms, excluded, filters }: Wanted, fields = ANYWHERE): Tier {
  const queryOf = (term: Term, within: Field[]): string =>
    anyOf(within.map((field) => term.steps.map((step) => titleStep(term, step, field, true)).join(' <-> ')));
  const rarest = terms
    .flatMap((term) => term.steps.map((step) => ({ term, step })))
    .sort((one, other) => rarityOf(other.step) - rarityOf(one.step))
    .map(({ term, step }) => anyOf(fields.map((field) => titleStep(term, step, field, false))));
  const required = terms.map((term) => queryOf(term, fields));
  const without = excluded.map((term) => `!${queryOf(term, ANYWHERE)}`);
  return {
    candidates: allOf(filters, few(rarest), few(without)),
    matches: allOf(filters, required, without),
    hasPrefix: terms.some(({ isPrefix }) => isPrefix),
  };
}

/** A guess: numbers, such as the id in a URL, are rare, and otherwise longer tokens are rarer. */
const rarityOf = ({ forms: [token = ''] }: Step): number => Buffer.byteLength(token) * (/\d/.test(token) ? 3 : 1);

/** A word that is its own stem is stored only as a form, and to be exact that needs the page's language. */
function titleStep(term: Term, { forms, stems }: Step, field: Field, isExact: boolean): string {
  const byStem = (term.isQuoted ? [] : stems).flatMap((stem) => {
    const { root, language } = splitStem(stem);
    return [tokenLexeme(field, stem), tokenLexeme(field, root) + (isExact ? ` & ${languageLexeme(language)}` : '')];
  });
  return anyOf([...forms.map((form) => tokenLexeme(field, form) + (term.isPrefix ? ':*' : '')), ...byStem]);
}

/** Leaves out the prefixes that over this `share` of pages have, which are slow to gather. The first term always stays. */
export const withoutCommonPrefixes = (terms: RatedTerm[], share: number): RatedTerm[] =>
  terms.filter(({ isPrefix, idf }, at) => at === 0 || !isPrefix || idf > idfOf(share * 1000, 1000));

/**
 * By how high a page is likely to score: its title is what was `typed`; it holds the terms; they are much used; the
 * rarest is; the rest. `wanted` has the rarest term first.
 */
export function textTiers(wanted: Wanted<RatedTerm>, typed: string): TextTier[] {
  const narrowing = withoutCommonPrefixes(wanted.terms, 0.2);
  const marked = (count: number, mark: string): TextTier => {
    const marks = few(wanted.terms.slice(0, count).flatMap((term) => textSteps(term, mark)));
    const unmarked = narrowing.filter((term) => !textSteps(term, mark).every((step) => marks.includes(step)));
    return textTier({ ...wanted, filters: [...marks, ...wanted.filters] }, marks.length < FEW ? unmarked : []);
  };
  return [
    textTier({ ...wanted, filters: [exactTitleLexeme(typed), ...wanted.filters] }, []),
    marked(wanted.terms.length, KEY_MARKS.inTitle),
    marked(wanted.terms.length, KEY_MARKS.heavy),
    marked(1, KEY_MARKS.heavy),
    textTier(wanted, narrowing),
  ];
}

/** The index is asked only for the filters and the `narrowing` terms. */
export function textTier({ terms, excluded, filters }: Wanted, narrowing = terms): TextTier {
  const isPhrase = ({ isQuoted, steps }: Term): boolean => isQuoted || steps.length > 1;
  const wordsOf = (term: Term): string => allOf(textSteps(term));
  const stepsOf = (some: Term[]): string[] => some.flatMap((term) => textSteps(term));
  const without = excluded.filter((term) => !isPhrase(term)).map((term) => `!${wordsOf(term)}`);
  const candidates = allOf(filters, few(stepsOf(narrowing)), few(without));
  return {
    candidates,
    matches: allOf(filters, stepsOf(terms), without),
    hasPrefix: candidates.includes("':*"),
    phrases: {
      wanted: terms.filter(isPhrase).map(patternOf),
      excluded: excluded.filter(isPhrase).map(patternOf),
      excludedWords: excluded.filter(isPhrase).map(wordsOf),
    },
  };
}

export function textSteps(term: Term, mark = KEY_MARKS.any): string[] {
  const prefixes = prefixesOf(term).map((prefix) => `'${mark}${prefix}':*`);
  return term.steps.map((step) => anyOf([...keysOf(step).map((key) => `'${mark}${key}'`), ...prefixes]));
}
