import { once } from 'node:events';
import { listingStream, type ListingOptions } from '@crawlfleet/export';
import { counted, harmless } from '@crawlfleet/model';
import { warn } from './terminal.ts';

/** Writes links or a report to standard output, and gives the number of rows. */
export async function printListing(
  options: ListingOptions,
  open: (onNote: () => void) => AsyncIterable<object[]>,
): Promise<number> {
  let [count, missing] = [0, 0];
  async function* batches(): AsyncIterable<object[]> {
    for await (const rows of open(() => (missing += 1))) {
      count += rows.length;
      yield rows;
    }
  }
  // A file gets CSV's cells as they are, but a terminal would act on them.
  const shown = (text: string): string => (process.stdout.isTTY ? harmless(text.replaceAll('\r\n', '\n')) : text);
  for await (const text of listingStream(batches(), options).setEncoding('utf8')) {
    if (!process.stdout.write(shown(text as string))) await once(process.stdout, 'drain');
  }
  if (missing > 0) {
    warn(`The bytes of ${counted(missing, 'page')} are no longer stored, so the text of their links is not known.`);
  }
  return count;
}
