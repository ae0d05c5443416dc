// The lists of hosts and bans. Their filters are as a person types them, and an empty one counts as not given.
import { domainToASCII } from 'node:url';
import type { Crawl } from '@crawlfleet/database';
import { CrawlfleetError, parseHost, UsageError, type Row } from '@crawlfleet/model';
import {
  hostFacts,
  hostsOf,
  listBans,
  listHosts,
  listPages,
  type Ban,
  type HostFacts,
  type HostFilter,
  type HostStatus,
  type ListPage,
} from '@crawlfleet/queries';
import type { Context } from './context.ts';

interface NameQuery {
  /** Part of the host's name. */
  contains?: string;
  after?: string;
  limit: number;
  /** Also counts the whole list. */
  count?: boolean;
}

export function partOfName(typed = ''): string {
  const text = typed.trim().toLowerCase();
  if (/:\/\/|^(?:[^:]+|\[.*\]):\d+$/.test(text)) return parseHost(text);
  return /^[ -~]*$/.test(text) ? text : domainToASCII(text) || text;
}

/** A cursor is a number and a host. Without one, a list starts at `first`. */
function parseCursor(text: string | undefined, first: number): [number, string] {
  if (!text) return [first, ''];
  const [, number, host] = /^(\d{1,9})~(.+)$/.exec(text) ?? [];
  if (host === undefined) throw new UsageError('bad_cursor', 'This is not the `next` of an earlier page.', 'after');
  return [Number(number), host];
}

export async function allHosts(
  { database }: Context,
  crawl: Crawl,
  {
    state,
    order = 'name',
    contains,
    after,
    ...paging
  }: NameQuery & { state?: HostFilter['state'] | ''; order?: HostFilter['order'] },
): Promise<ListPage<HostStatus, string>> {
  const [count, host] = parseCursor(after, Number.MAX_SAFE_INTEGER);
  const filter = { state: state || undefined, order, contains: partOfName(contains) };
  const { next, ...page } = await listHosts(database, crawl.id, filter, { ...paging, after: { count, host } });
  return { ...page, next: next && `${next.count}~${next.host}` };
}

/** With a crawl, those that hold for it. */
export async function allBans(
  { database }: Context,
  crawl: Crawl | null,
  { contains, after, ...paging }: NameQuery,
): Promise<ListPage<Ban, string>> {
  const [crawlId, host] = parseCursor(after, 0);
  const filter = { crawlId: crawl?.id, contains: partOfName(contains) };
  const { next, ...page } = await listBans(database, filter, { ...paging, after: { crawlId, host } });
  return { ...page, next: next && `${next.crawlId}~${next.host}` };
}

export interface HostDetail extends HostStatus, HostFacts {
  bans: Ban[];
  /** Its first rows that failed or were blocked. */
  errors: ListPage<Row, number>;
}

const MAX_ERRORS = 10;
/** A host's page is asked for again and again while it is open. */
const ERROR_SEARCH_MS = 250;

export async function hostDetail({ database }: Context, crawl: Crawl, typed: string): Promise<HostDetail> {
  const host = parseHost(typed);
  const [[status], facts] = await Promise.all([hostsOf(database, crawl.id, host), hostFacts(database, crawl.id, host)]);
  if (!status || !facts)
    throw new CrawlfleetError('not_found', `The crawl ${JSON.stringify(crawl.name)} has queued no URL at ${host}.`);
  const firstErrors = { after: 0, limit: MAX_ERRORS, searchMs: ERROR_SEARCH_MS };
  const [bans, errors] = await Promise.all([
    listBans(database, { crawlId: crawl.id, host }, { after: { crawlId: -1, host }, limit: 2 }),
    listPages(database, crawl.id, { host, only: 'error' }, firstErrors),
  ]);
  return { ...status, ...facts, bans: bans.results, errors };
}
