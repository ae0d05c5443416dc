import { phraseOf, splitStem, type Step, type Term, tokensOf } from '@crawlfleet/search';
import { anyOf, type Field, IN_TITLE, IN_URL, languageLexeme, lengthLexemes, tokenLexeme } from './lexemes.ts';

/** One rank of results, as tsquery texts. */
export interface Tier {
  /** What the index is asked for: every match, and perhaps a few more. */
  candidates: string;
  matches: string;
  /** The matches of the tiers above, which are not shown again. */
  above: string | null;
  hasPrefix: boolean;
}

export interface Wanted {
  terms: Term[];
  excluded: Term[];
  /** From `filterQuery`. */
  filters: string[];
}

/** Where a term is looked for, and whether other forms of its word count. */
interface Reach {
  fields: Field[];
  byStem: boolean;
}

const TITLE_AS_TYPED: Reach = { fields: [IN_TITLE], byStem: false };
const TITLE: Reach = { fields: [IN_TITLE], byStem: true };
const ANYWHERE: Reach = { fields: [IN_TITLE, IN_URL], byStem: true };

// Each lexeme costs a descent of the index in each window, and a few narrow the candidates enough.
const MAX_INDEX_STEPS = 5;

/**
 * In order: the title is the query; it is the query but for word forms, order and numbers; it holds every term as
 * typed; it holds them in some form; the URL is needed for some.
 */
export function tiersOf(wanted: Wanted): Tier[] {
  if (wanted.terms.length === 0) return [widestTier(wanted)];
  const text = wanted.terms.map((term) => term.text).join(' ');
  const length = lengthLexemes(tokensOf(text, 'en'));
  const withLength = (lexeme: string): Wanted => ({ ...wanted, filters: [...wanted.filters, lexeme] });
  const tiers = [
    tierOf({ ...withLength(length.exact), terms: [...wanted.terms, ...phraseOf(text, [])] }, TITLE_AS_TYPED),
    tierOf(withLength(length.withoutNumbers), TITLE),
    tierOf(wanted, TITLE_AS_TYPED),
    tierOf(wanted, TITLE),
    widestTier(wanted),
  ];
  return tiers.map((tier, rank) => ({
    ...tier,
    above: rank === 0 ? null : anyOf(tiers.slice(0, rank).map(({ matches }) => matches)),
  }));
}

/** Every match, whatever its rank. */
export function widestTier(wanted: Wanted): Tier {
  return tierOf(wanted, ANYWHERE);
}

function tierOf({ terms, excluded, filters }: Wanted, reach: Reach): Tier {
  const rarest = terms
    .flatMap((term) => term.steps.map((step) => ({ term, step })))
    .sort((one, other) => rarityOf(other.step) - rarityOf(one.step))
    .map(({ term, step }) => anyOf(reach.fields.flatMap((field) => lexemesOf(term, step, field, reach))));
  const without = excluded.map((term) => `!${queryOf(term, ANYWHERE)}`);
  const narrowing = [...new Set(rarest)].slice(0, MAX_INDEX_STEPS);
  return {
    candidates: [...filters, ...narrowing, ...without.slice(0, MAX_INDEX_STEPS)].join(' & '),
    matches: [...filters, ...terms.map((term) => queryOf(term, reach)), ...without].join(' & '),
    above: null,
    hasPrefix: terms.some(({ isPrefix }) => isPrefix),
  };
}

/** A guess: numbers, such as the id in a URL, are rare, and otherwise longer tokens are rarer. */
function rarityOf({ forms: [token = ''] }: Step): number {
  return Buffer.byteLength(token) * (/\d/.test(token) ? 3 : 1);
}

const stemsOf = (term: Term, step: Step, { byStem }: Reach): string[] => (byStem && !term.isQuoted ? step.stems : []);

function formLexemes(term: Term, step: Step, field: Field): string[] {
  return step.forms.map((form) => tokenLexeme(field, form) + (term.isPrefix ? ':*' : ''));
}

/** A page that fits the step has one of these. A word that is its own stem is stored only as a form. */
function lexemesOf(term: Term, step: Step, field: Field, reach: Reach): string[] {
  const stems = stemsOf(term, step, reach).flatMap((stem) => [stem, splitStem(stem).root]);
  return [...formLexemes(term, step, field), ...stems.map((stem) => tokenLexeme(field, stem))];
}

function queryOf(term: Term, reach: Reach): string {
  const stepQuery = (step: Step, field: Field): string => {
    const byStem = stemsOf(term, step, reach).flatMap((stem) => {
      const { root, language } = splitStem(stem);
      return [tokenLexeme(field, stem), `${tokenLexeme(field, root)} & ${languageLexeme(language)}`];
    });
    return anyOf([...formLexemes(term, step, field), ...byStem]);
  };
  return anyOf(reach.fields.map((field) => term.steps.map((step) => stepQuery(step, field)).join(' <-> ')));
}
