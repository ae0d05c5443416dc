// Which parsers may take a crawl's backlog. A plug-in is named by its id, and null stands for none.
import { WORKER_SILENCE_MS, type Sql } from '@crawlfleet/database';

/** SQL for the kinds of bulk task that feed the backlog. */
export const FOR_PARSERS = "('reparse', 'index')";

/** SQL for the plug-in of the crawl with this id. */
export const pluginOf = (crawlId: string): string => `(SELECT settings ->> 'plugin' FROM crawls WHERE id = ${crawlId})`;

/** SQL for the number of outcomes that wait in the crawls with this plug-in: in all, or in one if `crawlId` is not null. */
export const backlogFor = (plugin: string, crawlId = 'NULL'): string => `
  (SELECT coalesce(sum(size), 0) FROM (SELECT crawl_id, sum(size) AS size FROM backlog GROUP BY crawl_id) waiting
   WHERE ${pluginOf('waiting.crawl_id')} IS NOT DISTINCT FROM ${plugin}
     AND (${crawlId}::integer IS NULL OR waiting.crawl_id = ${crawlId}))`;

/** SQL for the number of live parsers that have this plug-in. */
export const parsersWith = (plugin: string): string => `
  (SELECT count(*) FROM workers WHERE ${plugin} = ANY(plugins) AND seen_at > now() - interval '${WORKER_SILENCE_MS} ms')`;

export interface MissingPlugin {
  crawl: string;
  plugin: string;
}

/** Crawls that have work for a parser, and whose plug-in no live parser has. */
export function missingPlugins(sql: Sql, crawlId: number | null): Promise<MissingPlugin[]> {
  return sql.query<MissingPlugin>(
    `SELECT name AS crawl, settings ->> 'plugin' AS plugin FROM crawls c
     WHERE ($1::integer IS NULL OR id = $1) AND settings ->> 'plugin' IS NOT NULL AND state <> 'deleting'
       AND (state = 'running' OR id IN (SELECT crawl_id FROM backlog UNION SELECT crawl_id FROM bulk_tasks WHERE kind IN ${FOR_PARSERS}))
       AND ${parsersWith(`c.settings ->> 'plugin'`)} = 0
     ORDER BY id`,
    [crawlId],
  );
}

/** The plug-ins of the entries whose job or parser seems lost. */
export async function overduePlugins(sql: Sql, crawlId: number | null): Promise<(string | null)[]> {
  const found = await sql.query<{ plugin: string | null }>(
    `SELECT DISTINCT ${pluginOf('due.crawl_id')} AS plugin FROM (
       SELECT DISTINCT crawl_id FROM backlog WHERE resend_at <= now() AND ($1::integer IS NULL OR crawl_id = $1)) due`,
    [crawlId],
  );
  return found.map(({ plugin }) => plugin);
}

/** The plug-ins of the crawls that have a backlog. */
export async function pluginsWithBacklog(sql: Sql): Promise<string[]> {
  const found = await sql.query<{ plugin: string }>(
    `SELECT DISTINCT settings ->> 'plugin' AS plugin FROM crawls c
     WHERE settings ->> 'plugin' IS NOT NULL AND EXISTS (SELECT FROM backlog WHERE crawl_id = c.id)`,
    [],
  );
  return found.map(({ plugin }) => plugin);
}
