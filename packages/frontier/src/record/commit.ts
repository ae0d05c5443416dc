import {
  crawlOf,
  keyOf,
  selectCrawl,
  shareCrawl,
  type Database,
  type Session,
  type Statement,
} from '@crawlfleet/database';
import type { Outcome } from '@crawlfleet/model';
import { fateOf, readWithOf, setLinks, type Discovery, type Result } from '@crawlfleet/rules';
import { admit } from '../admit/admit.ts';
import type { SeenCache } from '../admit/seen-cache.ts';
import { describe, HAND_BACK, type EntryAddress } from '../backlog/entries.ts';
import { queueRenders } from '../backlog/renders.ts';
import { CrawlChanges } from '../crawl-changes.ts';
import { applyFate } from './apply-fate.ts';
import { markUnblocked, requireStillBlocked } from './lifted-blocks.ts';
import { forgetDetours, foundChange, logChanges, type FoundChange } from './log-changes.ts';
import { checkUrls, queuePageTexts, selectUrls, writePages, type PageWrite } from './write-pages.ts';

export interface FoundTrap {
  pattern: string;
  host: string;
  pages: number;
}

/** A backlog entry after parsing, or as much of it as one commit should hold. */
export interface ParsedEntry {
  id: number;
  /** See `readWithOf`. Undefined if it was given up on unread. */
  readWith?: string;
  results: Result[];
  traps: FoundTrap[];
  /** The entry's other outcomes, which stay in the backlog for a later commit. */
  rest: Outcome[];
}

export interface Committed {
  /** The entries that were recorded. The others had been recorded or split by another parser, or were handed back. */
  ids: number[];
  /** New entries, for the text of these pages. */
  toIndex: EntryAddress[];
}

interface StoredEntry {
  id: number;
  size: number;
  newBytes: number;
  server: string;
}

const READ_ENTRIES = `
  SELECT id, size, new_bytes AS "newBytes", pg_postmaster_start_time()::text AS server
  FROM backlog WHERE id = ANY($1::bigint[])`;

// An entry only ever shrinks, so its size tells whether it is still as it was read.
const TAKE_WHOLE = `
  WITH taken AS (
    DELETE FROM backlog WHERE id = ANY($1::bigint[]) AND size = ($2::integer[])[array_position($1::bigint[], id)] RETURNING 1)
  SELECT require_fresh(count(*) = cardinality($1::bigint[])) FROM taken`;

const TAKE_PART = `
  WITH shrunk AS (
    UPDATE backlog SET size = $3, pages = $4, items = $5, new_bytes = 0 WHERE id = $1 AND size = $2 RETURNING 1)
  SELECT require_fresh(count(*) = 1) FROM shrunk`;

const NOTE_TRAPS = `
  INSERT INTO traps (host, crawl_id, pattern_key, pattern, pages)
  SELECT host, $1, key, pattern, pages
  FROM json_to_recordset($2::json) AS trap (host text, key uuid, pattern text, pages integer)
  ORDER BY key
  ON CONFLICT DO NOTHING`;

const NOTHING_IN_FLIGHT = `
  SELECT WHERE NOT EXISTS (SELECT FROM leases WHERE crawl_id = $1) AND NOT EXISTS (SELECT FROM backlog WHERE crawl_id = $1)`;

const sizeOf = ({ results, rest }: ParsedEntry): number => results.length + rest.length;

function takeEntries(crawlId: number, entries: ParsedEntry[]): Statement[] {
  const whole = entries.filter(({ rest }) => rest.length === 0);
  const statements = entries
    .filter(({ rest }) => rest.length > 0)
    .map((entry): Statement => {
      const { size, pages, items } = describe({ type: 'pages', items: entry.rest });
      return [TAKE_PART, [entry.id, sizeOf(entry), size, pages, items]];
    });
  if (whole.length > 0) statements.push([TAKE_WHOLE, [whole.map(({ id }) => id), whole.map(sizeOf)]]);
  return statements;
}

/**
 * Records backlog entries of one crawl, each at most once. No URL may be in two of them.
 *
 * It reads with no lock, admits the links, and then writes the pages in one batch, which first checks that what was
 * read still holds. The entries stay in the backlog until that batch, so the crawl cannot end in between.
 * `wake` is called as soon as the scheduler may have something new to do.
 */
