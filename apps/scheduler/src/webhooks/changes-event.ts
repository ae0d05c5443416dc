import { changesAfter, type Source } from '@crawlfleet/export';
import { storeChangesEvent } from '@crawlfleet/frontier';
import type { ChangeLine } from '@crawlfleet/model';
import type { ChangeRange } from '@crawlfleet/queries';

const MAX_LINES = 100;
/** With its envelope, an event stays under 64 KiB. Express takes 100 kB by default. */
const MAX_BYTES = 64_000;
/** Slow diffs make smaller events, so that the claim does not run out. */
const MAX_MS = 5000;

const CUT = 'cut: The diff is too long for an event. `changes` gives more of it.';

const sizeOf = (line: ChangeLine): number => Buffer.byteLength(JSON.stringify(line)) + 1;

function fitted(line: ChangeLine): ChangeLine {
  while (line.diff && sizeOf(line) > MAX_BYTES) {
    const diff = line.diff.slice(0, Math.floor(0.9 * line.diff.length)).replace(/[\ud800-\udbff]$/, '');
    line = { ...line, diff, diffNote: CUT };
  }
  return line;
}

/** Stores a `pages.changed` with as many of these changes as fit. */
export async function makeChangesEvent(source: Source, { after, last }: ChangeRange): Promise<void> {
  const endsAt = performance.now() + MAX_MS;
  const pages: ChangeLine[] = [];
  let bytes = 0;
  for await (const whole of await changesAfter(source, after, Math.min(last - after, MAX_LINES))) {
    const line = fitted(whole);
    bytes += sizeOf(line);
    if (pages.length > 0 && (bytes > MAX_BYTES || performance.now() > endsAt)) break;
    pages.push(line);
  }
  // Once stopped, the threads give no true diffs.
  source.signal?.throwIfAborted();
  if (pages.length > 0) await storeChangesEvent(source.database, source.crawl, after, pages);
}
