import { KINDS, type UrlKind } from '@crawlfleet/model';
import { domainOf } from '@crawlfleet/url';
import type { Facet } from '../counters.ts';
import type { Crawl } from '../crawls.ts';
import type { Statement } from '../database/database.ts';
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
  kind: UrlKind;
  depth: number;
  cash?: number;
  attempts?: number;
  revisit?: boolean;
}

const ENQUEUE = `
  INSERT INTO frontier (url_id, rank, crawl_id, lane, attempts, revisit, host)
  SELECT id, rank, $1, CASE WHEN revisit THEN ${LANE.revisit} ELSE ${LANE.fresh} END, attempts, revisit, host
  FROM json_to_recordset($2::json) AS entry (id bigint, rank float8, attempts smallint, revisit boolean, host text)`;

const APPEND = 'INSERT INTO deltas (crawl_id, counters, queues) VALUES ($1, $2::json, $3::json)';

/** A URL's place in its lane of the frontier: the lowest goes first. */
export function rankOf({ settings }: Crawl, depth: number, cash: number): number {
  return settings.order === 'importance' ? -Math.max(cash, 1e-300) : depth;
}

/** Collects changes to a crawl's counters. */
export class CounterChanges {
  readonly #crawlId: number;
  readonly #counts = new Map<string, { facet: Facet; value: string; count: number }>();

  constructor(crawlId: number) {
    this.#crawlId = crawlId;
  }

  count(facet: Facet, value: string | null, delta: number): void {
    if (value === null) return;
    const key = `${facet} ${value}`;
    const counter = this.#counts.get(key);
    if (counter) counter.count += delta;
    else this.#counts.set(key, { facet, value, count: delta });
  }

  statements(): Statement[] {
    return this.appendDelta([]);
  }

  protected appendDelta(queues: QueueChange[]): Statement[] {
    const counts = [...this.#counts.values()].filter(({ count }) => count !== 0);
    if (counts.length === 0 && queues.length === 0) return [];
    return [[APPEND, [this.#crawlId, JSON.stringify(counts), JSON.stringify(queues)]]];
  }
}

/** Collects changes to a crawl's counters, queues and frontier, to be written together with the rows that cause them. */
export class CrawlChanges extends CounterChanges {
  readonly crawl: Crawl;
  readonly #queues = new Map<string, QueueChange>();
  readonly #entries: object[] = [];

  constructor(crawl: Crawl) {
    super(crawl.id);
    this.crawl = crawl;
  }

  /** How many URLs `enqueue` was given. */
  get enqueued(): number {
    return this.#entries.length;
  }

  queueOf(host: string): QueueChange {
    let change = this.#queues.get(host);
    if (!change) {
      change = { host, domain: domainOf(host), size: 0, revisits: 0, pages: 0, seeded: false, trusted: false };
      this.#queues.set(host, change);
    }
    return change;
  }

  enqueue({ urlId, host, kind, depth, cash = 0, attempts = 0, revisit = false }: Entry): void {
    const isFree = revisit || !KINDS[kind].inBudget;
    this.#entries.push({ id: urlId, rank: rankOf(this.crawl, depth, cash), attempts, revisit: isFree, host });
    const queue = this.queueOf(host);
    queue.size += 1;
    if (isFree) queue.revisits += 1;
    this.count('total', 'pending', 1);
  }

  override statements(): Statement[] {
    const delta = this.appendDelta([...this.#queues.values()]);
    return this.#entries.length > 0 ? [[ENQUEUE, [this.crawl.id, JSON.stringify(this.#entries)]], ...delta] : delta;
  }
}
