import { exclusiveLock, keyOf, linesOf, toLines, type Crawl, type Sql, type Statement } from '@crawlfleet/database';
import { domainOf, foldersOf, hostOf, rootOf, siteOf, twinFilter } from '@crawlfleet/url';

const PROBES = 'json_to_recordset($2::json) AS probe (name text, domain text, site text, key uuid)';
const ROOT = 'SELECT FROM roots r WHERE r.crawl_id = $1 AND r.domain = probe.domain';
const FIND_ROOTS = {
  domain: `SELECT name FROM ${PROBES}, LATERAL (${ROOT} LIMIT 1) root`,
  host: `SELECT name FROM ${PROBES}, LATERAL (${ROOT} AND r.site = probe.site LIMIT 1) root`,
  prefix: `SELECT name FROM ${PROBES}, LATERAL (${ROOT} AND r.site = probe.site AND r.prefix_key = key LIMIT 1) root`,
};

type Scoped = Pick<Crawl, 'id' | 'settings'>;

function namesOf({ settings }: Scoped, url: string): string[] {
  return settings.scope === 'prefix' ? foldersOf(url).map((folder) => hostOf(url) + folder) : [`${hostOf(url)}/`];
}

function probesOf(crawl: Scoped, urls: string[]): string {
  const probes = Array.from(new Set(urls.flatMap((url) => namesOf(crawl, url))), (name) => {
    const host = name.slice(0, name.indexOf('/'));
    return { name, domain: domainOf(host), site: siteOf(host), key: keyOf(name.slice(host.length)) };
  });
  return JSON.stringify(probes);
}

/** A test of the crawl's scope that is good for these URLs. It may miss others, but never lets a wrong one in. */
export async function scopeFor(sql: Sql, crawl: Scoped, urls: string[]): Promise<(url: string) => boolean> {
  const { scope } = crawl.settings;
  if (scope === 'all' || urls.length === 0) return () => true;
  const found = await sql.query<{ name: string }>(FIND_ROOTS[scope], [crawl.id, probesOf(crawl, urls)]);
  const names = new Set(found.map(({ name }) => name));
  // Twins count, since a link's target so often redirects to one.
  const isAllowed = twinFilter(crawl.settings.allowUrl);
  return (url) => namesOf(crawl, url).some((name) => names.has(name)) || isAllowed(url);
}

/** Fails a batch if the scope has widened to one of these URLs since they were found to lie outside it. */
export function requireOutOfScope(crawl: Crawl, urls: string[]): Statement[] {
  const { scope } = crawl.settings;
  if (scope === 'all' || urls.length === 0) return [];
  return [[`SELECT require_fresh(NOT EXISTS (${FIND_ROOTS[scope]}))`, [crawl.id, probesOf(crawl, urls)]]];
}

// A redirect may lead to the host `.`, whose domain is empty.
const NEW_ROOTS = `(
  SELECT coalesce(domain, '') AS domain, site, key
  FROM (SELECT ${linesOf('$2')} AS domain, ${linesOf('$3')} AS site, ${linesOf('$4')}::uuid AS key) line) root`;

const SAME_SITE = 'SELECT true FROM roots r WHERE crawl_id = $1 AND r.domain = root.domain AND r.site = root.site';
const IS_NEW = `(${SAME_SITE} AND prefix_key = key) IS NULL`;
// $5 says that the scope goes by folders.
const WIDENS = `CASE WHEN $5 THEN ${IS_NEW} ELSE (${SAME_SITE} LIMIT 1) IS NULL END`;

// Only a wider scope takes the lock. It waits for commits that are leaving URLs out, so that ADD_ROOTS sees them.
const LOCK_FOR_NEW_ROOTS = `SELECT ${exclusiveLock('$1')} FROM ${NEW_ROOTS} WHERE ${WIDENS} LIMIT 1`;

// CASE spares a lookup for each root while the crawl has left nothing out.
const ADD_ROOTS = `
  WITH added AS (
    INSERT INTO roots (crawl_id, domain, site, prefix_key) SELECT $1, domain, site, key FROM ${NEW_ROOTS}
    ON CONFLICT DO NOTHING RETURNING domain, site, prefix_key AS key
  )
  INSERT INTO bulk_tasks (crawl_id, kind, options)
  SELECT $1, 'readmit', '{}'
  WHERE EXISTS (
      SELECT FROM added root
      WHERE CASE WHEN CASE WHEN (SELECT true FROM left_out_hosts WHERE crawl_id = $1 LIMIT 1) THEN
            (SELECT true FROM left_out_hosts l WHERE crawl_id = $1 AND l.domain = root.domain AND urls > 0 LIMIT 1) END
          OR root.domain IN (
            SELECT delta.domain FROM deltas, json_to_recordset(left_out_hosts) AS delta (domain text) WHERE crawl_id = $1)
        THEN ${WIDENS} END)
    AND NOT EXISTS (SELECT FROM bulk_tasks WHERE crawl_id = $1 AND kind = 'readmit' AND after_url_id = 0)`;

/**
 * Widens the scope, except for what --allow-url names. URLs that it had left out in those domains are checked again by
 * a bulk task. Without `guards`, the caller has the crawl's lock already.
 */
export function addRoots(crawl: Crawl, urls: string[], guards?: Statement[]): Statement[] {
  const keys = new Map<string, string>();
  const distinct = new Set<string>();
  const isAllowed = twinFilter(crawl.settings.allowUrl);
  for (const { domain, site, folder } of urls.filter((url) => !isAllowed(url)).map(rootOf)) {
    const key = keys.get(folder) ?? keyOf(folder);
    keys.set(folder, key);
    distinct.add(`${domain} ${site} ${key}`);
  }
  // In the order of the index, so that each of its pages is read once.
  const roots = [...distinct].sort().map((root) => root.split(' '));
  const columns = [0, 1, 2].map((column) => toLines(roots.map((root) => root[column] ?? '')));
  const parameters = [crawl.id, ...columns, crawl.settings.scope === 'prefix'];
  const add: Statement = [ADD_ROOTS, parameters];
  return guards ? [[LOCK_FOR_NEW_ROOTS, parameters], ...guards, add] : [add];
}
