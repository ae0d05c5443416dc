import type { Row } from '@crawlfleet/model';
import type { TextSection } from './body.ts';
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
  /** The page's URL with the fragment of the section that the snippet is from. Null if that has none. */
  sectionUrl: string | null;
}

export const NO_SNIPPET: Snippet = { snippet: null, snippetMatches: [], sectionUrl: null };

interface Hit {
  term: number;
  range: Range;
}

/** A heading is read this far. */
const MAX_HEADING = 120;

/** From the first heading that holds the terms, or else the first passage that holds the most, or the text's start. */
export function snippetOf(body: TextSection[], query: Term[], { url, lang }: Pick<Row, 'url' | 'lang'>): Snippet {
  let text = '';
  const sections = body.map(({ text: own, anchor }) => {
    const start = text === '' ? 0 : text.length + 1;
    text += (text === '' ? '' : ' ') + own.replace(/\s{2,}|[^\S ]/g, ' ').trim();
    return { start, anchor, heading: own.slice(0, MAX_HEADING).split('\n', 1).join('') };
  });
  if (text === '') return NO_SNIPPET;
  const telling = tellingTerms(query, lang);
  const terms = query.some((term) => isStopWord(term, languageOf(lang)))
    ? [...telling, ...asTyped(text, query)]
    : query;
  const named = sections.find(
    ({ anchor, heading }) =>
      anchor !== null && countTerms(hitsBetween(heading, 0, heading.length, telling, lang)) === telling.length,
  );
  const match: Range | undefined = named ? [named.start, named.start] : bestPassage(text, terms, lang);
  const [first, firstEnd] = match ?? [0, 0];
  const section = sections.findLast((each) => each.start <= first);
  const start = Math.max(cutBefore(text, first - LEAD), section?.start ?? 0);
  const end = Math.max(cutBefore(text, start + LENGTH), firstEnd);
  const snippet = `${start > 0 ? '…' : ''}${text.slice(start, end).trimEnd()}${end < text.length ? '…' : ''}`;
  const hits = hitsBetween(snippet, 0, snippet.length, terms, lang);
  // A URL that has a fragment already is an app's route, or a request's.
  const sectionUrl = match && section?.anchor && !url.includes('#') ? `${url}#${section.anchor}` : null;
  return { snippet, snippetMatches: merged(hits.map(({ range }) => range)), sectionUrl };
}

const countTerms = (hits: Hit[]): number => new Set(hits.map(({ term }) => term)).size;

/** The first match of the first passage that holds the most of the terms. */
function bestPassage(text: string, terms: Term[], lang: string | null): Range | undefined {
  let best = { terms: 0, range: undefined as Range | undefined };
  for (let from = 0; from < text.length && best.terms < terms.length; from += BLOCK) {
    // Blocks overlap by more than a query's length, so a phrase lies whole in one of them.
    const hits = hitsBetween(text, cutBefore(text, from), cutBefore(text, from + BLOCK + 600), terms, lang);
    for (const [at, { range }] of hits.entries()) {
      const near = hits.slice(at, at + LENGTH).filter((hit) => hit.range[0] < range[0] + LENGTH - LEAD - MAX_WORD);
      const count = countTerms(near);
      if (count > best.terms) best = { terms: count, range };
      if (count === terms.length) break;
    }
  }
  return best.range;
}

/** Without the stop words, unless there are no others. */
function tellingTerms(terms: Term[], lang: string | null): Term[] {
  const telling = terms.filter((term) => !isStopWord(term, languageOf(lang)));
  return telling.length > 0 ? telling : terms;
}

/** The whole query as a phrase, in which stop words do count. None if the text lacks it, which spares reading it all. */
function asTyped(text: string, terms: Term[]): Term[] {
  const typed = terms.map((term) => term.text).join(' ');
  return text.toLowerCase().includes(typed.toLowerCase()) ? phraseOf(typed, []) : [];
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
