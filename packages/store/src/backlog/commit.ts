import type { Outcome, Settings } from '@crawlfleet/model';
import { shareCrawl } from '../crawl-lock.ts';
import { crawlById } from '../crawls.ts';
import type { Database, Session, Statement } from '../database/database.ts';
import { keyOf } from '../encode.ts';
import { queueRenders } from '../renders/queue.ts';
import { admit } from '../transaction/admit.ts';
import { CrawlChanges } from '../transaction/crawl-changes.ts';
import { countPage } from '../transaction/page-record.ts';
import { discoveriesIn, setLinks, stepOf, type Result } from '../transaction/page-steps.ts';
import type { SeenCache } from '../transaction/seen-cache.ts';
import { checkUrls, queuePageTexts, readUrls, writePages } from '../transaction/write-pages.ts';
import { describe, HAND_BACK, type EntryAddress } from './entries.ts';
import { requeueLifted, requireStillBlocked } from './lifted-blocks.ts';

export interface FoundTrap {
  pattern: string;
  host: string;
  pages: number;
}

/** A backlog entry after parsing, or as much of it as one commit should hold. */
export interface ParsedEntry {
  id: number;
  /** The plug-in that it was read with. */
  plugin: string | null;
  /** It was read without `--assets`. */
  lacksAssets?: boolean;
  results: Result[];
  traps: FoundTrap[];
  /** The entry's other outcomes, which stay in the backlog for a later commit. */
  rest: Outcome[];
}

export interface Committed {
  /** The entries that were recorded. The others had been recorded or split by another parser, or were handed back. */
  ids: number[];
  mayFreeWork: boolean;
  /** New entries, for the text of these pages. */
  toIndex: EntryAddress[];
}

const READ_ENTRIES = `
  SELECT id, size, new_bytes AS "newBytes", pg_postmaster_start_time()::text AS server
  FROM backlog WHERE id = ANY($1::bigint[])`;

// An entry only ever shrinks, so its size tells whether it is still as it was read.
const TAKE = `
  WITH part AS MATERIALIZED (
    SELECT * FROM json_to_recordset($1::json) AS part (id bigint, "oldSize" integer, size integer, pages integer, outcomes text)
  ), whole AS (
    DELETE FROM backlog b USING part WHERE b.id = part.id AND b.size = "oldSize" AND part.size = 0 RETURNING 1
  ), shrunk AS (
    UPDATE backlog b SET size = part.size, pages = part.pages, outcomes = part.outcomes, new_bytes = 0
    FROM part WHERE b.id = part.id AND b.size = "oldSize" AND part.size > 0 RETURNING 1
  )
  SELECT require_fresh((SELECT count(*) FROM whole) + (SELECT count(*) FROM shrunk) = (SELECT count(*) FROM part))`;

const NOTE_TRAPS = `
  INSERT INTO traps (host, crawl_id, pattern_key, pattern, pages)
  SELECT host, $1, key, pattern, pages
  FROM json_to_recordset($2::json) AS trap (host text, key uuid, pattern text, pages integer)
  ORDER BY key
  ON CONFLICT DO NOTHING`;

const sizeOf = ({ results, rest }: ParsedEntry): number => results.length + rest.length;

/** What was read for a plug-in or a browser that the crawl has since given up, or without its assets, is read again. */
function isCurrent({ plugin, lacksAssets, results }: ParsedEntry, settings: Settings): boolean {
  if (plugin !== settings.plugin || (lacksAssets && settings.assets)) return false;
  return !(settings.render === 'never' && results.some(({ needsBrowser }) => needsBrowser));
}

function takeEntries(crawlId: number, entries: ParsedEntry[]): Statement[] {
  const parts = entries.map((entry) => ({ id: entry.id, oldSize: sizeOf(entry), ...describe(entry.rest) }));
  const traps = entries.flatMap((entry) => entry.traps).map((trap) => ({ ...trap, key: keyOf(trap.pattern) }));
  const take: Statement = [TAKE, [JSON.stringify(parts)]];
  return traps.length > 0 ? [take, [NOTE_TRAPS, [crawlId, JSON.stringify(traps)]]] : [take];
}

/**
 * Records backlog entries of one crawl, each at most once. No URL may be in two of them.
 *
 * It reads with no lock, admits the links, and then writes the pages in one batch, which first checks that what was
 * read still holds. The entries stay in the backlog until that batch, so the crawl cannot end in between.
 */
export function commitEntries(
  database: Database,
  crawlId: number,
  entries: ParsedEntry[],
  cache: SeenCache,
): Promise<Committed> {
  return database.session((sql) => commit(sql, crawlId, entries, cache));
}

async function commit(sql: Session, crawlId: number, parsed: ParsedEntry[], cache: SeenCache): Promise<Committed> {
  const entries = await Promise.all(
    parsed.map(async (entry) => ({ ...entry, results: await requeueLifted(sql, crawlId, entry.results) })),
  );
  type Stored = { id: number; size: number; newBytes: number; server: string };
  const [crawl, stored, known] = await Promise.all([
    crawlById(sql, crawlId),
    sql.query<Stored>(READ_ENTRIES, [entries.map(({ id }) => id)]),
    readUrls(
      sql,
      crawlId,
      entries.flatMap(({ results }) => results),
    ),
  ]);
  const waiting = entries.filter((entry) => stored.some(({ id, size }) => id === entry.id && size === sizeOf(entry)));
  const ours = waiting.filter((entry) => crawl && isCurrent(entry, crawl.settings));
  const outdated = waiting.filter((entry) => !ours.includes(entry)).map(({ id }) => id);
  if (outdated.length > 0) await sql.query(`${HAND_BACK} WHERE id = ANY($1::bigint[])`, [outdated]);
  if (!crawl || ours.length === 0) return { ids: [], mayFreeWork: false, toIndex: [] };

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
    known.byId,
  );
  const steps = results.flatMap((result) => {
    if (result.needsBrowser) return [];
    const url = known.byId.get(result.outcome.urlId);
    return (url && stepOf(changes, url, result)) ?? [];
  });

  const guards = shareCrawl(crawl);
  const { idOf, queued, learned, promotions } = await admit(
    { sql, crawl, guards },
    steps.flatMap((step) => discoveriesIn(step, crawl.settings)),
    cache,
  );
  const settled = steps.filter(({ page }) => page.state !== 'queued');
  for (const { url, page, found } of settled) {
    if (found) setLinks(page, found, idOf);
    countPage(changes, url.page, -1);
    countPage(changes, page, 1);
  }
  const texts = crawl.settings.fullText ? queuePageTexts(crawlId, settled) : [];
  const rows = await sql.batch([
    ...guards,
    ...checkUrls(crawlId, known, settled),
    ...requireStillBlocked(crawlId, results),
    ...takeEntries(crawlId, ours),
    ...writePages(crawlId, settled),
    ...renders,
    ...changes.statements(),
    ...promotions,
    ...texts,
  ]);
  const toIndex = texts.length > 0 ? (rows.at(-1) as EntryAddress[]) : [];
  for (const [url, seen] of learned) cache.set(url, seen);
  return {
    ids,
    toIndex,
    mayFreeWork: queued + changes.enqueued + renders.length > 0 || crawl.settings.maxPages !== null,
  };
}
