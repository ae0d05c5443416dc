export { type Language, languageOf, LANGUAGES } from './language.ts';
export { findTerm, matchRanges, type Range } from './matches.ts';
export { MAX_QUERY_LENGTH, parseQuery, type Query } from './query.ts';
export { loosen, phraseOf, type Step, type Term } from './terms.ts';
export { titleKey, type Token, tokensOf } from './tokens.ts';
export { type PageWithUrl, readablePageUrl, searchableUrl } from './urls.ts';
export { splitStem } from './words.ts';
