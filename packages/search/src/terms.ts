import { hanVariants } from './han-variants.ts';
import { type Language, LANGUAGES } from './language.ts';
import { charactersOf, partsOf, type Piece, piecesOf } from './pieces.ts';
import { stopWordsOf } from './stop-words.ts';
import { wordOf } from './words.ts';

/** What may stand at one position: any of these will do. */
export interface Step {
  forms: string[];
  stems: string[];
}

/** One thing that a page must hold: a word, a run of characters or a phrase. */
export interface Term {
  /** As typed. */
  text: string;
  /** At consecutive positions. */
  steps: Step[];
  /** Only its forms match, and not its stems. */
  isQuoted: boolean;
  /** Its one word also matches the start of a longer one. */
  isPrefix: boolean;
}

// Shorter starts match too much, and 123 is not the start of 1234.
const PREFIX = /^(?=.*\p{L})[\p{L}\p{M}\p{N}_]{3,}$/u;

/** A term for each word and each run. */
export function termsOf(text: string, languages: Language[]): Term[] {
  return Array.from(piecesOf(text), (piece) => ({
    text: piece.text,
    steps: piece.isRun ? stepsOfRun(piece, false) : stepsOfWord(piece, languages),
    isQuoted: false,
    isPrefix: false,
  })).filter(({ steps }) => steps.length > 0);
}

/** One term for all of the text, as it stands. None if it has no word. */
export function phraseOf(text: string, languages: Language[]): Term[] {
  const pieces = [...piecesOf(text)];
  const steps = pieces.flatMap((piece, at) => {
    if (piece.isRun) return stepsOfRun(piece, at < pieces.length - 1);
    return (pieces.length > 1 ? partsOf(piece) : [piece]).flatMap((word) => stepsOfWord(word, languages));
  });
  return steps.length > 0 ? [{ text, steps, isQuoted: true, isPrefix: false }] : [];
}

/** A stop word is searched for, but says nothing of what a passage is about. */
export const isStopWord = ({ isQuoted, steps }: Term, language: Language): boolean =>
  !isQuoted && steps.length === 1 && stopWordsOf(language).includes(steps[0]?.forms[0] ?? '');

function asPrefix(term: Term): Term {
  const isWord = !term.isQuoted && !term.isPrefix && term.steps.some(({ stems }) => stems.length > 0);
  return isWord && PREFIX.test(term.text) ? { ...term, isPrefix: true } : term;
}

/** The term as the start of a word in a title, or the term itself if it cannot be one. `the` does not begin "Theory". */
export const completed = (term: Term): Term => (isStopWord(term, 'en') ? term : asPrefix(term));

/**
 * What to try, in order, for a term that finds nothing: a word as a prefix, then `snake_case` as its parts, and a run as
 * its dictionary words.
 */
export function looserReadings(term: Term, languages: Language[] = LANGUAGES): Term[][] {
  const [piece] = piecesOf(term.text);
  if (term.isQuoted || !piece) return [];
  if (piece.isRun) {
    const words = Array.from(new Intl.Segmenter('zh', { granularity: 'word' }).segment(term.text), (at) => at.segment);
    // Single characters, in any order, would find pages that have nothing to do with the query.
    return words.length > 1 && words.some((word) => word.length > 1) ? [termsOf(words.join(' '), languages)] : [];
  }
  const readings = asPrefix(term) === term ? [] : [[asPrefix(term)]];
  if (!term.text.includes('_')) return readings;
  const parts = termsOf(term.text.replaceAll('_', ' '), languages);
  return [...readings, parts.map((part) => (part === parts.at(-1) ? asPrefix(part) : part))];
}

function stepsOfWord({ text }: Piece, languages: Language[]): Step[] {
  const { form } = wordOf(text, 'en');
  return form ? [{ forms: [form], stems: languages.flatMap((language) => wordOf(text, language).stems) }] : [];
}

/** Its bigrams. The last character has a position too, which needs a step if more is to follow. */
function stepsOfRun(run: Piece, isFollowed: boolean): Step[] {
  const characters = Array.from(charactersOf(run), ({ form }) => hanVariants(form));
  const steps = characters.map((firsts, at) => ({
    forms: firsts.flatMap((first) => (characters[at + 1] ?? ['']).map((second) => first + second)),
    stems: [],
  }));
  return isFollowed || steps.length === 1 ? steps : steps.slice(0, -1);
}
