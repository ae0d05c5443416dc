// The author and date that a page declares for machines.
import type { Json, MicrodataItem } from '@crawlfleet/model';
import { parseTree } from '../tree/parse.ts';
import { toText } from '../write/text.ts';
import { parseDate } from './dates.ts';
import { joinNames } from './names.ts';

export interface Credit {
  author?: string | undefined;
  published?: string | undefined;
}

type Thing = { [key: string]: Json };

const isThing = (value: Json | undefined): value is Thing =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
const listOf = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : value === undefined ? [] : [value]);
const textsOf = (value: Json | undefined): string[] =>
  listOf(value)
    .map((each) => (isThing(each) ? each['@value'] : each))
    .filter((each) => typeof each === 'string');

/** Types of schema.org that are the page's own work. A review, a comment or a picture on it has another author. */
const WORK = /(?:Article|Posting|BlogPost|Report|Recipe|HowTo|Question|Episode|CreativeWork|Thesis)$/i;
const PAGE = /Page$/;

/** Microdata in the shape of JSON-LD, so that one reader serves both. */
export function asThing({ type, id, properties }: MicrodataItem): Thing {
  const entries = Object.entries(properties).map(([name, values]) => [
    name,
    values.map((value) => (typeof value === 'string' ? value : asThing(value))),
  ]);
  return { ...(Object.fromEntries(entries) as Thing), '@type': type, '@id': id ?? null };
}

/** Templates escape a name for HTML, though a script holds none. */
const unescaped = (text: string): string =>
  /[&<]/.test(text) ? toText(parseTree(text.slice(0, 500)).document.children) : text;

const MAX_AUTHORS = 100;

/** Of the page's work, and of the page as such, whose date is often only when it was set up. */
export function creditsIn(values: Json[]): { work: Credit; page: Credit } {
  const within = (some: Json[], key: string): Json[] =>
    some.flatMap((value) => [value, ...(isThing(value) ? listOf(value[key]) : [])]);
  const things = [...new Set(within(within(values, '@graph'), 'mainEntity'))].filter(isThing);
  const named = new Map(things.filter((thing) => thing['name']).map((thing) => [thing['@id'], thing]));
  named.delete(undefined);
  named.delete(null);

  function nameOf(author: Json): string[] {
    if (!isThing(author)) return textsOf(named.get(author)?.['name'] ?? author);
    const [name] = textsOf(author['name'] ?? named.get(author['@id'])?.['name']);
    return [name ?? [...textsOf(author['givenName']), ...textsOf(author['familyName'])].join(' ')];
  }

  function creditOf(type: RegExp): Credit {
    const matches = things.filter((thing) => textsOf(thing['@type']).some((each) => type.test(each)));
    // Many works are a list of them, and none is the page's own.
    const titles = new Set(matches.flatMap((thing) => textsOf(thing['headline'] ?? thing['name']).slice(0, 1)));
    const credit: Credit = {};
    for (const thing of titles.size > 2 ? [] : matches.slice(0, 5)) {
      credit.author ??= joinNames(
        listOf(thing['author'] ?? thing['creator'])
          .slice(0, MAX_AUTHORS)
          .flatMap(nameOf)
          .map(unescaped),
      );
      credit.published ??= parseDate(textsOf(thing['datePublished'] ?? thing['dateCreated'])[0] ?? '');
    }
    return credit;
  }
  return { work: creditOf(WORK), page: creditOf(PAGE) };
}

const AUTHOR_KEYS =
  'citation_author parsely-author sailthru.author dc.creator dcterms.creator author article:author og:article:author byl';
const DATE_KEYS = `article:published_time og:article:published_time og:published_time citation_publication_date citation_date
  parsely-pub-date sailthru.date dc.date.issued dcterms.issued datepublished article:published pubdate publishdate publish-date
  publish_date published-date published_time published_date publication_date dcterms.created dc.date.created dc.date dcterms.date date`;

export function creditInMeta(meta: Map<string, string[]>): Credit {
  const first = (keys: string, read: (values: string[]) => string | undefined): string | undefined =>
    keys
      .split(/\s+/)
      .map((key) => read(meta.get(key) ?? []))
      .find(Boolean);
  const labelled = [1, 2].flatMap((number) =>
    /^(?:written by|author)$/i.test(meta.get(`twitter:label${number}`)?.[0] ?? '')
      ? (meta.get(`twitter:data${number}`) ?? [])
      : [],
  );
  return {
    author: first(AUTHOR_KEYS, joinNames) ?? joinNames(labelled),
    published: first(DATE_KEYS, ([value = '']) => parseDate(value)),
  };
}
