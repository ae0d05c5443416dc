// The graph says which links there are. Their kind, rel and text are read from the linking page's bytes.
import { crawlById, deletedError } from '@crawlfleet/database';
import type { Link, LinkKind, Settings, UrlKind } from '@crawlfleet/model';
import { linkingPages, streamLinkLists, type LinkingPage, type LinkList, type LinkTarget } from '@crawlfleet/queries';
import { readLinks } from '@crawlfleet/reader';
import { parseSeed, strippedParams, withoutSessionId } from '@crawlfleet/url';
import { BYTES_MISSING, type Source } from './source.ts';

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
export async function* selectLinks(
  source: Source,
  { lists, targets, bare = false }: LinkSelection,
): AsyncIterable<LinkWithIds[]> {
  const { database, crawl, signal } = source;
  for await (const batch of lists) {
    signal?.throwIfAborted();
    const wanted = batch
      .map((list) => (targets ? { ...list, links: list.links.filter((id) => targets.has(id)) } : list))
      .filter(({ links }) => links.length > 0);
    for await (const pages of linkingPages(database, crawl.id, wanted)) {
      for (let start = 0; start < pages.length; start += PAGES_AT_ONCE) {
        signal?.throwIfAborted();
        const some = pages.slice(start, start + PAGES_AT_ONCE);
        const links = (await Promise.all(some.map((page) => linksOf(source, page, bare)))).flat();
        if (links.length > 0) yield links;
      }
    }
  }
  // A delete hides the crawl before it removes anything, so one that is still there was read whole.
  if (!(await crawlById(database, crawl.id))) throw deletedError(crawl);
}

async function linksOf(source: Source, page: LinkingPage, bare: boolean): Promise<LinkWithIds[]> {
  const isRedirect = ({ url }: LinkTarget): boolean => url === page.location;
  const describe = bare || page.targets.every(isRedirect) ? unknown : await readDescriptions(source, page);
  return page.targets.flatMap((target) =>
    (isRedirect(target) ? [REDIRECT] : describe(target)).map(({ kind, rel, text }) => {
      return { from: page.url, url: target.url, kind, rel, text, fromId: page.id, urlId: target.id };
    }),
  );
}

const REDIRECT: Description = { kind: 'redirect', rel: '', text: '' };

const linkKindOf = (kind: UrlKind): LinkKind => (kind === 'external' ? 'page' : kind);

const unknown: Describe = ({ kind }) => [{ kind: linkKindOf(kind), rel: null, text: null }];

async function readDescriptions({ archives, crawl, onNote }: Source, page: LinkingPage): Promise<Describe> {
  const capture = page.record && (await archives.read(page.record));
  if (!capture) {
    onNote?.({ url: page.url, ...BYTES_MISSING });
    return unknown;
  }
  const { settings } = crawl;
  const found = readLinks(capture, settings, page.kind);
  const exact = groupByUrl(found, (url) => url);
  let loose: typeof exact | undefined;
  return ({ url, kind }) => {
    const matches =
      exact.get(url) ??
      (loose ??= groupByUrl(found, (each) => looseForm(each, settings))).get(looseForm(url, settings));
    // A plug-in has added it, or a browser asked for it.
    if (!matches) return [{ kind: linkKindOf(kind), rel: '', text: '' }];
    // A crawl without --assets has the URL for the sake of a link, and not of an embed.
    const links = settings.assets ? [] : matches.filter((match) => match.kind !== 'asset');
    const described = (links.length > 0 ? links : matches).map(({ kind: own, rel, text }) => {
      return [`${own}\n${rel}\n${text}`, { kind: linkKindOf(own), rel, text }] as const;
    });
    return [...new Map(described).values()];
  };
}

/** A stored URL may have lost a session ID, or have a parameter that --strip-param was told of later. */
function looseForm(url: string, settings: Settings): string {
  const stripped = parseSeed(url, { stripParam: strippedParams(settings), keepsRoute: true });
  return withoutSessionId(typeof stripped === 'string' ? stripped : url);
}

function groupByUrl<Item extends { url: string }>(items: Item[], formOf: (url: string) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const form = formOf(item.url);
    const group = groups.get(form);
    if (group) group.push(item);
    else groups.set(form, [item]);
  }
  return groups;
}
