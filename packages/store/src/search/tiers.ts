import type { Term } from '@crawlfleet/search';
import { type Field, IN_TITLE, IN_URL, tokenLexeme } from './lexemes.ts';

/** One rank of results, as tsquery texts. */
export interface Tier {
  /** What the index is asked for: every match, and perhaps a few more. */
  candidates: string;
  matches: string;
  /** The matches of the tier above, which are not shown again. */
  above: string | null;
}

// Each lexeme costs a descent of the index in each window, and a few narrow the candidates enough.
const MAX_INDEX_STEPS = 5;

/** Tokens that must follow each other. Each step lists the spellings that will do. */
type Phrase = string[][];

/** First the pages whose title holds every term, then those that need their URL for some. `filters` are lexemes. */
export function tiersOf(terms: Term[], filters: string[]): Tier[] {
  const phrases = terms.map(phraseOf);
  const rarest = phrases
    .flat()
    .toSorted((one, other) => rarityOf(other) - rarityOf(one))
    .slice(0, MAX_INDEX_STEPS)
    .map((step) => [step]);
  const allOf = (wanted: Phrase[], fields: Field[]): string =>
    [...filters, ...wanted.map((phrase) => anyOf(fields.map((field) => queryOf(phrase, field))))].join(' & ');
  const inTitle = allOf(phrases, [IN_TITLE]);
  return [
    { candidates: allOf(rarest, [IN_TITLE]), matches: inTitle, above: null },
    { candidates: allOf(rarest, [IN_TITLE, IN_URL]), matches: allOf(phrases, [IN_TITLE, IN_URL]), above: inTitle },
  ];
}

function phraseOf(term: Term): Phrase {
  if ('word' in term) return [[term.word]];
  if (term.characters.length === 1) return term.characters;
  return term.characters
    .slice(1)
    .map((seconds, at) => (term.characters[at] ?? []).flatMap((first) => seconds.map((second) => first + second)));
}

/** A guess: numbers, such as the id in a URL, are rare, and otherwise longer tokens are rarer. */
function rarityOf([token = '']: string[]): number {
  return Buffer.byteLength(token) * (/\d/.test(token) ? 3 : 1);
}

function queryOf(phrase: Phrase, field: Field): string {
  return phrase.map((step) => anyOf(step.map((token) => tokenLexeme(field, token)))).join(' <-> ');
}

function anyOf(queries: string[]): string {
  return `(${queries.join(' | ')})`;
}
