import { languageOf, type Language } from './language.ts';
import {
  crawlLexeme,
  type Field,
  hostLexemes,
  IN_TITLE,
  IN_URL,
  languageLexeme,
  lengthLexemes,
  portLexemes,
  tokenLexeme,
} from './lexemes.ts';
import { tokensOf, type Token } from './tokens.ts';
import { searchablePageUrl, type PageWithUrl } from './urls.ts';
import { splitStem } from './words.ts';

export interface PageOfEntry extends PageWithUrl {
  host: string;
}

/** The columns of `search_entries` that come from a page's title and URL. `terms` is a tsvector's text. */
export function entryOf(crawlId: number, page: PageOfEntry): { language: Language; terms: string } {
  const language = languageOf(page.lang);
  const title = tokensOf(page.title ?? '', language);
  const url = tokensOf(searchablePageUrl(page), language);
  const { exact, withoutNumbers } = lengthLexemes(title);
  const facts = `${crawlLexeme(crawlId)} ${hostLexemes(page.host)} ${portLexemes(page.url)} ${languageLexeme(language)} ${exact} ${withoutNumbers}`;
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
