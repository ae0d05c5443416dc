import { openReport, parseReportKind, type Crawl } from '@crawlfleet/client';
import { parseListingOptions, type ListingInput } from '@crawlfleet/export';
import { counted, REPORTS, type ReportGaps, type ReportKind } from '@crawlfleet/model';
import { commandFor, withCrawl, type GlobalFlags } from '../connection.ts';
import { printListing } from '../listing.ts';
import { warn } from '../terminal.ts';

type Flags = GlobalFlags & ListingInput & { fail?: boolean };

const EXIT_NOT_EMPTY = 3;

export function report(name: string, word: string, flags: Flags): Promise<void> {
  const kind = parseReportKind(word);
  const { noun, columns } = REPORTS[kind];
  const options = parseListingOptions(flags, columns, 'table');
  return withCrawl(flags, name, async (context, crawl) => {
    let notes: string[] = [];
    let ownCount: number | undefined;
    const count = await printListing(options, async function* (onNote) {
      const { gaps, advice, rows, count: own } = await openReport({ ...context, crawl, onNote }, kind);
      ownCount = own;
      notes = [...notesOn(flags, crawl, kind, gaps), ...advice];
      for await (const batch of rows) {
        // Before the first write, since a closed pipe ends the process.
        if (flags.fail) process.exitCode = EXIT_NOT_EMPTY;
        yield batch;
      }
    });
    for (const line of [`${counted(ownCount ?? count, noun)}.`, ...notes]) warn(line);
  });
}

/** What the report does not cover. */
function notesOn(flags: Flags, { name }: Crawl, kind: ReportKind, gaps: ReportGaps): string[] {
  const { queued, notChecked, leftOut } = gaps;
  const listed = (other: ReportKind): string => commandFor(flags, 'report', name, other);
  const notes = queued > 0 ? [`${counted(queued, 'URL')} still queued, so this may be incomplete.`] : [];
  if (kind !== 'broken') return notes;
  if (notChecked > 0) notes.push(`${counted(notChecked, 'URL')} not checked: ${listed('not-checked')}`);
  if (leftOut > 0) notes.push(`${counted(leftOut, 'URL')} left out by a rule: ${listed('left-out')}`);
  return notes;
}
