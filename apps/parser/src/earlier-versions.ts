// Two versions of a page can be compared only if they were read in the same way. After a change of release, settings or
// plug-in, a revisit's earlier bytes are therefore read again.
import { versionsReadOtherwise, type PagesEntry, type ParsedEntry, type StoredVersion } from '@crawlfleet/frontier';
import { CrawlfleetError, type ParsedPage } from '@crawlfleet/model';
import type { Services, WorkerRuntime } from '@crawlfleet/runtime';
import { readEntry, type ReadContext } from './read-entry.ts';

/** Gives `earlier` to the results that need it. */
export async function readEarlierVersions(
  entry: PagesEntry,
  parsed: ParsedEntry & { seconds: number },
  context: ReadContext,
  services: Services,
  runtime: WorkerRuntime,
): Promise<void> {
  const revisits = parsed.results.filter(({ outcome }) => outcome.state === 'done' && outcome.revisit);
  const readWith = revisits.find((result) => result.readWith)?.readWith;
  if (!readWith) return;
  const byId = new Map(revisits.map((result) => [result.outcome.urlId, result]));
  const versions = await runtime.retryWhileUnavailable('claim', () =>
    versionsReadOtherwise(services.database, entry.crawlId, [...byId.keys()], readWith),
  );
  const hasRecords = context.settings.extract.length > 0 || context.plugin !== null;
  for (const version of versions) {
    const result = byId.get(version.urlId);
    if (!result || !isPage(result.parsed)) continue;
    if (result.parsed.digest === version.digest && !result.parsed.rendered) continue;
    if (!hasRecords && result.parsed.textHash === version.textHash) continue;
    // The earlier bytes are read as they are stored, with no browser.
    const items = [{ ...result.outcome, rendering: {}, span: { offset: 0, length: version.length } }];
    const again = await readEntry({ ...entry, items }, { ...context, loadSegment: () => load(version, services) });
    parsed.seconds += again.seconds;
    const page = again.results[0]?.parsed;
    if (isPage(page)) result.earlier = { segmentId: version.segmentId, page };
  }
}

const isPage = (parsed: ParsedPage | 'missing' | null | undefined): parsed is ParsedPage =>
  Boolean(parsed) && parsed !== 'missing';

/** The crawl may have moved to another archive since, so a failure here must not hold up the new version. */
async function load(version: StoredVersion, { archives, log }: Services): Promise<Uint8Array | null> {
  const { location, key, offset, length } = version;
  try {
    return await (await archives.at(location)).get(key, { offset, length });
  } catch (error) {
    if (!(error instanceof CrawlfleetError)) throw error;
    log.warn({ key, err: error.message }, "A page's earlier bytes could not be read, so only its text is compared.");
    return null;
  }
}
