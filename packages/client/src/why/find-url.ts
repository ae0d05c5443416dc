import { UsageError } from '@crawlfleet/model';
import { knownUrls, similarUrls, startingUrls, type Crawl, type KnownUrl } from '@crawlfleet/store';
import {
  isSchemeless,
  originOf,
  parseSeedReference,
  twinDifferences,
  twinSearchFor,
  withoutSessionId,
} from '@crawlfleet/url';
import type { Context } from '../context.ts';
import { parseUrl } from '../typed-url.ts';

const IN_QUOTES = /^(?:"(.*)"|'(.*)'|<(.*)>|`(.*)`|[“„«‘](.*)[”“»’])[.,;]?$/s;
const MAX_SITES_FOR_PATH = 20;

export interface FoundUrl {
  url: string;
  /** If the crawl has not seen `url`, the nearest that it has. */
  twin?: { url: string; differences: string[] };
}

/** The URL that a person means. It may be in quotes, lack its scheme, or be a path on a seed's site. */
export async function findUrl(context: Context, crawl: Crawl, typed: string): Promise<FoundUrl> {
  const text = (IN_QUOTES.exec(typed.trim())?.slice(1).join('') ?? typed).trim();
  const readings = await readingsOf(context, crawl, text);
  const [first] = readings;
  if (first === undefined) throw new UsageError('not_a_url', 'The crawl has no seed to look for this path at.', 'url');
  // Seeds and the targets of redirects keep their session IDs, and links do not.
  const bare = crawl.settings.keepSessionIds ? readings : readings.map((url) => withoutSessionId(url));
  const known = await knownUrls(context.database, crawl.id, [...readings, ...bare]);
  const meant = readings.length > 1 ? (known.find(({ isDone }) => isDone) ?? known[0]) : known[0];
  if (meant) return { url: meant.url };
  return (await findTwin(context, crawl, bare)) ?? { url: bare[0] ?? first };
}

/** The likeliest first. */
async function readingsOf({ database }: Context, { id, settings }: Crawl, text: string): Promise<string[]> {
  const isPath = /^\/(?!\/)/.test(text);
  const reference = isPath ? undefined : parseSeedReference(text);
  if (!isPath && (typeof reference !== 'string' || !isSchemeless(reference))) return [parseUrl(text, settings)];
  const origins = [...new Set((await startingUrls(database, id)).map(originOf))];
  if (isPath) return origins.slice(0, MAX_SITES_FOR_PATH).map((origin) => parseUrl(origin + text, settings));
  const plain = parseUrl(text, settings);
  const secure = parseUrl(plain.replace('http:', 'https:'), settings);
  return origins.includes(originOf(secure)) ? [secure, plain] : [plain, secure];
}

async function findTwin({ database }: Context, crawl: Crawl, urls: string[]): Promise<FoundUrl | undefined> {
  const nearest = (known: KnownUrl[]): FoundUrl | undefined =>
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
  // The readings of one text differ only in their origins.
  const { paths = [], words = [] } = searches[0] ?? {};
  const hosts = searches.flatMap((search) => search.hosts);
  return (
    nearest(await knownUrls(database, crawl.id, spelled)) ??
    nearest(await similarUrls(database, crawl.id, { hosts, paths, words }))
  );
}
