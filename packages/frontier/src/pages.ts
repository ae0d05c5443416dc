// How a `Page` is stored and counted. Each field is the column of `pages` that has its name in snake_case.
import { toJson } from '@crawlfleet/model';
import { isCutInRendering, type Page } from '@crawlfleet/rules';
import { CrawlChanges } from './crawl-changes.ts';

const TYPES: Record<keyof Page, string> = {
  urlId: 'bigint',
  kind: 'text',
  state: 'text',
  attempts: 'smallint',
  code: 'text',
  message: 'text',
  change: 'text',
  fetchedAt: 'timestamptz',
  status: 'smallint',
  contentType: 'text',
  bytes: 'bigint',
  location: 'text',
  etag: 'text',
  lastModified: 'text',
  setCookie: 'boolean',
  segmentId: 'bigint',
  spanOffset: 'integer',
  spanLength: 'integer',
  title: 'text',
  description: 'text',
  charset: 'text',
  charsetSource: 'text',
  canonical: 'text',
  lang: 'text',
  digest: 'text',
  textHash: 'text',
  appearance: 'json',
  replaced: 'json',
  fields: 'json',
  data: 'json',
  dataError: 'text',
  readWith: 'text',
  trapPattern: 'text',
  blockingTrap: 'text',
  rendering: 'json',
  rendered: 'boolean',
  truncated: 'boolean',
  noindex: 'boolean',
  nofollow: 'boolean',
  needsJavascript: 'boolean',
  refresh: 'text',
  hasFragmentLinks: 'boolean',
  hasUnrunScripts: 'boolean',
  linkStep: 'smallint',
  links: 'bigint[]',
  embeds: 'integer',
};

const FIELDS = Object.keys(TYPES) as (keyof Page)[];
const columnOf = (field: string): string => field.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);

/** SQL for these fields of `pages p`. */
export const pageColumns = (fields: (keyof Page)[]): string =>
  fields.map((field) => `p.${columnOf(field)} AS "${field}"`).join(', ');

/** The same as one JSON object. */
export const pageJson = (fields = FIELDS): string => `(SELECT to_json(page) FROM (SELECT ${pageColumns(fields)}) page)`;

/** SQL for those of the page of `urls u`, or null if it has none. */
export const pageOfUrl = (fields?: (keyof Page)[]): string =>
  `(SELECT ${pageJson(fields)} FROM pages p WHERE p.crawl_id = u.crawl_id AND p.url_id = u.id)`;

/** `$1` is the crawl, and `$2` the pages as JSON. Any other column takes its default, as `position` must. */
export const INSERT_PAGES = `
  INSERT INTO pages (crawl_id, ${FIELDS.map(columnOf).join(', ')})
  SELECT $1, * FROM json_to_recordset($2::json) AS page (${FIELDS.map((field) => `"${field}" ${TYPES[field]}`).join(', ')})`;

/** Postgres reads the links faster from an array's text than from a JSON array. */
export const pagesAsJson = (pages: Page[]): string =>
  toJson(pages.map((page) => ({ ...page, links: `{${page.links.join()}}` })));

/** Another way of reading that gives the same row makes no new version of it. */
export function isSamePage(one: Page, other: Page): boolean {
  return FIELDS.every((field) => field === 'readWith' || toJson(one[field] ?? null) === toJson(other[field] ?? null));
}

/** Adds a page to the counters, or with -1 takes it away. A URL without a page counts as queued. */
export function countPage(changes: CrawlChanges, host: string, page: Page | null, delta: number): void {
  changes.count(page?.kind ?? 'state', page?.state ?? 'queued', delta);
  if (!page) return;
  changes.countError(host, page.code ?? null, delta);
  if (page.kind) return;
  changes.count('charset', page.charset ?? null, delta);
  changes.count('change', page.change ?? null, delta);
  if (page.needsJavascript) changes.count('total', 'needsJavaScript', delta);
  if (page.rendered) changes.count('total', 'rendered', delta);
  if (page.rendering?.problem) changes.count('total', 'renderFailures', delta);
  for (const { selector, clicks } of page.rendering?.clicks ?? []) {
    changes.count(clicks > 0 ? 'clicked' : 'notClicked', selector, delta);
  }
  if (isCutInRendering(page)) changes.count('total', 'truncatedRenders', delta);
  if (page.dataError) changes.count('total', 'dataErrors', delta);
  if (page.state === 'skipped' && (page.status ?? 0) >= 400) changes.count('total', 'absentSitemaps', delta);
  if (page.nofollow) changes.count('total', 'nofollow', delta);
}
