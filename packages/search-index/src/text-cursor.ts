import type { Sql } from '@crawlfleet/database';
import type { Walk } from './text-candidates.ts';

/** Where a search in text stands. It sees only the pages that were indexed when it began, so its order holds still. */
export interface TextCursor extends Walk {
  lastText: number;
  lastTitle: number;
  /** The results of this round that were shown. */
  shown: number;
  /** The cursor of the search in titles, or null if that has no more to give. */
  titles: string | null;
}

const FORM = /^t(\d{1,15})-(\d{1,15})-(\d)-(\d{1,10})-(\d{1,9})-(\d{1,4})(?:_([\d-]*))?$/;

export function formatTextCursor({ lastText, lastTitle, tier, window, skip, shown, titles }: TextCursor): string {
  return `t${[lastText, lastTitle, tier, window, skip, shown].join('-')}${titles === null ? '' : `_${titles}`}`;
}

/** Null if it is not the cursor of a search in text. */
export function parseTextCursor(cursor: string): TextCursor | null {
  const parts = FORM.exec(cursor);
  if (!parts) return null;
  const [lastText = 0, lastTitle = 0, tier = 0, window = 0, skip = 0, shown = 0] = parts.slice(1, 7).map(Number);
  return { lastText, lastTitle, tier, window, skip, shown, titles: parts[7] ?? null };
}

// Titles are searched too, unless every page is known to be in text_entries.
const START = `
  SELECT (SELECT max(position) FROM text_entries) AS "lastText",
    (SELECT coalesce(max(position), 0) FROM search_entries) AS "lastTitle",
    bool_or(has_text) AS "hasText",
    bool_and(has_text AND id NOT IN (SELECT crawl_id FROM backlog UNION SELECT crawl_id FROM bulk_tasks)) AS "isWhole"
  FROM crawls, LATERAL (SELECT settings @> '{"fullText": true}' AS has_text) setting
  WHERE $1::integer IS NULL OR id = $1`;

/** Null if there is no text to search in this crawl, or in any. */
export async function firstTextCursor(sql: Sql, crawlId: number | undefined): Promise<TextCursor | null> {
  type Start = { lastText: number | null; lastTitle: number; hasText: boolean | null; isWhole: boolean };
  const [start] = await sql.query<Start>(START, [crawlId ?? null]);
  if (!start?.hasText || start.lastText === null) return null;
  const { lastText, lastTitle, isWhole } = start;
  return { lastText, lastTitle, tier: 0, window: 0, skip: 0, shown: 0, titles: isWhole ? null : '' };
}
