import type { Source } from '@crawlfleet/export';
import type { ReportGaps, ReportKind, ReportRows } from '@crawlfleet/model';
import { openReport } from './report.ts';

export interface ReportPage<Kind extends ReportKind = ReportKind> {
  gaps: ReportGaps;
  advice: string[];
  /** Of what the report's noun names, if that is not its lines. */
  count?: number;
  rows: ReportRows[Kind][];
  /** The report's lines, as far as they were counted. It is more than `skip + limit` if there are more after these. */
  total: number;
  isTotalExact: boolean;
}

/** How long lines after the page are read, only to count them. */
const COUNT_MS = 500;

export async function reportPage<Kind extends ReportKind>(
  source: Source,
  kind: Kind,
  { skip, limit, countMs = COUNT_MS }: { skip: number; limit: number; countMs?: number },
): Promise<ReportPage<Kind>> {
  const { gaps, advice, count, rows: batches } = await openReport(source, kind);
  const page: ReportPage<Kind> = { gaps, advice, count, rows: [], total: 0, isTotalExact: true };
  let deadline: number | undefined;
  for await (const batch of batches) {
    for (const row of batch) if (++page.total > skip && page.rows.length < limit) page.rows.push(row);
    if (page.total <= skip + limit) continue;
    deadline ??= performance.now() + countMs;
    if (performance.now() >= deadline) return { ...page, isTotalExact: false };
  }
  return page;
}
