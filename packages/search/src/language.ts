import { createRequire } from 'node:module';
import { stem as stemEnglish } from 'porter2';
import type * as Snowball from 'snowball-stemmers';

/** The code of a language that has a stemmer, such as `en`. */
export type Language = string;

const ALGORITHMS = new Map<Language, string>(
  Object.entries({
    ar: 'arabic',
    ca: 'catalan',
    cs: 'czech',
    da: 'danish',
    de: 'german',
    en: 'english',
    es: 'spanish',
    eu: 'basque',
    fi: 'finnish',
    fr: 'french',
    ga: 'irish',
    hu: 'hungarian',
    hy: 'armenian',
    it: 'italian',
    nl: 'dutch',
    no: 'norwegian',
    pt: 'portuguese',
    ro: 'romanian',
    ru: 'russian',
    sl: 'slovene',
    sv: 'swedish',
    ta: 'tamil',
    tr: 'turkish',
  }),
);

export const LANGUAGES: Language[] = [...ALGORITHMS.keys()];

/** These have a script to themselves, which tells a word's language better than its page does. */
const SCRIPTS = new Map<Language, RegExp>([
  ['ar', /^\p{sc=Arab}/u],
  ['hy', /^\p{sc=Armn}/u],
  ['ru', /^\p{sc=Cyrl}/u],
  ['ta', /^\p{sc=Taml}/u],
]);

/** The language in which to stem a page. It is English if `lang` is missing, or has no stemmer. */
export function languageOf(lang: string | null): Language {
  const [code = ''] = (lang ?? '').toLowerCase().split(/[^a-z]/, 1);
  if (code === 'nb' || code === 'nn') return 'no';
  return ALGORITHMS.has(code) ? code : 'en';
}

const stemmers = new Map<Language, Snowball.Stemmer>();

/** `word` is in lower case. */
export function stem(word: string, pageLanguage: Language): string {
  const byScript = word < '\u0080' ? undefined : [...SCRIPTS].find(([, script]) => script.test(word))?.[0];
  const language = byScript ?? (SCRIPTS.has(pageLanguage) ? 'en' : pageLanguage);
  // It gives Snowball's stems in a seventh of the time.
  if (language === 'en') return stemEnglish(word);
  let stemmer = stemmers.get(language);
  if (!stemmer) {
    // Loaded on first use: it is 850 KB, and most commands stem nothing.
    const snowball = createRequire(import.meta.url)('snowball-stemmers') as typeof Snowball;
    stemmer = snowball.newStemmer(ALGORITHMS.get(language) ?? 'english');
    stemmers.set(language, stemmer);
  }
  return stemmer.stem(word);
}
