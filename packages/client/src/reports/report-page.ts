// Making a report takes a pass over all links, so its later pages go on with the report that the first page made.
import type { Sql } from '@crawlfleet/database';
import type { Source } from '@crawlfleet/export';
import { isParsing } from '@crawlfleet/frontier';
import type { ReportGaps, ReportKind, ReportRows } from '@crawlfleet/model';
import { LRUCache } from 'lru-cache';
import { openReport, type Report } from './report.ts';
import { Scratch } from './scratch.ts';

export interface ReportPage<Kind extends ReportKind = ReportKind> {
  gaps: ReportGaps;
  advice: string[];
  /** Of what the report's noun names, if that is not its lines. */
  count?: number;
  rows: ReportRows[Kind][];
  /** The report's lines, as far as they were counted. It is more than `skip + limit` if there are more after these. */
  total: number;
  isTotalExact: boolean;
  /** When the report was made, if that was for an earlier page. */
  madeAt?: Date;
}

/** How long lines after the page are read, only to count them. */
const COUNT_MS = 500;

const KEPT = { max: 8, ttl: 10 * 60_000, ttlAutopurge: true, updateAgeOnGet: true };

/** A report, with the lines that have been read of it. */
class KeptReport<Row> {
  readonly madeAt = new Date();
  readonly report: Report<Row>;
  total = 0;
  isRead = false;
  readonly #lines = new Scratch<Row>(2 ** 20);
  readonly #batches: AsyncIterator<Row[]>;
  #reading = Promise.resolve();

  constructor(report: Report<Row>) {
    this.report = report;
    this.#batches = report.rows[Symbol.asyncIterator]();
  }

  /** Callers take turns. After a failure all fail, since the lines would seem to have ended. */
  readBatch(): Promise<void> {
    return (this.#reading = this.#reading.then(async () => {
      const next = await this.#batches.next();
      if (next.done) this.isRead = true;
      else for (const row of next.value) this.#lines.set(this.total++, row);
    }));
  }

  lines(skip: number, limit: number): Row[] {
    return Array.from({ length: Math.min(limit, this.total - skip) }, (_, at) => this.#lines.get(skip + at)!);
  }
}

const keptByDatabase = new WeakMap<Sql, LRUCache<string, KeptReport<unknown>>>();

/** It changes when the crawl is recrawled, reparsed, given other settings, stopped or started. */
async function keyOf({ database, crawl }: Source, kind: ReportKind): Promise<string> {
  const { id, state, round, settingsVersion, endedAt } = crawl;
  return JSON.stringify([id, kind, state, round, settingsVersion, endedAt, await isParsing(database, id)]);
}

/** The caller's signal ends only the making, since the lines are for later callers too. */
async function openToKeep<Kind extends ReportKind>(source: Source, kind: Kind): Promise<KeptReport<ReportRows[Kind]>> {
  const own = { ...source };
  const report = await openReport(own, kind);
  own.signal = undefined;
  return new KeptReport(report);
}

export async function reportPage<Kind extends ReportKind>(
  source: Source,
  kind: Kind,
  { skip, limit, countMs = COUNT_MS }: { skip: number; limit: number; countMs?: number },
): Promise<ReportPage<Kind>> {
  const reports = keptByDatabase.get(source.database) ?? new LRUCache(KEPT);
  keptByDatabase.set(source.database, reports);
  const key = await keyOf(source, kind);
  const earlier = skip > 0 ? (reports.get(key) as KeptReport<ReportRows[Kind]> | undefined) : undefined;
  const kept = earlier ?? (await openToKeep(source, kind));
  reports.set(key, kept);

  async function readWhile(wantsMore: () => boolean): Promise<void> {
    while (!kept.isRead && wantsMore()) {
      source.signal?.throwIfAborted();
      await kept.readBatch().catch((error: unknown) => {
        reports.delete(key);
        throw error;
      });
    }
  }
  await readWhile(() => kept.total <= skip + limit);
  const deadline = performance.now() + countMs;
  if (!earlier) await readWhile(() => performance.now() < deadline);

  const { gaps, advice, count } = kept.report;
  const { total, isRead: isTotalExact } = kept;
  return { gaps, advice, count, rows: kept.lines(skip, limit), total, isTotalExact, madeAt: earlier?.madeAt };
}
