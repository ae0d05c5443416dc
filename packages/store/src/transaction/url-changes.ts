import type { LeftOut, UrlKind } from '@crawlfleet/model';
import { domainOf } from '@crawlfleet/url';
import { toJson } from '../encode.ts';
import type { CrawlTransaction } from './crawl-transaction.ts';

export interface StoredUrl {
  id: number;
  depth: number;
  kind: UrlKind;
  host: string;
  leftOut: LeftOut | null;
}

interface NewUrl extends StoredUrl {
  key: string;
  url: string;
  referrerId: number | null;
  hops: number;
}

const INSERT = `
  INSERT INTO urls (id, referrer_id, crawl_id, depth, key, hops, kind, host, url, left_out)
  SELECT id, "referrerId", $1, depth, key, hops, kind, host, url, "leftOut"
  FROM json_to_recordset($2::json) AS url (
    id bigint, "referrerId" bigint, depth integer, key uuid, hops smallint, kind text, host text, url text,
    "leftOut" text)`;

const UPDATE = `
  UPDATE urls u SET depth = change.depth, left_out = change."leftOut",
    referrer_id = CASE WHEN change.depth < u.depth THEN change."referrerId" ELSE u.referrer_id END
  FROM json_to_recordset($2::json) AS change (id bigint, "referrerId" bigint, depth integer, "leftOut" text)
  CROSS JOIN LATERAL (SELECT ctid FROM urls WHERE crawl_id = $1 AND id = change.id LIMIT 1) found
  WHERE u.ctid = found.ctid`;

const COUNT_HOSTS = `
  INSERT INTO left_out_hosts AS l (crawl_id, domain, host, urls) SELECT $1, domain, host, urls
  FROM json_to_recordset($2::json) AS change (domain text, host text, urls bigint)
  ON CONFLICT (crawl_id, domain, host) DO UPDATE SET urls = l.urls + excluded.urls`;

/** Writes to `urls`, with the counts and frontier rows that must go with them. Pass each URL at most once. */
export class UrlChanges {
  readonly #transaction: CrawlTransaction;
  readonly #inserts: NewUrl[] = [];
  readonly #updates: object[] = [];
  readonly #outOfScope = new Map<string, number>();

  constructor(transaction: CrawlTransaction) {
    this.#transaction = transaction;
  }

  insert(url: NewUrl, cash: number): void {
    this.#inserts.push(url);
    this.#count(url, 1);
    if (url.leftOut !== null) return;
    this.#transaction.count('state', 'queued', 1);
    this.#transaction.enqueue({ urlId: url.id, host: url.host, depth: url.depth, cash });
  }

  /** A caller that leaves a URL out must first remove it from the frontier. */
  update(before: StoredUrl, change: { depth: number; leftOut: LeftOut | null; referrerId: number | null }): void {
    this.#updates.push({ id: before.id, ...change });
    this.#count(before, -1);
    this.#count({ ...before, ...change }, 1);
    this.#transaction.count('state', 'queued', Number(change.leftOut === null) - Number(before.leftOut === null));
    if (before.leftOut !== null && change.leftOut === null) {
      this.#transaction.enqueue({ urlId: before.id, host: before.host, depth: change.depth });
    }
  }

  write(): void {
    const hosts = Array.from(this.#outOfScope, ([host, urls]) => ({ domain: domainOf(host), host, urls }));
    const { sql, crawl } = this.#transaction;
    for (const [statement, rows] of [
      [INSERT, this.#inserts],
      [UPDATE, this.#updates],
      [COUNT_HOSTS, hosts],
    ] as const) {
      if (rows.length > 0) this.#transaction.write(sql.query(statement, [crawl.id, toJson(rows)]));
    }
  }

  #count({ depth, host, leftOut }: StoredUrl, delta: number): void {
    if (leftOut === null) this.#transaction.countDepth(depth, delta);
    this.#transaction.count('leftOut', leftOut, delta);
    if (leftOut === 'out_of_scope') this.#outOfScope.set(host, (this.#outOfScope.get(host) ?? 0) + delta);
  }
}
