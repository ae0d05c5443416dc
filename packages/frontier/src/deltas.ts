// Commits append their changes to counters, queues and left_out_hosts, whose rows they would otherwise all wait for.
import { trySharedLock, type Sql, type Statement } from '@crawlfleet/database';

/**
 * SQL that adds to hosts' queues and makes them due. `changes` is a FROM clause whose rows are named `change`. One without
 * a `size` only counts errors, and leaves the host's turn as it is.
 */
export const changeQueues = (changes: string): string => `
  INSERT INTO queues AS q (host, crawl_id, domain, size, free_urls, pages, errors, due_at, seeded, trusted)
  SELECT host, crawl_id, domain, coalesce(size, 0), "freeUrls", pages, errors,
    CASE WHEN size IS NOT NULL THEN greatest(now(), (SELECT ready_at FROM hosts h WHERE h.host = change.host)) END, seeded, trusted
  FROM ${changes} ORDER BY host, crawl_id
  ON CONFLICT (host, crawl_id) DO UPDATE SET
    size = q.size + excluded.size, free_urls = q.free_urls + excluded.free_urls, pages = q.pages + excluded.pages,
    errors = q.errors + excluded.errors,
    due_at = CASE WHEN q.size + excluded.size > 0 THEN least(q.due_at, excluded.due_at) ELSE q.due_at END,
    held_by = CASE WHEN excluded.free_urls <= 0 AND excluded.pages >= 0 THEN q.held_by END,
    stalled_by = CASE WHEN excluded.size <= 0 OR q.stalled_by = 'signedOut' THEN q.stalled_by END,
    seeded = q.seeded OR excluded.seeded, trusted = q.trusted OR excluded.trusted
  RETURNING crawl_id, xmax = 0 AS is_new`;

/** `crawls` selects the crawls' ids. With `wait` false, the changes to a queue that a release has locked are put back. */
const fold = (crawls: string, wait: boolean): string => `
  WITH taken AS (
    DELETE FROM deltas WHERE ctid = ANY(ARRAY(
      SELECT ctid FROM deltas WHERE crawl_id = ANY(ARRAY(${crawls})) FOR UPDATE SKIP LOCKED))
    RETURNING *
  ), change AS MATERIALIZED (
    SELECT *, ${wait ? 'false' : IS_QUEUE_LOCKED} AS is_locked FROM (
      SELECT crawl_id, host, domain, sum(size) AS size, coalesce(sum("freeUrls"), 0) AS "freeUrls",
        coalesce(sum(pages), 0) AS pages, coalesce(sum(errors), 0) AS errors,
        bool_or(seeded) IS TRUE AS seeded, bool_or(trusted) IS TRUE AS trusted
      FROM taken, json_to_recordset(queues) AS delta (
        host text COLLATE "C", domain text COLLATE "C", size bigint, "freeUrls" bigint, pages bigint, errors bigint,
        seeded boolean, trusted boolean)
      GROUP BY crawl_id, host, domain) total
  ), put_back AS (
    INSERT INTO deltas (crawl_id, queues) SELECT crawl_id, json_agg(change) FROM change WHERE is_locked GROUP BY crawl_id
  ), touched AS (
    ${changeQueues('change WHERE NOT is_locked')}
  ), left_out AS (
    INSERT INTO left_out_hosts AS l (crawl_id, domain, host, urls)
    SELECT crawl_id, domain, host, sum(urls)
    FROM taken, json_to_recordset(left_out_hosts) AS delta (domain text, host text, urls bigint)
    GROUP BY 1, 2, 3 ORDER BY 1, 2, 3
    ON CONFLICT (crawl_id, domain, host) DO UPDATE SET urls = l.urls + excluded.urls
  )
  INSERT INTO counters AS c (crawl_id, facet, value, count)
  SELECT crawl_id, facet, value, sum(count) FROM (
    SELECT crawl_id, facet, value, count
    FROM taken, json_to_recordset(counters) AS delta (facet text, value text, count bigint)
    UNION ALL SELECT crawl_id, 'total', 'hosts', 1 FROM touched WHERE is_new) part
  GROUP BY 1, 2, 3 HAVING sum(count) <> 0 ORDER BY 1, 2, 3
  ON CONFLICT (crawl_id, facet, value) DO UPDATE SET count = c.count + excluded.count`;

const OF_QUEUE = 'FROM queues q WHERE q.host = total.host AND q.crawl_id = total.crawl_id';
const IS_QUEUE_LOCKED = `(SELECT true ${OF_QUEUE} FOR UPDATE SKIP LOCKED) IS NULL AND (SELECT true ${OF_QUEUE}) IS TRUE`;

// A crawl that a command has locked is passed over: that command folds its deltas. CASE fixes the order of the tests.
// A fold that a crash undoes is simply done again, so it need not wait for the disk.
const UNLOCKED_CRAWLS = `
  SELECT id FROM crawls c WHERE CASE
    WHEN state <> 'deleting' AND ($1::integer IS NULL OR id = $1) AND (SELECT true FROM deltas WHERE crawl_id = c.id LIMIT 1)
    THEN ${trySharedLock('id')} AND set_config('synchronous_commit', 'off', true) = 'off' END`;

const FOLD_UNLOCKED = fold(UNLOCKED_CRAWLS, false);
const FOLD_ALL = fold('SELECT $1::integer', true);

/**
 * Folds what it can without waiting, for one crawl or all. This is what makes a host due once a commit has given it URLs:
 * a release that ran at the same time may have found its frontier empty.
 */
export const foldDeltas = (crawlId: number | null): Statement => [FOLD_UNLOCKED, [crawlId]];

/** For a transaction that holds the crawl's lock. */
export async function foldAllDeltas(sql: Sql, crawlId: number): Promise<void> {
  await sql.query(FOLD_ALL, [crawlId]);
}