export function commitEntries(
  database: Database,
  crawlId: number,
  entries: ParsedEntry[],
  cache: SeenCache,
  wake: () => void = () => {},
): Promise<Committed> {
  return database.session((sql) => commit(sql, crawlId, entries, cache, wake));
}

async function commit(
  sql: Session,
  crawlId: number,
  parsed: ParsedEntry[],
  cache: SeenCache,
  wake: () => void,
): Promise<Committed> {
  const entries = await Promise.all(
    parsed.map(async (entry) => ({ ...entry, results: await markUnblocked(sql, crawlId, entry.results) })),
  );
  const read = entries.flatMap(({ results }) => results);
  const { crawls, stored, urls } = await sql.batch({
    crawls: selectCrawl(crawlId),
    stored: [READ_ENTRIES, [entries.map(({ id }) => id)]] as Statement<StoredEntry>,
    urls: selectUrls(crawlId, read),
  });
  const [crawl] = crawls.map(crawlOf);
  const known = new Map(urls.map((url) => [url.id, url]));
  const waiting = entries.filter((entry) => stored.some(({ id, size }) => id === entry.id && size === sizeOf(entry)));
  // What was read by settings that the crawl has since given up is read again.
  const ours = waiting.filter(({ readWith }) => crawl && (!readWith || readWith === readWithOf(crawl.settings)));
  const outdated = waiting.filter((entry) => !ours.includes(entry)).map(({ id }) => id);
  if (outdated.length > 0) await sql.query(`${HAND_BACK} WHERE id = ANY($1::bigint[])`, [outdated]);
  if (!crawl || ours.length === 0) return { ids: [], toIndex: [] };

  const ids = ours.map(({ id }) => id);
  const changes = new CrawlChanges(crawl);
  for (const { id, newBytes, server } of stored) {
    cache.useServer(server);
    if (ids.includes(id)) changes.count('total', 'storedBytes', newBytes);
  }
  const results = ours.flatMap((entry) => entry.results);
  const renders = queueRenders(
    changes,
    results.filter(({ needsBrowser }) => needsBrowser),
    known,
  );
  const [writes, discoveries, news]: [PageWrite[], Discovery[], FoundChange[]] = [[], [], []];
  for (const result of results) {
    const url = known.get(result.outcome.urlId);
    if (!url || result.needsBrowser) continue;
    const fate = fateOf(url, result, crawl);
    applyFate(changes, url, result, fate);
    news.push(...foundChange(url, result, crawl, fate));
    discoveries.push(...(fate.found ?? []), ...fate.beside);
    if (fate.page && fate.page !== url.page)
      writes.push({ url, outcome: result.outcome, page: fate.page, found: fate.found });
  }

  const guards = shareCrawl(crawl);
  // Before their links are admitted, or a fetcher could claim those without knowing of the trap.
  const traps = ours.flatMap((entry) => entry.traps).map((trap) => ({ ...trap, key: keyOf(trap.pattern) }));
  if (traps.length > 0) await sql.batch({ guards, traps: [NOTE_TRAPS, [crawlId, JSON.stringify(traps)]] });
  const { idOf, queued, learned, promotions } = await admit({ sql, crawl, guards }, discoveries, cache);
  for (const { page, found } of writes) if (found) setLinks(page, found, idOf);
  // New URLs can be offered while the pages are written, unless that changes the budget or the frontier too.
  const changesOffers = changes.enqueued + renders.length + promotions.length > 0 || crawl.settings.maxPages !== null;
  if (queued > 0 && !changesOffers) wake();
  const { toIndex, idle } = await sql.batch({
    guards,
    checked: [...checkUrls(crawlId, read, known, writes), ...requireStillBlocked(crawlId, results)],
    taken: takeEntries(crawlId, ours),
    pages: writePages(crawlId, writes),
    logged: [...forgetDetours(crawlId, writes), ...logChanges(crawlId, news)],
    renders,
    changes: changes.statements(),
    promotions,
    toIndex: crawl.settings.fullText ? queuePageTexts(crawlId, writes) : [],
    idle: queued > 0 || changesOffers ? [] : [NOTHING_IN_FLIGHT, [crawlId]],
  });
  for (const [key, seen] of learned) cache.set(key, seen);
  if (changesOffers || idle.length > 0) wake();
  return { ids, toIndex };
}
