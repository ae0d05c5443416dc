import type { Sql } from '@crawlfleet/database';
import type { Span } from '@crawlfleet/model';
import { SOFT_404, type Page } from '@crawlfleet/rules';
import { pageJson } from '../pages.ts';

const FIELDS = ['urlId', 'state', 'digest', 'textHash', 'readWith', 'appearance'] as const;

/** A page as it is stored before its revisit is recorded. */
export interface StoredVersion extends Pick<Page, (typeof FIELDS)[number]> {
  /** Null if its bytes have been dropped. */
  record: (Span & { segmentId: number; location: string; key: string }) | null;
}

// A redirect stands for the page that it has just replaced.
const VERSIONS = `
  SELECT coalesce(p.replaced, ${pageJson([...FIELDS])}) AS page,
    (SELECT json_build_object('segmentId', id, 'location', location, 'key', key,
       'offset', coalesce((p.replaced ->> 'spanOffset')::integer, p.span_offset),
       'length', coalesce((p.replaced ->> 'spanLength')::integer, p.span_length))
     FROM segments WHERE id = coalesce((p.replaced ->> 'segmentId')::bigint, p.segment_id)) AS record
  FROM unnest($2::bigint[]) AS wanted (id)
  CROSS JOIN LATERAL (SELECT * FROM pages WHERE crawl_id = $1 AND url_id = wanted.id LIMIT 1) p
  WHERE p.state = 'done' OR p.replaced IS NOT NULL OR p.code = $3 OR p.status IN (404, 410)`;

/** Those of these URLs whose rows are pages, or say that the page is missing. */
export async function storedVersions(sql: Sql, crawlId: number, urlIds: number[]): Promise<StoredVersion[]> {
  const rows = await sql.query<{ page: Page } & Pick<StoredVersion, 'record'>>(VERSIONS, [crawlId, urlIds, SOFT_404]);
  return rows.map(({ page, record }) => ({ ...page, record }));
}
