// The list of a crawl's URLs. Its filters are as a person types them, and an empty one counts as not given.
import type { Crawl } from '@crawlfleet/database';
import { CHANGES, parseHost, URL_KINDS, URL_STATES, UsageError, type Row } from '@crawlfleet/model';
import {
  countPages,
  listPages,
  PAGE_TRAITS,
  type ListCount,
  type ListPage,
  type PageFilter,
} from '@crawlfleet/queries';
import type { Context } from './context.ts';
import { partOfName } from './lists.ts';

/** `state`, `kind` and `change` take one name, or several with commas between. */
export type PageFilters = Partial<
  Record<
    'state' | 'kind' | 'change' | 'host' | 'hostContains' | 'code' | 'contains' | 'charset' | 'depth' | 'only',
    string
  >
>;

export interface PageQuery extends PageFilters {
  after?: number;
  limit: number;
  /** Also counts the whole list. */
  count?: boolean;
}

export type PageList = ListPage<Row, number> & Partial<ListCount>;

function parseName<Name extends string>(text: string, names: readonly Name[], field: string, noun = field): Name {
  const name = names.find((each) => each === text.trim());
  if (name) return name;
  throw new UsageError(`bad_${noun}`, `This is not a ${noun}; the ${noun}s are ${names.join(', ')}.`, field);
}

function parseNames<Name extends string>(text: string, names: readonly Name[], field: string): Name[] {
  return [...new Set(text.split(',').map((each) => parseName(each, names, field)))];
}

function parseDepth(text: string): PageFilter['depth'] {
  // In an address, a bare plus is read as a space, so `3..` stands for 3 and deeper.
  const [, depth, orDeeper] = /^(\d{1,9})(\.\.)?$/.exec(text) ?? [];
  if (depth) return { min: Number(depth), max: orDeeper ? undefined : Number(depth) };
  throw new UsageError('bad_depth', 'This is not a depth; write one such as `3`, or `3..` for 3 and deeper.', 'depth');
}

function parseFilters(filters: PageFilters): PageFilter {
  const read = <Value>(name: keyof PageFilters, parse: (text: string) => Value): Value | undefined => {
    const text = filters[name]?.trim();
    return text ? parse(text) : undefined;
  };
  return {
    states: read('state', (text) => parseNames(text, URL_STATES, 'state')),
    kinds: read('kind', (text) => parseNames(text, URL_KINDS, 'kind')),
    changes: read('change', (text) => parseNames(text, CHANGES, 'change')),
    host: read('host', parseHost),
    hostContains: read('hostContains', partOfName),
    code: read('code', (text) => text.toLowerCase()),
    // Stored URLs have these escaped.
    contains: read('contains', (text) => text.replace(/[^!-~]+/g, (part) => encodeURIComponent(part))),
    charset: read('charset', String),
    depth: read('depth', parseDepth),
    only: read('only', (text) => parseName(text, PAGE_TRAITS, 'only', 'filter')),
  };
}

export async function crawlPages({ database }: Context, crawl: Crawl, query: PageQuery): Promise<PageList> {
  const filter = parseFilters(query);
  const [page, count] = await Promise.all([
    listPages(database, crawl.id, filter, { after: query.after ?? 0, limit: query.limit }),
    query.count ? countPages(database, crawl.id, filter) : undefined,
  ]);
  return { ...page, ...count };
}
