import { parseHost, UsageError } from '@crawlfleet/model';
import { parseSeed, readableUrl } from '@crawlfleet/url';
import { type Language, LANGUAGES } from './language.ts';
import { phraseOf, type Term, termsOf } from './terms.ts';
import { searchableUrl } from './urls.ts';

export const MAX_QUERY_LENGTH = 500;

export interface Query {
  /** A page holds all of these, */
  terms: Term[];
  /** and none of these. */
  excluded: Term[];
  /** It is on one of these hosts or their subdomains, if there are any, */
  sites: string[];
  /** and on none of these. */
  excludedSites: string[];
}

// A minus excludes only at the start of a word, so `e-mail` and `--force` are plain words. A quote needs its pair.
const CLAUSE =
  /(?<minus>(?<!\S)-(?=[\p{L}\p{N}"“„«]))?(?:["“„«](?<phrase>[^"“”»]*)["“”»]|site:(?<site>[^\s"]+)|(?<words>[^\s"“„«]+))/giu;
const PASTED_URL = /(?:https?:\/\/|(?<!\S)(?=\S*(?:xn--|\/\S*%)))\S+/gi;

/** A query has no language, so each word gets its stem in every one of `languages`. */
export function parseQuery(text: string, languages: Language[] = LANGUAGES): Query {
  if (text.length > MAX_QUERY_LENGTH) {
    throw new UsageError('query_too_long', `A query has at most ${MAX_QUERY_LENGTH} characters.`, 'query');
  }
  const query: Query = { terms: [], excluded: [], sites: [], excludedSites: [] };
  for (const clause of text.matchAll(CLAUSE)) {
    const { minus, phrase, site, words = '' } = clause.groups ?? {};
    if (site !== undefined) {
      addSite(query, site, minus !== undefined, languages);
      continue;
    }
    const typed = (phrase ?? words).replace(PASTED_URL, asSearchableUrl);
    const terms = termsOf(typed, languages);
    // `-e-mail` excludes the two words together, not each of them.
    const isPhrase = phrase !== undefined || (minus !== undefined && terms.length > 1);
    (minus ? query.excluded : query.terms).push(...(isPhrase ? phraseOf(typed, languages) : terms));
  }
  return query;
}

/** A pasted URL finds its page, in normal or in readable form. */
function asSearchableUrl(typed: string): string {
  const url = parseSeed(typed);
  return typeof url === 'string' ? searchableUrl(readableUrl(url)) : typed;
}

/** The path in `site:example.org/docs` counts as a phrase. */
function addSite(query: Query, typed: string, isExcluded: boolean, languages: Language[]): void {
  const address = typed.replace(/^\*?\./, '');
  const host = parseHost(address);
  const searchable = asSearchableUrl(address);
  const path = phraseOf(searchable.replace(/^[^/]*/, ''), languages);
  if (!isExcluded) {
    query.sites.push(host);
    query.terms.push(...path);
  } else if (path.length > 0) query.excluded.push(...phraseOf(searchable, languages));
  else query.excludedSites.push(host);
}
