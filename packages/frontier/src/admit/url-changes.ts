import { onlyRow, type Crawl, type Session, type Statement } from '@crawlfleet/database';
import { toJson, type LinkHint, type RequestDetails, type UrlKind } from '@crawlfleet/model';
import { kindHas, MAX_COUNTED_DEPTH } from '@crawlfleet/queries';
import { depthAs, isFree, LANE, placeOf, storedDepths, type Depths, type LeftOut } from '@crawlfleet/rules';
import { domainOf } from '@crawlfleet/url';
import { storeRequests } from '../requests.ts';

export interface StoredUrl {
  id: number;
  kind: UrlKind;
  depth: number;
  depths: Depths | null;
  nesting: number | null;
  host: string;
  hint: LinkHint | null;
  leftOut: LeftOut | null;
  /** Set while only near-identical pages link to it: their pattern. */
  viaTrap: string | null;
}

/** The columns of a `StoredUrl`, from `urls u`. */
export const STORED_URL = `
  u.id, u.kind, u.depth, u.depths, u.nesting, u.host, u.hint, u.left_out AS "leftOut", u.via_trap AS "viaTrap"`;

/** What a URL is to become. Its depth follows from its kind. */
export interface UrlChange extends Pick<StoredUrl, 'kind' | 'nesting' | 'hint' | 'leftOut' | 'viaTrap'> {
  depths: Depths;
  referrerId: number | null;
  /** If this queues it, it waits until then. */
  dueAt?: number;
  request?: RequestDetails;
}

