import type { Outcome, RequestCounts } from '@crawlfleet/model';
import type { Total } from '@crawlfleet/queries';

// The release has locked the queue, and a delete removes queues before deltas, so no delta outlives its crawl.
export const COUNT_REQUESTS = `
  INSERT INTO deltas (crawl_id, counters)
  SELECT "crawlId", counters FROM json_to_recordset($1::json) AS change ("crawlId" integer, host text, counters json)
  WHERE (SELECT true FROM queues q WHERE q.host = change.host AND crawl_id = "crawlId")`;

/** The rows for COUNT_REQUESTS: one for each crawl. */
export function requestDeltasOf(
  releases: { crawlId: number; host: string; requests: RequestCounts; outcomes: Outcome[]; wasEmpty: boolean }[],
): object[] {
  const crawls = new Map<number, { host: string; sums: Map<string, number> }>();
  for (const { crawlId, host, requests, outcomes, wasEmpty } of releases) {
    if (wasEmpty) continue;
    const sums = crawls.get(crawlId)?.sums ?? new Map<string, number>();
    const counts = { ...requests, batches: 1, fetched: outcomes.length } satisfies Partial<Record<Total, number>>;
    for (const [name, count] of Object.entries(counts)) sums.set(name, (sums.get(name) ?? 0) + count);
    crawls.set(crawlId, { host, sums });
  }
  return [...crawls].map(([crawlId, { host, sums }]) => {
    const counters = [...sums].map(([value, count]) => ({ facet: 'total', value, count: Math.round(count) }));
    return { crawlId, host, counters: counters.filter(({ count }) => count > 0) };
  });
}
