// The graph says which links there are. Their kind, rel and text are read from the linking page's bytes.
import type { Link, LinkKind, UrlKind } from '@crawlfleet/model';
import {
  crawlById,
  deletedError,
  linkingPages,
  streamLinkLists,
  type LinkingPage,
  type LinkList,
  type LinkTarget,
} from '@crawlfleet/store';
import { type Source } from './source.ts';

/** Enough to hide most of a far archive's latency, and few enough to hold their bytes. */
const PAGES_AT_ONCE = 8;

export type LinkWithIds = Link & { fromId: number; urlId: number };
type Description = Pick<Link, 'kind' | 'rel' | 'text'>;
type Describe = (target: LinkTarget) => Description[];

interface Targets {
  has(id: number): boolean;
}

export interface LinkSelection {
  /** The pages whose links are wanted. */
  lists: AsyncIterable<LinkList[]> | LinkList[][];
  /** By default, all. */
  targets?: Targets;
  /** Reads no bytes, so that `rel` and `text` are null, and `kind` is that of the target. */
  bare?: boolean;
}

/** Every link to any of the targets, in one pass over the graph. It needs no index. */
export function linksTo(source: Source, targets: Targets): AsyncIterable<LinkWithIds[]> {
  return selectLinks(source, { lists: streamLinkLists(source.database, source.crawl.id), targets });
}

/** By linking page, in batches that are never empty. A page's links that are alike in every field come once. */
export async function* selectLinks(source: Source, { lists, targets }: LinkSelection): AsyncIterable<LinkWithIds[]> {
  const { database, crawl, signal } = source;
  for await (const batch of lists) {
    signal?.throwIfAborted();
    const wanted = batch
      .map(({ urlId, links }) => ({ urlId, links: targets ? links.filter((id) => targets.has(id)) : links }))
      .filter(({ links }) => links.length > 0);
    for await (const pages of linkingPages(database, crawl.id, wanted)) {
      for (let start = 0; start < pages.length; start += PAGES_AT_ONCE) {
        signal?.throwIfAborted();
        const some = pages.slice(start, start + PAGES_AT_ONCE);
        const links = some.flatMap(linksOf);
        if (links.length > 0) yield links;
      }
    }
  }
  // A delete hides the crawl before it removes anything, so one that is still there was read whole.
  if (!(await crawlById(database, crawl.id))) throw deletedError(crawl);
}

function linksOf(page: LinkingPage): LinkWithIds[] {
  const isRedirect = ({ url }: LinkTarget): boolean => url === page.location;
  return page.targets.flatMap((target) =>
    (isRedirect(target) ? [REDIRECT] : unknown(target)).map(({ kind, rel, text }) => {
      return { from: page.url, url: target.url, kind, rel, text, fromId: page.id, urlId: target.id };
    }),
  );
}

const REDIRECT: Description = { kind: 'redirect', rel: '', text: '' };

const linkKindOf = (kind: UrlKind): LinkKind => (kind === 'external' ? 'page' : kind);

const unknown: Describe = ({ kind }) => [{ kind: linkKindOf(kind), rel: null, text: null }];
