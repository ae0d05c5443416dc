import { languageOf } from './language.ts';
import { findTerm, merged, type Range } from './matches.ts';
import { isStopWord, phraseOf, type Term } from './terms.ts';
import { tokensOf } from './tokens.ts';

const LENGTH = 200;
/** Shown before the first match. */
const LEAD = 50;
/** A long text is read this much at a time, and only as far as a passage with every term. */
const BLOCK = 2000;
/** A cut moves this far at most to fall on a space. */
const MAX_WORD = 30;

export interface Snippet {
  /** Plain text around the match. Null if the page has no indexed text. */
  snippet: string | null;
  /** Where the query's terms stand in it, as arguments for `slice`. */
  snippetMatches: Range[];
}

export const NO_SNIPPET: Snippet = { snippet: null, snippetMatches: [] };

interface Hit {
  term: number;
  range: Range;
}

/** The first passage that holds the most of the terms, or the text's start if it has none. */
export function snippetOf(body: string, query: Term[], lang: string | null): Snippet {
  const text = body.replace(/\s{2,}|[^\S ]/g, ' ').trim();
  if (text === '') return NO_SNIPPET;
  const terms = steeringTerms(text, query, lang);
  let best = { terms: 0, hits: [] as Hit[] };
  for (let from = 0; from < text.length && best.terms < terms.length; from += BLOCK) {
    // Blocks overlap by more than a query's length, so a phrase lies whole in one of them.
    const hits = hitsBetween(text, cutBefore(text, from), cutBefore(text, from + BLOCK + 600), terms, lang);
    for (const [at, { range }] of hits.entries()) {
      const near = hits.slice(at, at + LENGTH).filter((hit) => hit.range[0] < range[0] + LENGTH - LEAD - MAX_WORD);
      const count = new Set(near.map(({ term }) => term)).size;
      if (count > best.terms) best = { terms: count, hits: hits.slice(at) };
      if (count === terms.length) break;
    }
  }
  const [first, firstEnd] = best.hits[0]?.range ?? [0, 0];
  const start = cutBefore(text, first - LEAD);
  const end = Math.max(cutBefore(text, start + LENGTH), firstEnd);
  const lead = start > 0 ? '…' : '';
  const snippet = `${lead}${text.slice(start, end).trimEnd()}${end < text.length ? '…' : ''}`;
  const hits = hitsBetween(snippet, 0, snippet.length, terms, lang);
  return { snippet, snippetMatches: merged(hits.map(({ range }) => range)) };
}

/** Stop words count only in the whole query as it was typed, or if it has no other words. */
function steeringTerms(text: string, terms: Term[], lang: string | null): Term[] {
  const telling = terms.filter((term) => !isStopWord(term, languageOf(lang)));
  if (telling.length === terms.length) return terms;
  const typed = terms.map((term) => term.text).join(' ');
  const phrase = text.toLowerCase().includes(typed.toLowerCase()) ? phraseOf(typed, []) : [];
  return [...(telling.length > 0 ? telling : terms), ...phrase];
}

function hitsBetween(text: string, from: number, to: number, terms: Term[], lang: string | null): Hit[] {
  const tokens = tokensOf(text.slice(from, to), languageOf(lang));
  return terms
    .flatMap((each, term) =>
      findTerm(tokens, each).map(([start, end]): Hit => ({ term, range: [from + start, from + end] })),
    )
    .sort((one, other) => one.range[0] - other.range[0]);
}

/** The start of the word at `at`. In text without spaces, that of the character. */
function cutBefore(text: string, at: number): number {
  if (at <= 0 || at >= text.length) return at <= 0 ? 0 : text.length;
  const from = Math.max(at - MAX_WORD, 0);
  const space = text.slice(from, at).lastIndexOf(' ');
  if (space >= 0 || from === 0) return from + space + 1;
  return /[\udc00-\udfff]/.test(text.charAt(at)) ? at - 1 : at;
}
