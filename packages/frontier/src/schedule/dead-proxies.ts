// Fetchers choose proxies by what they find themselves. These rows are for `status`, and for the decision to pause.
import type { ProxyNews } from '@crawlfleet/model';

// The release has locked the queue, so no row outlives its crawl.
export const SAVE_PROXY_NEWS = `
  WITH news AS (
    SELECT * FROM json_to_recordset($1::json) AS news (
      "crawlId" integer, host text, "settingsVersion" integer, position integer, name text, code text, message text)
  ), revived AS (
    DELETE FROM dead_proxies p USING news
    WHERE news.code IS NULL AND (p.crawl_id, p.settings_version, p.position) = ("crawlId", "settingsVersion", news.position)
  )
  INSERT INTO dead_proxies (crawl_id, settings_version, position, name, code, message, since, failed_at)
  SELECT "crawlId", "settingsVersion", position, name, code, message, now(), now() FROM news
  WHERE code IS NOT NULL AND (SELECT true FROM queues q WHERE q.host = news.host AND crawl_id = "crawlId")
  ORDER BY 1, 2, 3
  ON CONFLICT (crawl_id, settings_version, position) DO UPDATE
  SET code = excluded.code, message = excluded.message, failed_at = excluded.failed_at`;

/** The rows for SAVE_PROXY_NEWS: the latest of each proxy. */
export function proxyNewsOf(
  releases: { crawlId: number; host: string; settingsVersion: number; proxies?: ProxyNews[] }[],
): object[] {
  const rows = new Map<string, object>();
  for (const { crawlId, host, settingsVersion, proxies = [] } of releases) {
    for (const { position, name, problem } of proxies) {
      const row = { crawlId, host, settingsVersion, position, name, ...problem };
      rows.set(`${crawlId} ${settingsVersion} ${position}`, row);
    }
  }
  return [...rows.values()];
}

/** SQL for how long all proxies of the crawl `c` have been seen dead together, in milliseconds. Null if one is not. */
export const PROXIES_DEAD_MS = `(
  SELECT greatest(extract(epoch FROM min(failed_at) - max(since)) * 1000, 0) FROM dead_proxies
  WHERE crawl_id = c.id AND settings_version = c.settings_version
  HAVING count(*) > 0 AND count(*) = jsonb_array_length(c.settings -> 'proxy'))`;
