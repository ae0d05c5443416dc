import type { Crawl } from '@crawlfleet/database';
import { knownUrls, similarUrls, type UrlMatch } from '@crawlfleet/queries';
import { twinDifferences, twinSearchFor } from '@crawlfleet/url';
import type { Context } from '../context.ts';
import { findTypedUrl } from '../typed-url.ts';

export interface FoundUrl {
  url: string;
  /** If the crawl has not seen `url`, the nearest that it has. */
  twin?: { url: string; differences: string[] };
}

export async function findUrl(context: Context, crawl: Crawl, typed: string): Promise<FoundUrl> {
  const { url, isKnown, readings } = await findTypedUrl(context, crawl, typed);
  return isKnown ? { url } : ((await findTwin(context, crawl, readings)) ?? { url });
}

async function findTwin({ database }: Context, crawl: Crawl, urls: string[]): Promise<FoundUrl | undefined> {
  const nearest = (known: UrlMatch[]): FoundUrl | undefined =>
    known
      .flatMap(({ url: twin, isDone }) =>
        urls.flatMap((url) => {
          const differences = twinDifferences(url, twin);
          return differences ? { url, twin: { url: twin, differences }, isDone } : [];
        }),
      )
      .toSorted((a, b) => Number(b.isDone) - Number(a.isDone) || a.twin.differences.length - b.twin.differences.length)
      .at(0);
  const searches = urls.map(twinSearchFor);
  const spelled = searches.flatMap((search) => search.urls);
  const hosts = searches.flatMap((search) => search.hosts);
  const paths = [...new Set(searches.flatMap((search) => search.paths))];
  // The readings of one text share their query.
  const words = searches[0]?.words ?? [];
  return (
    nearest(await knownUrls(database, crawl.id, spelled)) ??
    nearest(await similarUrls(database, crawl.id, { hosts, paths, words }))
  );
}
