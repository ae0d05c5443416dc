import { lockCrawl, type Database, type Sql } from '@crawlfleet/database';
import { isTrouble, type StopReason } from '@crawlfleet/model';
import { exhaustedLimit, isIdle, LANE, limitOnRequests, limitReached, stateWhileAway } from '@crawlfleet/rules';
import { finishBulkTasks } from '../bulk-tasks/bulk-tasks.ts';
import { beginSettlingAliases } from '../bulk-tasks/settle-aliases.ts';
import { refundSitemaps } from '../jobs/jobs.ts';
import { storeStateEvent } from '../webhooks/events.ts';
import { makeOffers, type Planner } from './offers.ts';
import { selectSnapshot, snapshotOf } from './snapshot.ts';
import { awayHostsOf } from './stalls.ts';

const UNPARK = `
  WITH locked AS (
    SELECT q.host FROM (SELECT DISTINCT host FROM frontier WHERE lane = ${LANE.parked} AND crawl_id = $1 ORDER BY host) p
    CROSS JOIN LATERAL (SELECT host FROM queues WHERE host = p.host AND crawl_id = $1 FOR UPDATE) q
  ), unparked AS (
    UPDATE frontier SET lane = ${LANE.lastRetry}
    WHERE lane = ${LANE.parked} AND crawl_id = $1 AND host IN (SELECT host FROM locked) RETURNING host, rank
  )
  UPDATE queues q SET due_at = least(q.due_at, to_timestamp(first.rank / 1000))
  FROM (SELECT host, min(rank) AS rank FROM unparked GROUP BY host) first
  WHERE q.host = first.host AND q.crawl_id = $1 RETURNING q.host`;

/** Releases an idle crawl's parked retries and aliases, or else ends it. The crawl's lock keeps new work out meanwhile. */
export function endOrUnpark(database: Database, crawlId: number): Promise<'unparked' | 'ended' | 'busy'> {
  return database.transaction(async (sql) => {
    const [, rows] = await Promise.all([lockCrawl(sql, crawlId), sql.query(...selectSnapshot(crawlId))]);
    const [crawl] = snapshotOf(rows).crawls;
    if (!crawl || !isIdle(crawl)) return 'busy';
    let limit = limitReached(crawl);
    if (limit === 'maxPages' && crawl.settings.sitemaps && (await refundSitemaps(sql, crawlId))) return 'unparked';
    // A spent page budget does not stop revisits, assets or external links, their last retries included. Another limit may.
    const onlyFree = limit === 'maxPages' && (await hasFreeUrls(sql, crawlId));
    if (onlyFree) limit = limitOnRequests(crawl);
    if (limit === null && (await sql.query(UNPARK, [crawlId])).length > 0) return 'unparked';
    if (limit === null && onlyFree && (await hasFreeUrls(sql, crawlId, true))) return 'busy';
    if (await beginSettlingAliases(sql, crawlId, { isAtLimit: limit !== null })) return 'unparked';
    const away = limit === null ? await awayHostsOf(sql, crawlId, onlyFree) : undefined;
    const stop = crawl.renders > 0 || isTrouble(limit) ? limitOnRequests(crawl) : await stopReason(sql, crawlId, limit);
    const state = away
      ? stateWhileAway(away, crawl.settings)
      : stop === 'maxStorage' || isTrouble(stop)
        ? 'paused'
        : 'finished';
    if (state === 'running') return 'busy';
    await sql.query(
      `UPDATE crawls SET reason = $2, state = $3, ended_at = CASE WHEN $3 = 'finished' THEN now() END WHERE id = $1`,
      [crawlId, away ? 'siteAway' : stop, state],
    );
    await storeStateEvent(sql, crawl);
    return 'ended';
  });
}

/** Does what a scheduler's next round would, if that is to end the crawl again: none may be running. */
export async function endIfSpent(database: Database, crawlId: number): Promise<void> {
  let held = 0;
  const holding: Planner = {
    candidateQueries: ({ crawls }) =>
      crawls.map(({ settings }) => ({
        crawlId,
        hosts: 1000,
        onlyFree: false,
        byDomain: settings.maxPagesPerDomain !== null,
        top: null,
      })),
    plan({ crawls: [crawl] }, candidates) {
      const queues = candidates.map((queue) => ({
        ...queue,
        heldBy: crawl ? exhaustedLimit(crawl.settings, queue) : null,
      }));
      const passedOver = queues.filter(({ heldBy }) => heldBy !== null);
      held = passedOver.length;
      return { offers: [], passedOver };
    },
    crawlsToRender: () => [],
    planRenders: () => [],
  };
  do {
    held = 0;
    await makeOffers(database, crawlId, holding);
  } while (held > 0);
  // Aliases are settled by a bulk task, which a crawl at its limit may need before it can end.
  while ((await endOrUnpark(database, crawlId)) === 'unparked') await finishBulkTasks(database, crawlId);
}

async function hasFreeUrls(sql: Sql, crawlId: number, unlessStalled = false): Promise<boolean> {
  const statement = `
    SELECT FROM queues WHERE crawl_id = $1 AND held_by IS NULL AND free_urls > 0 AND (stalled_by IS NULL OR NOT $2) LIMIT 1`;
  return (await sql.query(statement, [crawlId, unlessStalled])).length > 0;
}

/** Null if no URL is left waiting. */
async function stopReason(sql: Sql, crawlId: number, limit: StopReason | null): Promise<StopReason | null> {
  const [waiting] = await sql.query<{ heldBy: StopReason | null }>(
    `SELECT (SELECT held_by FROM queues WHERE host = f.host AND crawl_id = $1) AS "heldBy"
     FROM frontier f WHERE crawl_id = $1 ORDER BY url_id LIMIT 1`,
    [crawlId],
  );
  return waiting ? (limit ?? waiting.heldBy) : null;
}
