import { parseHostAndPort, UsageError } from '@crawlfleet/model';
import { parseSeed, readableUrl } from '@crawlfleet/url';
import { type Language, LANGUAGES } from './language.ts';
import { piecesOf } from './pieces.ts';
import { phraseOf, type Term, termsOf } from './terms.ts';
import { searchableUrl } from './urls.ts';

export const MAX_QUERY_LENGTH = 500;

export interface Site {
  host: string;
  /** Any, if none was given. */
  port?: string;
}

export interface Query {
  /** A page holds all of these, */
  terms: Term[];
  /** and none of these. */
  excluded: Term[];
  /** It is on one of these hosts or their subdomains, if there are any, */
  sites: Site[];
  /** and on none of these. */
  excludedSites: Site[];
  /** The words that may be corrected: those outside quotes, exclusions and URLs. */
  plainWords: string[];
  /** What was typed that holds nothing searchable, such as `->>`. */
  ignored: string[];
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
  const query: Query = { terms: [], excluded: [], sites: [], excludedSites: [], plainWords: [], ignored: [] };
  for (const clause of text.matchAll(CLAUSE)) {
    const { minus, phrase, site, words = '' } = clause.groups ?? {};
    if (site !== undefined) {
      addSite(query, site, minus !== undefined, languages);
      continue;
    }
    const typed = (phrase ?? words).replace(PASTED_URL, asSearchableUrl);
    const terms = termsOf(typed, languages);
    if (terms.length === 0) query.ignored.push(clause[0]);
    if (isPlain(clause.groups)) query.plainWords.push(...terms.map((term) => term.text));
    // `-e-mail` excludes the two words together, not each of them.
    const isPhrase = phrase !== undefined || (minus !== undefined && terms.length > 1);
    (minus ? query.excluded : query.terms).push(...(isPhrase ? phraseOf(typed, languages) : terms));
  }
  return query;
}

const isPlain = ({ minus, words }: Partial<Record<string, string>> = {}): boolean =>
  minus === undefined && words?.search(PASTED_URL) === -1;

/** The query with other words in place of some of its `plainWords`. */
export function respell(text: string, corrections: Map<string, string>): string {
  const words = [...text.matchAll(CLAUSE)]
    .filter(({ groups }) => isPlain(groups))
    .flatMap(({ 0: clause, index }) =>
      Array.from(piecesOf(clause), (word) => ({ ...word, start: index + word.start })),
    );
  return words.reduceRight(
    (query, { text: word, start }) =>
      query.slice(0, start) + (corrections.get(word) ?? word) + query.slice(start + word.length),
    text,
  );
}

/** A pasted URL finds its page, in normal or in readable form. */
function asSearchableUrl(typed: string): string {
  const url = parseSeed(typed);
  return typeof url === 'string' ? searchableUrl(readableUrl(url)) : typed;
}

/** The path in `site:example.org/docs` counts as a phrase. */
function addSite(query: Query, typed: string, isExcluded: boolean, languages: Language[]): void {
  const address = typed.replace(/^\*?\./, '');
  const site = parseHostAndPort(address);
  const searchable = asSearchableUrl(address);
  const path = phraseOf(searchable.replace(/^[^/]*/, ''), languages);
  if (!isExcluded) {
    query.sites.push(site);
    query.terms.push(...path);
  } else if (path.length > 0) query.excluded.push(...phraseOf(searchable, languages));
  else query.excludedSites.push(site);
}