interface NewUrl {
  id: number;
  key: string;
  url: string;
  host: string;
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
      "viaTrap" text, "oldKind" text, depths jsonb, "oldDepths" jsonb, nesting smallint, lane smallint,
      "isFree" boolean)
  ), inserted AS (
    INSERT INTO urls (id, referrer_id, crawl_id, depth, key, hops, kind, host, url, left_out, hint, via_trap, depths, nesting)
    SELECT id, "referrerId", $1, depth, key, hops, kind, host, url, "leftOut", hint, "viaTrap", depths, nesting FROM change
    WHERE "oldDepth" IS NULL ORDER BY key
    ON CONFLICT DO NOTHING RETURNING id
  ), updated AS (
    UPDATE urls u SET depth = change.depth, left_out = change."leftOut", hint = change.hint,
      kind = change.kind, depths = change.depths, nesting = least(u.nesting, change.nesting),
      via_trap = CASE WHEN change."viaTrap" IS NOT NULL THEN u.via_trap END,
      referrer_id = CASE WHEN change.depth < u.depth THEN change."referrerId" ELSE u.referrer_id END
    FROM change CROSS JOIN LATERAL (SELECT ctid FROM urls WHERE crawl_id = $1 AND id = change.id LIMIT 1) found
    WHERE "oldDepth" IS NOT NULL AND u.ctid = found.ctid
      AND (u.depth, u.left_out, u.hint, u.kind, u.depths)
        IS NOT DISTINCT FROM ("oldDepth", "oldLeftOut", "oldHint", "oldKind", "oldDepths")
    RETURNING u.id
  ), applied AS MATERIALIZED (
    SELECT *, "leftOut" IS NULL AND ("oldDepth" IS NULL OR "oldLeftOut" IS NOT NULL) AS is_queued,
      "isFree" IS TRUE AS is_free
    FROM change
    WHERE (id IN (SELECT id FROM inserted UNION ALL SELECT id FROM updated)) IS TRUE
  ), queued AS (
    INSERT INTO frontier (url_id, rank, crawl_id, lane, attempts, is_free, host)
    SELECT id, rank, $1, coalesce(lane, ${LANE.fresh}), 0, is_free, host FROM applied WHERE is_queued
  ), reopened AS (
    UPDATE crawls SET state = 'running', reason = NULL, ended_at = NULL
    WHERE id = $1 AND state = 'finished' AND EXISTS (SELECT FROM applied WHERE is_queued)
  ), version AS (
    SELECT host, domain, kind, depth, "leftOut" AS rule, 1 AS sign FROM applied
    UNION ALL SELECT host, domain, "oldKind", "oldDepth", "oldLeftOut", -1 FROM applied WHERE "oldDepth" IS NOT NULL
  ), counter (facet, value, count) AS (
    SELECT 'depth', least(depth, ${MAX_COUNTED_DEPTH})::text, sum(sign) FROM version
    WHERE rule IS NULL AND ${kindHas('kind', 'inDepth')} GROUP BY 2
    UNION ALL SELECT 'leftOut', rule, sum(sign) FROM version WHERE rule IS NOT NULL GROUP BY 2
    UNION ALL SELECT 'state', 'queued', sum(sign) FROM version WHERE rule IS NULL
    UNION ALL SELECT 'total', 'pending', count(*) FROM applied WHERE is_queued
  ), appended AS (
    INSERT INTO deltas (crawl_id, counters, queues, left_out_hosts)
    SELECT $1,
      (SELECT coalesce(json_agg(counter), '[]') FROM counter WHERE count <> 0),
      (SELECT coalesce(json_agg(queue), '[]') FROM (
        SELECT host, domain, count(*) AS size, count(*) FILTER (WHERE is_free) AS "freeUrls"
        FROM applied WHERE is_queued GROUP BY 1, 2) queue),
      (SELECT coalesce(json_agg(outside), '[]') FROM (
        SELECT host, domain, sum(sign) AS urls FROM version
        WHERE rule = 'out_of_scope' OR (rule IS NULL AND kind = 'external') GROUP BY 1, 2) outside)
    WHERE EXISTS (SELECT FROM applied)
  )
  SELECT count(*) FILTER (WHERE is_queued) AS queued,
    to_json(ARRAY(SELECT id FROM change EXCEPT SELECT id FROM applied)) AS "passedOver"
  FROM applied`;

// A row shows its URL's depth and kind, so a follower must get it again. Only a crawl that is followed pays for that.
const UNNUMBER = `
  UPDATE pages SET position = NULL
  WHERE crawl_id = $1 AND url_id = ANY($2::bigint[]) AND EXISTS (SELECT FROM page_positions WHERE crawl_id = $1)`;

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
  readonly #movedIds: number[] = [];
  readonly #requests = new Map<number, RequestDetails>();
  readonly #domains = new Map<string, string>();

  constructor(crawl: Crawl) {
    this.#crawl = crawl;
  }

  insert(url: NewUrl, change: UrlChange, cash: number): void {
    this.#rows.push(Object.assign(this.#rowOf(url.host, change, cash), url));
    if (change.request) this.#requests.set(url.id, change.request);
  }

  /** Whoever leaves a URL out has taken it from the frontier first. Only `changeKinds` gives an admitted one another kind. */
  update(before: StoredUrl, change: UrlChange): void {
    const { id, host, kind: oldKind, depth: oldDepth, depths: oldDepths, leftOut: oldLeftOut, hint: oldHint } = before;
    this.#rows.push({ ...this.#rowOf(host, change, 0), id, host, oldKind, oldDepth, oldDepths, oldLeftOut, oldHint });
    this.#updatedIds.push(id);
    if (change.request) this.#requests.set(id, change.request);
    if (change.kind !== oldKind || depthAs(change.depths, change.kind) !== oldDepth) this.#movedIds.push(id);
  }

  /** In one batch with the statements that go `before` and `after`. */
  async write(sql: Session, before: Statement[] = [], after: Statement[] = []): Promise<Applied> {
    if (this.#rows.length === 0) return { queued: 0, passedOver: [] };
    const { id } = this.#crawl;
    const locked: Statement[] = this.#updatedIds.length > 0 ? [[LOCK_URLS, [id, this.#updatedIds]]] : [];
    const apply: Statement<Applied> = [APPLY, [id, toJson(this.#rows)]];
    const unnumbered: Statement[] = this.#movedIds.length > 0 ? [[UNNUMBER, [id, this.#movedIds]]] : [];
    const requests = storeRequests(id, this.#requests);
    return onlyRow((await sql.batch({ before, locked, apply, requests, unnumbered, after })).apply);
  }

  #rowOf(
    host: string,
    { kind, depths, nesting, hint, leftOut, viaTrap, referrerId, dueAt, request }: UrlChange,
    cash: number,
  ): object {
    const depth = depthAs(depths, kind);
    const free = isFree({ kind });
    const { lane, rank } = placeOf(this.#crawl.settings, {
      depth,
      cash,
      dueAt,
      isFree: free,
      priority: request?.priority,
    });
    // A field that is left out reads as null, and costs Postgres no parsing.
    return {
      kind,
      depth,
      depths: storedDepths(depths, kind) ?? undefined,
      nesting: nesting ?? undefined,
      hint: hint ?? undefined,
      leftOut: leftOut ?? undefined,
      viaTrap: viaTrap ?? undefined,
      referrerId,
      domain: this.#domainOf(host),
      lane: lane === LANE.fresh ? undefined : lane,
      rank,
      isFree: free || undefined,
    };
  }

  #domainOf(host: string): string {
    const domain = this.#domains.get(host) ?? domainOf(host);
    this.#domains.set(host, domain);
    return domain;
  }
}
