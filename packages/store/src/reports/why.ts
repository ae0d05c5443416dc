import { UsageError, type LeftOut, type Row } from '@crawlfleet/model';
import { hostOf, parseSeed } from '@crawlfleet/url';
import type { Crawl } from '../crawls.ts';
import type { Sql } from '../database/database.ts';
import { urlKey } from '../encode.ts';
import { rowByUrl } from '../rows.ts';
import { hostsOf } from './details.ts';
import { leftOutSentence, NEVER_LINKED, rowSentence, waitingSentence, type Waiting } from './why-sentences.ts';

export const URL_STATUSES = ['fetched', 'queued', 'failed', 'blocked', 'left_out', 'never_linked'] as const;

export interface Why {
  url: string;
  verdict: (typeof URL_STATUSES)[number];
  /** The error's code, or that of the rule that left it out. */
  code: string | null;
  sentence: string;
  /** The referrers from a seed to it. Of a very long chain, the last 100. */
  chain: string[];
  row: Row | null;
}

const FIND = `
  WITH RECURSIVE path AS (
    SELECT 0 AS step, url, referrer_id FROM urls WHERE key = $2
    UNION ALL
    SELECT step + 1, r.url, r.referrer_id FROM path
    CROSS JOIN LATERAL (SELECT url, referrer_id FROM urls WHERE crawl_id = $1 AND id = path.referrer_id LIMIT 1) r
    WHERE step < 100
  )
  SELECT depth, left_out AS "leftOut", ARRAY(SELECT url FROM path ORDER BY step DESC) AS chain,
    (SELECT json_build_object('lane', lane, 'rank', rank, 'attempts', attempts, 'lastError', last_error)
     FROM frontier WHERE crawl_id = $1 AND url_id = u.id) AS waiting
  FROM urls u WHERE key = $2`;

/** What happened to a URL, as a person types it, and why. */
export async function whyUrl(sql: Sql, crawl: Crawl, typed: string): Promise<Why> {
  const url = parseSeed(typed, { stripParam: crawl.settings.stripParam });
  if (typeof url !== 'string') throw new UsageError(url.code, url.message, 'url');
  type Found = { depth: number; leftOut: LeftOut | null; chain: string[]; waiting: Waiting | null };
  const [found] = await sql.query<Found>(FIND, [crawl.id, urlKey(crawl.id, url)]);
  if (!found) return { url, verdict: 'never_linked', code: null, sentence: NEVER_LINKED, chain: [], row: null };
  const { chain, leftOut, depth, waiting } = found;
  const row = (await rowByUrl(sql, crawl.id, url))?.row;
  if (!row) {
    const sentence = leftOutSentence(leftOut ?? 'out_of_scope', url, depth, crawl.settings);
    return { url, verdict: 'left_out', code: leftOut, sentence, chain, row: null };
  }
  if (row.state === 'queued') {
    const [host] = await hostsOf(sql, crawl.id, hostOf(url));
    return { url, verdict: 'queued', code: null, sentence: waitingSentence(crawl, host, waiting), chain, row };
  }
  const verdict = row.state === 'failed' || row.state === 'blocked' ? row.state : 'fetched';
  return { url, verdict, code: row.error?.split(':', 1)[0] ?? null, sentence: rowSentence(row), chain, row };
}
