import { domainOf } from '@crawlfleet/url';
import { MAX_COUNTED_DEPTH, type Facet } from '../counters.ts';
import { lockCrawl, type Crawl } from '../crawls.ts';
import type { Database, Sql } from '../database/database.ts';
import { LANE } from '../lanes.ts';

interface QueueChange {
  host: string;
  domain: string;
  size: number;
  revisits: number;
  pages: number;
  seeded: boolean;
  trusted: boolean;
}

export interface Entry {
  urlId: number;
  host: string;
  depth: number;
  cash?: number;
  attempts?: number;
  revisit?: boolean;
}

// Queues are locked in host order, as a release locks them, to avoid deadlocks. A concurrent release waits for that
// lock, so it sees the new frontier rows and does not mark the host idle. `xmax = 0` means inserted, not updated.
const FLUSH = `
  WITH touched AS (
    INSERT INTO queues AS q (host, crawl_id, domain, size, revisits, pages, due_at, seeded, trusted)
    SELECT host, $1, domain, size, revisits, pages,
           CASE WHEN size > 0 THEN greatest(now(), (SELECT ready_at FROM hosts h WHERE h.host = change.host)) END,
           seeded, trusted
    FROM json_to_recordset($2::json) AS change (
      host text, domain text, size bigint, revisits bigint, pages bigint, seeded boolean, trusted boolean)
    ORDER BY host COLLATE "C"
    ON CONFLICT (host, crawl_id) DO UPDATE SET
      size = q.size + excluded.size, revisits = q.revisits + excluded.revisits, pages = q.pages + excluded.pages,
      due_at = least(q.due_at, excluded.due_at),
      held_by = CASE WHEN excluded.revisits <= 0 AND excluded.pages >= 0 THEN q.held_by END,
      seeded = q.seeded OR excluded.seeded, trusted = q.trusted OR excluded.trusted
    RETURNING xmax = 0 AS is_new
  ), queued AS (
    INSERT INTO frontier (url_id, rank, crawl_id, lane, attempts, revisit, host)
    SELECT id, rank, $1, CASE WHEN revisit THEN ${LANE.revisit} ELSE ${LANE.fresh} END, attempts, revisit, host
    FROM json_to_recordset($3::json) AS entry (id bigint, rank float8, attempts smallint, revisit boolean, host text)
  ), numbered AS (
    UPDATE crawls SET last_url_id = $5 WHERE id = $1 AND last_url_id < $5
  )
  INSERT INTO counters AS c (crawl_id, facet, value, count)
  SELECT $1, facet, value, count FROM json_to_recordset($4::json) AS delta (facet text, value text, count bigint)
  UNION ALL SELECT $1, 'total', 'hosts', count(*) FROM touched WHERE is_new HAVING count(*) > 0
  ON CONFLICT (crawl_id, facet, value) DO UPDATE SET count = c.count + excluded.count`;

// A locked row is leaving its lane anyway, and not waiting for it rules out a deadlock with a release.
const RERANK = `
  UPDATE frontier f
  SET rank = CASE WHEN change.cash > 0 THEN least(f.rank, 0) - change.cash ELSE least(f.rank, change.depth) END
  FROM json_to_recordset($2::json) AS change (id bigint, depth integer, cash float8)
  CROSS JOIN LATERAL (
    SELECT ctid FROM frontier WHERE crawl_id = $1 AND url_id = change.id AND lane = ${LANE.fresh}
    FOR UPDATE SKIP LOCKED) found
  WHERE f.ctid = found.ctid`;

/** One transaction's changes to a locked crawl's counters, queues and frontier, written together at its end. */
export class CrawlTransaction {
  readonly sql: Sql;
  readonly crawl: Crawl;
  readonly #counts = new Map<string, { facet: Facet; value: string; count: number }>();
  readonly #queues = new Map<string, QueueChange>();
  readonly #entries: object[] = [];
  readonly #ranks = new Map<number, { id: number; depth?: number; cash: number }>();
  readonly #writes: Promise<unknown>[] = [];
  #lastUrlId: number;

  constructor(sql: Sql, crawl: Crawl) {
    this.sql = sql;
    this.crawl = crawl;
    this.#lastUrlId = crawl.lastUrlId;
  }

  /** How many URLs this transaction has put in the frontier. */
  get enqueued(): number {
    return this.#entries.length;
  }

  newUrlId(): number {
    return ++this.#lastUrlId;
  }

  /** Pipelines a statement: it is awaited only at the end. Its failure fails the transaction. */
  write(statement: Promise<unknown>): void {
    statement.catch(() => {});
    this.#writes.push(statement);
  }

  count(facet: Facet, value: string | null, delta: number): void {
    if (value === null) return;
    const key = `${facet} ${value}`;
    const counter = this.#counts.get(key);
    if (counter) counter.count += delta;
    else this.#counts.set(key, { facet, value, count: delta });
  }

  countDepth(depth: number, delta: number): void {
    this.count('depth', String(Math.min(depth, MAX_COUNTED_DEPTH)), delta);
  }

  queueOf(host: string): QueueChange {
    let change = this.#queues.get(host);
    if (!change) {
      change = { host, domain: domainOf(host), size: 0, revisits: 0, pages: 0, seeded: false, trusted: false };
      this.#queues.set(host, change);
    }
    return change;
  }

  enqueue({ urlId, host, depth, cash = 0, attempts = 0, revisit = false }: Entry): void {
    const rank = this.crawl.settings.order === 'importance' ? -Math.max(cash, 1e-300) : depth;
    this.#entries.push({ id: urlId, rank, attempts, revisit, host });
    const queue = this.queueOf(host);
    queue.size += 1;
    if (revisit) queue.revisits += 1;
    this.count('total', 'pending', 1);
  }

  /** Moves a URL forward, if it is still in the frontier. */
  promote(urlId: number, by: { depth?: number; cash?: number }): void {
    const before = this.#ranks.get(urlId);
    this.#ranks.set(urlId, { id: urlId, depth: by.depth ?? before?.depth, cash: (before?.cash ?? 0) + (by.cash ?? 0) });
  }

  async flush(): Promise<void> {
    const counts = [...this.#counts.values()].filter(({ count }) => count !== 0);
    if (counts.length > 0 || this.#queues.size > 0) {
      const lists = [[...this.#queues.values()], this.#entries, counts].map((list) => JSON.stringify(list));
      this.write(this.sql.query(FLUSH, [this.crawl.id, ...lists, this.#lastUrlId]));
    }
    if (this.#ranks.size > 0) {
      this.write(this.sql.query(RERANK, [this.crawl.id, JSON.stringify([...this.#ranks.values()])]));
    }
    await this.written();
  }

  async written(): Promise<void> {
    for (const write of this.#writes.splice(0)) await write;
  }
}

/** Runs `work` in a transaction that holds the crawl's lock. Undefined if the crawl is gone. */
export function withCrawlTransaction<Result>(
  database: Database,
  crawlId: number,
  work: (transaction: CrawlTransaction) => Promise<Result>,
): Promise<Result | undefined> {
  return database.transaction(async (sql) => {
    const crawl = await lockCrawl(sql, crawlId);
    if (!crawl) return undefined;
    const transaction = new CrawlTransaction(sql, crawl);
    // After a failed write every statement fails, and it is the first error that says why.
    const result = await work(transaction).catch((error: unknown) =>
      transaction.written().then(() => Promise.reject(error)),
    );
    await transaction.flush();
    return result;
  });
}
