import { domainOf, foldersOf, hostOf, rootOf, siteOf } from '@crawlfleet/url';
import { keyOf } from '../encode.ts';
import type { CrawlTransaction } from './crawl-transaction.ts';

const PROBES = 'json_to_recordset($2::json) AS probe (name text, domain text, site text, key uuid)';
const ROOT = 'SELECT FROM roots r WHERE r.crawl_id = $1 AND r.domain = probe.domain';
const FIND_ROOTS = {
  domain: `SELECT name FROM ${PROBES}, LATERAL (${ROOT} LIMIT 1) root`,
  host: `SELECT name FROM ${PROBES}, LATERAL (${ROOT} AND r.site = probe.site LIMIT 1) root`,
  prefix: `SELECT name FROM ${PROBES}, LATERAL (${ROOT} AND r.site = probe.site AND r.prefix_key = key LIMIT 1) root`,
};

/** Looks up the roots that these URLs could lie under, and gives a test that answers for these URLs only. */
export async function scopeFor({ sql, crawl }: CrawlTransaction, urls: string[]): Promise<(url: string) => boolean> {
  const { scope } = crawl.settings;
  if (scope === 'all' || urls.length === 0) return () => true;
  const namesOf = (url: string): string[] =>
    scope === 'prefix' ? foldersOf(url).map((folder) => hostOf(url) + folder) : [`${hostOf(url)}/`];
  const probes = Array.from(new Set(urls.flatMap(namesOf)), (name) => {
    const host = name.slice(0, name.indexOf('/'));
    return { name, domain: domainOf(host), site: siteOf(host), key: keyOf(name.slice(host.length)) };
  });
  const found = await sql.query<{ name: string }>(FIND_ROOTS[scope], [crawl.id, JSON.stringify(probes)]);
  const names = new Set(found.map(({ name }) => name));
  return (url) => namesOf(url).some((name) => names.has(name));
}

/** Widens the scope. URLs that it had left out in those domains are checked again by a bulk task. */
export function addRoots(transaction: CrawlTransaction, urls: string[]): void {
  if (urls.length === 0) return;
  const roots = urls.map(rootOf).map(({ domain, site, folder }) => ({ domain, site, key: keyOf(folder) }));
  const statement = `
    WITH added AS (
      INSERT INTO roots (crawl_id, domain, site, prefix_key) SELECT $1, domain, site, key
      FROM json_to_recordset($2::json) AS root (domain text, site text, key uuid)
      ON CONFLICT DO NOTHING RETURNING domain
    )
    INSERT INTO chores (crawl_id, kind, filter)
    SELECT $1, 'readmit', '{}'
    WHERE EXISTS (
        SELECT FROM added,
        LATERAL (SELECT FROM left_out_hosts l WHERE crawl_id = $1 AND l.domain = added.domain AND urls > 0 LIMIT 1) l)
      AND NOT EXISTS (SELECT FROM chores WHERE crawl_id = $1 AND kind = 'readmit' AND after_url_id = 0)`;
  transaction.write(transaction.sql.query(statement, [transaction.crawl.id, JSON.stringify(roots)]));
}
