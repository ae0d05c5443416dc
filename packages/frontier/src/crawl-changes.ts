import { linesOf, toLines, type Crawl, type Statement } from '@crawlfleet/database';
import type { UrlKind } from '@crawlfleet/model';
import type { Facet } from '@crawlfleet/queries';
import { isFree, placeOf } from '@crawlfleet/rules';
import { domainOf } from '@crawlfleet/url';

interface QueueChange {
  host: string;
  domain: string;
  size: number;
  freeUrls: number;
  pages: number;
}

interface ErrorChange {
  host: string;
  domain: string;
  errors: number;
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
  INSERT INTO frontier (crawl_id, url_id, host, lane, rank, attempts, is_free)
  SELECT $1::integer, ${linesOf('$2')}::bigint, ${linesOf('$3')}, ${linesOf('$4')}::smallint, ${linesOf('$5')}::float8,
    ${linesOf('$6')}::smallint, ${linesOf('$7')}::boolean`;

const APPEND = 'INSERT INTO deltas (crawl_id, counters, queues) VALUES ($1, $2::json, $3::json)';

/** Puts stored URLs in the frontier. The caller adds them to their hosts' queues. */
function enqueue({ id, settings }: Crawl, entries: Entry[]): Statement[] {
  const rows = entries.map((entry) => {
    const { urlId, host, depth, cash, attempts = 0 } = entry;
    const { lane, rank } = placeOf(settings, { depth, cash, isFree: isFree(entry) });
    return { urlId, host, lane, rank, attempts, isFree: isFree(entry) };
  });
  // In the order of the index, so that each of its pages is read once.
  rows.sort((one, other) => (one.host === other.host ? 0 : one.host < other.host ? -1 : 1));
  const columns = (['urlId', 'host', 'lane', 'rank', 'attempts', 'isFree'] as const).map((name) =>
    toLines(rows.map((row) => row[name])),
  );
  return rows.length > 0 ? [[ENQUEUE, [id, ...columns]]] : [];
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

  protected appendDelta(queues: (QueueChange | ErrorChange)[]): Statement[] {
    const counts = [...this.#counts.values()].filter(({ count }) => count !== 0);
    if (counts.length === 0 && queues.length === 0) return [];
    return [[APPEND, [this.#crawlId, JSON.stringify(counts), JSON.stringify(queues)]]];
  }
}

/** Collects changes to a crawl's counters, queues and frontier, to be written together with the rows that cause them. */
export class CrawlChanges extends CounterChanges {
  readonly crawl: Crawl;
  readonly #queues = new Map<string, QueueChange>();
  readonly #errors = new Map<string, number>();
  readonly #entries: Entry[] = [];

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
      change = { host, domain: domainOf(host), size: 0, freeUrls: 0, pages: 0 };
      this.#queues.set(host, change);
    }
    return change;
  }

  /** Counts a row's error, for the crawl and for its host. */
  countError(host: string, code: string | null, delta: number): void {
    if (code === null) return;
    this.count('code', code, delta);
    this.#errors.set(host, (this.#errors.get(host) ?? 0) + delta);
  }

  enqueue(entry: Entry): void {
    this.#entries.push(entry);
    const queue = this.queueOf(entry.host);
    queue.size += 1;
    queue.freeUrls += Number(isFree(entry));
    this.count('total', 'pending', 1);
  }

  override statements(): Statement[] {
    const hosts = [...this.#errors].flatMap(([host, errors]) =>
      errors === 0 ? [] : { host, domain: domainOf(host), errors },
    );
    return [...enqueue(this.crawl, this.#entries), ...this.appendDelta([...this.#queues.values(), ...hosts])];
  }
}
