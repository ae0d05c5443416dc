// The URLs that a map answers with, out of what its crawl has found.
import type { Crawl } from '@crawlfleet/client';
import { exportRows, parseExportOptions, type ExportedRow } from '@crawlfleet/export';
import { domainOf, foldersOf, hostOf, readableUrl, rootOf, siteOf } from '@crawlfleet/url';
import type { Context } from '../context.ts';

export interface MapLink {
  url: string;
  title?: string;
  description?: string;
}

export interface Found {
  links: MapLink[];
  /** The row at which the seed's redirects have ended so far. */
  seed: ExportedRow | undefined;
}

export interface MapFilter {
  search?: string;
  sitemap: 'include' | 'skip' | 'only';
  includeSubdomains: boolean;
  ignoreQueryParameters: boolean;
}

/** Those with more of the words come first, and those with none are left out. */
function matching(links: MapLink[], search: string): MapLink[] {
  const words = [...new Set(search.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu))];
  if (words.length === 0) return links;
  const scored = links.map((link) => {
    const text = [readableUrl(link.url), link.title, link.description].join(' ').toLowerCase();
    return { link, score: words.filter((word) => text.includes(word)).length };
  });
  return scored
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ link }) => link);
}

/** Whether a URL is on the site of a seed or of where that redirects to, and under the seed's path. */
function scopeOf(seeds: ExportedRow[], includeSubdomains: boolean): (url: string) => boolean {
  const nameOf = (url: string): string => (includeSubdomains ? domainOf : siteOf)(hostOf(url));
  const names = new Set(seeds.map(({ url }) => nameOf(url)));
  const folders = new Set(seeds.map(({ url }) => rootOf(url).folder));
  return (url) => names.has(nameOf(url)) && foldersOf(url).some((folder) => folders.has(folder));
}

export async function mapLinks(
  context: Context,
  crawl: Crawl,
  { search = '', sitemap, includeSubdomains, ignoreQueryParameters }: MapFilter,
): Promise<Found> {
  const options = parseExportOptions(sitemap === 'only' ? { with: 'links' } : {}, crawl.settings);
  const rows = new Map<string, ExportedRow>();
  for await (const row of exportRows({ ...context, crawl }, options)) rows.set(row.url, row);
  const all = [...rows.values()];
  const seeds = all.filter(({ kind, depth }) => kind === 'page' && depth === 0);
  const isInScope = scopeOf(seeds, includeSubdomains);
  const urls = sitemap === 'only' ? all.flatMap((row) => (row.kind === 'sitemap' && row.links) || []) : rows.keys();

  const links = new Map<string, MapLink>();
  for (const found of urls) {
    const { kind = 'page', state, status, title, description } = rows.get(found) ?? {};
    const isGone = state === 'redirected' || status === 404 || status === 410;
    if (kind !== 'page' || isGone || !isInScope(found)) continue;
    const url = ignoreQueryParameters ? found.replace(/^([^?#]*)\?[^#]*/, '$1') : found;
    // The title of a URL with a query is not that of the URL without it.
    if (url === found) links.set(url, { url, title: title ?? undefined, description: description ?? undefined });
    else if (!links.has(url)) links.set(url, { url });
  }
  return { links: matching([...links.values()], search), seed: seeds.at(-1) };
}
