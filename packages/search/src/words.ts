import { fold } from './fold.ts';
import { type Language, stem } from './language.ts';

// Postgres refuses a lexeme of 2 KB. A longer word is truncated.
const MAX_WORD_LENGTH = 100;
const STEMMABLE = /^[\p{L}\p{M}]{3,40}$/u;
const ASCII_WORD = /^[a-z]+$/i;
const MAX_CACHED_WORDS = 100_000;

export interface Word {
  form: string;
  /** Each ends in its language, as `creat~en` does, so that the stems of two languages never meet. */
  stems: string[];
}

const cache = new Map<string, Word>();

export function wordOf(text: string, language: Language): Word {
  if (!STEMMABLE.test(text)) {
    const form = formOf(text);
    return { form, stems: [`${form}~${language}`] };
  }
  const key = `${language} ${text}`;
  let word = cache.get(key);
  if (!word) {
    if (cache.size >= MAX_CACHED_WORDS) cache.clear();
    // Cut from the key, since `text` may be a slice that keeps a whole page in memory.
    word = stemmed(key.slice(language.length + 1), language);
    cache.set(key, word);
  }
  return word;
}

export function splitStem(tagged: string): { root: string; language: Language } {
  const mark = tagged.indexOf('~');
  return { root: tagged.slice(0, mark), language: tagged.slice(mark + 1) };
}

function formOf(text: string): string {
  const folded = fold(text);
  return folded.length > MAX_WORD_LENGTH ? Array.from(folded).slice(0, MAX_WORD_LENGTH).join('') : folded;
}

/** A stemmer needs the accents, and a query may come without them, so both spellings are stemmed. */
function stemmed(text: string, language: Language): Word {
  const form = formOf(text);
  if (ASCII_WORD.test(text)) return { form, stems: [`${formOf(stem(form, language)) || form}~${language}`] };
  const spellings = new Set([form, text.normalize('NFKC').toLowerCase()]);
  const stems = Array.from(spellings, (spelling) => `${formOf(stem(spelling, language)) || form}~${language}`);
  return { form, stems: [...new Set(stems)] };
}
