import type { Source } from '@crawlfleet/export';
import type { ReportGaps, ReportKind, ReportRows } from '@crawlfleet/model';
import { openReport } from './report.ts';

export interface ReportPage<Kind extends ReportKind = ReportKind> {
  gaps: ReportGaps;
  advice: string[];
  /** Of what the report's noun names, if that is not its lines. */
  count?: number;
  rows: ReportRows[Kind][];
  /** Of the whole report. Null if it goes on after these rows, since the rest is not read. */
  total: number | null;
}

export async function reportPage<Kind extends ReportKind>(
  source: Source,
  kind: Kind,
  { skip, limit }: { skip: number; limit: number },
): Promise<ReportPage<Kind>> {
  const { gaps, advice, count, rows: batches } = await openReport(source, kind);
  const rows: ReportRows[Kind][] = [];
  let total = 0;
  for await (const batch of batches) {
    for (const row of batch) {
      if (rows.length === limit) return { gaps, advice, count, rows, total: null };
      if (++total > skip) rows.push(row);
    }
  }
  return { gaps, advice, count, rows, total };
}
