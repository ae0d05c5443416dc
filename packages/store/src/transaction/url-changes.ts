import type { LeftOut, LinkHint, UrlKind } from '@crawlfleet/model';
import { domainOf } from '@crawlfleet/url';
import { MAX_COUNTED_DEPTH } from '../counters.ts';
import type { Crawl } from '../crawls.ts';
import type { Session, Statement } from '../database/database.ts';
import { toJson } from '../encode.ts';
import { LANE } from '../lanes.ts';
import { rankOf } from './crawl-changes.ts';

export interface StoredUrl {
  id: number;
  depth: number;
  kind: UrlKind;
  host: string;
  hint: LinkHint | null;
  leftOut: LeftOut | null;
  /** Set while only near-identical pages link to it: their pattern. */
  viaTrap: string | null;
}

interface NewUrl extends StoredUrl {
  key: string;
  url: string;
  referrerId: number | null;
  hops: number;
}

/** Locks rows of `urls` in the order of their ids, as all who lock several do, so that none deadlock. */
export const LOCK_URLS = `
  SELECT FROM (SELECT id FROM unnest($2::bigint[]) AS id ORDER BY id) wanted
  CROSS JOIN LATERAL (SELECT FROM urls WHERE crawl_id = $1 AND id = wanted.id FOR NO KEY UPDATE) locked`;

// Another commit may have stored or changed the same URL since it was looked up. That change is then passed over, and
// counted nowhere, which is why the counting is done here and not by the caller. Keys are inserted in order, so that
// two commits do not wait for each other. IS TRUE makes the IN a hash lookup, whatever sizes the planner expects.
const APPLY = `
  WITH change AS MATERIALIZED (
    SELECT * FROM json_to_recordset($2::json) AS change (
      id bigint, key uuid, url text, host text, domain text, kind text, hops smallint, "referrerId" bigint,
      depth integer, "leftOut" text, "oldDepth" integer, "oldLeftOut" text, hint text, "oldHint" text, rank float8,
      "viaTrap" text)
  ), inserted AS (
    INSERT INTO urls (id, referrer_id, crawl_id, depth, key, hops, kind, host, url, left_out, hint, via_trap)
    SELECT id, "referrerId", $1, depth, key, hops, kind, host, url, "leftOut", hint, "viaTrap" FROM change
    WHERE "oldDepth" IS NULL ORDER BY key
    ON CONFLICT DO NOTHING RETURNING id
  ), updated AS (
    UPDATE urls u SET depth = change.depth, left_out = change."leftOut", hint = change.hint,
      via_trap = CASE WHEN change."viaTrap" IS NOT NULL THEN u.via_trap END,
      referrer_id = CASE WHEN change.depth < u.depth THEN change."referrerId" ELSE u.referrer_id END
    FROM change CROSS JOIN LATERAL (SELECT ctid FROM urls WHERE crawl_id = $1 AND id = change.id LIMIT 1) found
    WHERE "oldDepth" IS NOT NULL AND u.ctid = found.ctid
      AND (u.depth, u.left_out, u.hint) IS NOT DISTINCT FROM ("oldDepth", "oldLeftOut", "oldHint")
    RETURNING u.id
  ), applied AS MATERIALIZED (
    SELECT *, "leftOut" IS NULL AND ("oldDepth" IS NULL OR "oldLeftOut" IS NOT NULL) AS is_queued FROM change
    WHERE (id IN (SELECT id FROM inserted UNION ALL SELECT id FROM updated)) IS TRUE
  ), queued AS (
    INSERT INTO frontier (url_id, rank, crawl_id, lane, attempts, revisit, host)
    SELECT id, rank, $1, ${LANE.fresh}, 0, false, host FROM applied WHERE is_queued
  ), reopened AS (
    UPDATE crawls SET state = 'running', reason = NULL, ended_at = NULL
    WHERE id = $1 AND state = 'finished' AND EXISTS (SELECT FROM applied WHERE is_queued)
  ), version AS (
    SELECT host, domain, depth, "leftOut" AS rule, 1 AS sign FROM applied
    UNION ALL SELECT host, domain, "oldDepth", "oldLeftOut", -1 FROM applied WHERE "oldDepth" IS NOT NULL
  ), counter (facet, value, count) AS (
    SELECT 'depth', least(depth, ${MAX_COUNTED_DEPTH})::text, sum(sign) FROM version WHERE rule IS NULL GROUP BY 2
    UNION ALL SELECT 'leftOut', rule, sum(sign) FROM version WHERE rule IS NOT NULL GROUP BY 2
    UNION ALL SELECT 'state', 'queued', sum(sign) FROM version WHERE rule IS NULL
    UNION ALL SELECT 'total', 'pending', count(*) FROM applied WHERE is_queued
  ), appended AS (
    INSERT INTO deltas (crawl_id, counters, queues, left_out_hosts)
    SELECT $1,
      (SELECT coalesce(json_agg(counter), '[]') FROM counter WHERE count <> 0),
      (SELECT coalesce(json_agg(queue), '[]') FROM (
        SELECT host, domain, count(*) AS size FROM applied WHERE is_queued GROUP BY 1, 2) queue),
      (SELECT coalesce(json_agg(outside), '[]') FROM (
        SELECT host, domain, sum(sign) AS urls FROM version WHERE rule = 'out_of_scope' GROUP BY 1, 2) outside)
    WHERE EXISTS (SELECT FROM applied)
  )
  SELECT count(*) FILTER (WHERE is_queued) AS queued,
    to_json(ARRAY(SELECT id FROM change EXCEPT SELECT id FROM applied)) AS "passedOver"
  FROM applied`;

export interface Applied {
  /** How many URLs went into the frontier. That lets a finished crawl run again. */
  queued: number;
  /** The ids of the changes that another commit came before. */
  passedOver: number[];
}

/** Writes to `urls`, with the counts and frontier rows that must go with them. A URL may be named once. */
export class UrlChanges {
  readonly #crawl: Crawl;
  readonly #rows: object[] = [];
  readonly #updatedIds: number[] = [];
  readonly #domains = new Map<string, string>();

  constructor(crawl: Crawl) {
    this.#crawl = crawl;
  }

  insert(url: NewUrl, cash: number): void {
    this.#rows.push({ ...url, domain: this.#domainOf(url.host), rank: rankOf(this.#crawl, url.depth, cash) });
  }

  /** Whoever leaves a URL out has taken it from the frontier first. */
  update(before: StoredUrl, change: Pick<NewUrl, 'depth' | 'hint' | 'viaTrap' | 'leftOut' | 'referrerId'>): void {
    const { id, host, depth: oldDepth, leftOut: oldLeftOut, hint: oldHint } = before;
    const rank = rankOf(this.#crawl, change.depth, 0);
    this.#rows.push({ id, host, domain: this.#domainOf(host), oldDepth, oldLeftOut, oldHint, ...change, rank });
    this.#updatedIds.push(id);
  }

  /** In one batch with the statements that go `before` and `after`. */
  async write(sql: Session, before: Statement[] = [], after: Statement[] = []): Promise<Applied> {
    if (this.#rows.length === 0) return { queued: 0, passedOver: [] };
    const { id } = this.#crawl;
    const first: Statement[] = this.#updatedIds.length > 0 ? [...before, [LOCK_URLS, [id, this.#updatedIds]]] : before;
    const answers = await sql.batch([...first, [APPLY, [id, toJson(this.#rows)]], ...after]);
    return answers[first.length]?.[0] as Applied;
  }

  #domainOf(host: string): string {
    const domain = this.#domains.get(host) ?? domainOf(host);
    this.#domains.set(host, domain);
    return domain;
  }
}
