import type { Crawl, Statement } from '@crawlfleet/database';
import { KINDS, toJson, type Change, type Json, type PageVersion } from '@crawlfleet/model';
import { fateOf, hasNews, type Fate, type KnownUrl, type Page, type Result } from '@crawlfleet/rules';

const APPEND = `
  INSERT INTO changes (crawl_id, url_id, change, at, before_segment_id, after_segment_id, before, after)
  SELECT $1, "urlId", change, coalesce(at, now()), "beforeSegmentId", "afterSegmentId", before, after
  FROM json_to_recordset($2::json) AS line (
    "urlId" bigint, change text, at timestamptz, "beforeSegmentId" bigint, "afterSegmentId" bigint, before json, after json)`;

/** A change may be in these alone, and the Markdown would not show it. */
const COMPARED = ['description', 'canonical', 'fields', 'data'] as const;

export interface FoundChange {
  change: Change;
  before: Page | null;
  after: Page;
}

/** What this visit found, if it belongs in the log. */
export function foundChange(url: KnownUrl, result: Result, crawl: Crawl, { is, page }: Fate): FoundChange[] {
  if (is !== 'settled' || !page || !hasNews(page) || !KINDS[result.outcome.kind].isDocument) return [];
  // A row may still carry the change of an earlier visit, which the log has already.
  const earlier = url.page && hasNews(url.page) && { ...url, page: { ...url.page, change: null } };
  const { change } = (earlier && fateOf(earlier, result, crawl).page) || page;
  if (!change || !hasNews({ change })) return [];
  return [{ change, before: change === 'new' ? null : (url.page?.replaced ?? url.page), after: page }];
}

function versionOf(page: Page, other: Page | null): PageVersion {
  const { state, status, fetchedAt, location, title, spanOffset, spanLength } = page;
  const differing: Record<string, Json> = {};
  if (state === 'done' && other?.state === 'done') {
    for (const field of COMPARED)
      if (toJson(page[field] ?? null) !== toJson(other[field] ?? null)) differing[field] = page[field] ?? null;
  }
  return { state, status, fetchedAt, location, title, spanOffset, spanLength, differing };
}

const FORGET_DETOURS = `
  DELETE FROM changes USING json_to_recordset($2::json) AS detour ("urlId" bigint, since timestamptz)
  WHERE crawl_id = $1 AND position IS NULL AND url_id = "urlId" AND at > since AND after ->> 'state' = 'redirected'`;

/** A page that has returned was only on a detour. A line that has been read stays, since the log never changes under a reader. */
export function forgetDetours(crawlId: number, writes: { url: KnownUrl; page: Page }[]): Statement[] {
  const detours = writes.flatMap(({ url, page }) =>
    page.state === 'done' && url.page?.replaced ? { urlId: url.id, since: url.page.replaced.fetchedAt } : [],
  );
  return detours.length > 0 ? [[FORGET_DETOURS, [crawlId, toJson(detours)]]] : [];
}

export function logChanges(crawlId: number, found: FoundChange[]): Statement[] {
  if (found.length === 0) return [];
  const lines = found.map(({ change, before, after }) => ({
    urlId: after.urlId,
    change,
    at: after.fetchedAt,
    beforeSegmentId: before?.segmentId,
    afterSegmentId: after.segmentId,
    before: before && versionOf(before, after),
    after: versionOf(after, before),
  }));
  return [[APPEND, [crawlId, toJson(lines)]]];
}
