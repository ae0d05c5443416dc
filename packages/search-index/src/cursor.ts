import { onlyRow, type Sql } from '@crawlfleet/database';
import { UsageError } from '@crawlfleet/model';
import { END, START, type Place } from './walk.ts';

/** Where a search stands. */
export interface Cursor {
  /** A search in text sees only the positions that there were when it began, so that its order holds still. */
  lastTitle: number;
  /** 0 if text is not searched. */
  lastText: number;
  titles: Place;
  text: Place;
  /** How many of the ranked matches that begin at those places were shown. */
  shown: number;
  /** The number of each term's reading on the first page. Later pages keep to that, whatever has been crawled since. */
  readings: number[];
}

export const NO_LAST = Number.MAX_SAFE_INTEGER;

export const TITLES_ONLY: Cursor = { lastTitle: 0, lastText: 0, titles: START, text: END, shown: 0, readings: [] };

// Titles are searched too, unless every page is known to be in text_entries.
const INDEXED = `
  SELECT (SELECT coalesce(max(position), 0) FROM search_entries) AS "lastTitle",
    CASE WHEN bool_or(has_text) THEN (SELECT max(position) FROM text_entries) END AS "lastText",
    bool_and(has_text AND id NOT IN (SELECT crawl_id FROM backlog UNION SELECT crawl_id FROM bulk_tasks)) AS "isWhole"
  FROM crawls, LATERAL (SELECT settings @> '{"fullText": true}' AS has_text) setting
  WHERE $1::integer IS NULL OR id = $1`;

export async function firstCursor(sql: Sql, crawlId: number | undefined): Promise<Cursor> {
  type Indexed = { lastTitle: number; lastText: number | null; isWhole: boolean };
  const { lastTitle, lastText, isWhole } = onlyRow(await sql.query<Indexed>(INDEXED, [crawlId ?? null]));
  if (lastText === null) return TITLES_ONLY;
  return { ...TITLES_ONLY, lastTitle, lastText, titles: isWhole ? END : START, text: START };
}

export function formatCursor({ lastTitle, lastText, titles, text, shown, readings }: Cursor): string {
  const places = [titles, text].flatMap(({ tier, from, skip, span }) => [tier, from, skip, span]);
  return [lastTitle, lastText, shown, ...places, ...readings].join('-');
}

export function parseCursor(cursor: string): Cursor {
  if (!/^\d{1,15}(?:-\d{1,15}){10,260}$/.test(cursor)) {
    throw new UsageError('bad_cursor', 'The cursor is not the "next" value of an earlier search.', 'cursor');
  }
  const [lastTitle = 0, lastText = 0, shown = 0, ...rest] = cursor.split('-').map(Number);
  const placeOf = ([tier = 0, from = 0, skip = 0, span = 1]: number[]): Place => ({ tier, from, skip, span });
  return { lastTitle, lastText, shown, titles: placeOf(rest), text: placeOf(rest.slice(4)), readings: rest.slice(8) };
}
