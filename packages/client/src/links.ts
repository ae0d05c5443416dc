import type { Crawl } from '@crawlfleet/database';
import { selectLinks, type LinkSelection, type Source } from '@crawlfleet/export';
import type { Link } from '@crawlfleet/model';
import {
  buildLinkIndex,
  linkIndexWork,
  linkListsById,
  linkListsTo,
  streamLinkLists,
  urlIdOf,
} from '@crawlfleet/queries';
import type { Context } from './context.ts';
import { findTypedUrl } from './typed-url.ts';

export interface LinkFilter {
  /** Only the links to this URL, as a person types it. */
  to?: string;
  /** Only the links that this page holds. */
  from?: string;
}

interface ReadOptions extends Pick<Source, 'signal' | 'onNote'> {
  /** With only `from` and `url`, no page's bytes are read. */
  columns: string[];
  /** Told which share of the index has been built, up to 1, and null when that is over. */
  onIndexing?: (share: number | null) => void;
}

export interface LinkQuery {
  /** The first link will come only after the index has been built, or brought up to date. */
  buildsIndex: boolean;
  read(options: ReadOptions): AsyncIterable<Link[]>;
}

/** A crawl's links, as its pages were last read. A bad URL is refused here, before anything is read. */
export async function queryLinks(context: Context, crawl: Crawl, filter: LinkFilter): Promise<LinkQuery> {
  const { database } = context;
  /** Null for a URL that the crawl has never seen. */
  async function idOf(field: keyof LinkFilter): Promise<number | null | undefined> {
    const typed = filter[field];
    if (typed === undefined) return undefined;
    const { url } = await findTypedUrl(context, crawl, typed, field);
    return (await urlIdOf(database, crawl.id, url)) ?? null;
  }
  const [to, from] = [await idOf('to'), await idOf('from')];
  const work = typeof to === 'number' && from === undefined ? await linkIndexWork(database, crawl) : 0;

  function lists(): LinkSelection['lists'] {
    if (to === null || from === null) return [];
    if (from !== undefined) return linkListsById(database, crawl.id, [from]);
    return to === undefined ? streamLinkLists(database, crawl.id) : linkListsTo(database, crawl, to);
  }

  return {
    buildsIndex: work > 0,
    async *read(options) {
      if (work > 0) await buildIndex(context, crawl, work, options);
      const { signal, onNote, columns } = options;
      yield* selectLinks(
        { ...context, crawl, signal, onNote },
        {
          lists: lists(),
          targets: typeof to === 'number' ? new Set([to]) : undefined,
          bare: columns.every((column) => column === 'from' || column === 'url'),
        },
      );
    },
  };
}

async function buildIndex(context: Context, crawl: Crawl, work: number, options: ReadOptions): Promise<void> {
  context.log.info({ crawl: crawl.name }, "Building the index of this crawl's links. Later lookups will use it.");
  let done = 0;
  try {
    for await (const _ of buildLinkIndex(context.database, crawl)) {
      options.signal?.throwIfAborted();
      options.onIndexing?.(Math.min(++done / work, 1));
    }
  } finally {
    options.onIndexing?.(null);
  }
}
