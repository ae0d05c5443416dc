export { matchRanges, MAX_QUERY_LENGTH, termsOf, type Term } from './terms.ts';
export { fold, foldWord, piecesOf, searchableUrl } from './tokens.ts';
