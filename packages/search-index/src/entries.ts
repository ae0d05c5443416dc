import {
  type Language,
  languageOf,
  type PageWithUrl,
  readablePageUrl,
  searchableUrl,
  splitStem,
  type Token,
  tokensOf,
} from '@crawlfleet/search';
import { readableUrl } from '@crawlfleet/url';
import {
  crawlLexeme,
  type Field,
  hostLexemes,
  IN_TITLE,
  IN_URL,
  languageLexeme,
  lengthLexemes,
  tokenLexeme,
} from './lexemes.ts';

export interface PageOfEntry extends PageWithUrl {
  host: string;
}

/** The columns of `search_entries` that come from a page's title and URL. `terms` is a tsvector's text. */
export function entryOf(crawlId: number, page: PageOfEntry): { language: Language; terms: string } {
  const language = languageOf(page.lang);
  const title = tokensOf(page.title ?? '', language);
  // A pasted URL comes without its page's charset, so that reading must find the page too.
  const readings = new Set([readablePageUrl(page), readableUrl(page.url)]);
  const url = tokensOf(Array.from(readings, searchableUrl).join(' '), language);
  const { exact, withoutNumbers } = lengthLexemes(title);
  const facts = `${crawlLexeme(crawlId)} ${hostLexemes(page.host)} ${languageLexeme(language)} ${exact} ${withoutNumbers}`;
  return { language, terms: facts + lexemesOf(IN_TITLE, title) + lexemesOf(IN_URL, url) };
}

/** Forms carry positions, for phrases. Most words are their own stem, which is then not stored again. */
function lexemesOf(field: Field, tokens: Token[]): string {
  let lexemes = '';
  for (const { form, stem, position } of tokens) {
    lexemes += ` ${tokenLexeme(field, form)}:${position + 1}`;
    if (stem !== null && splitStem(stem).root !== form) lexemes += ` ${tokenLexeme(field, stem)}`;
  }
  return lexemes;
}
