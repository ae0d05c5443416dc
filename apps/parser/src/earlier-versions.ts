// Two versions of a page can be compared only if they were read in the same way. So a revisit whose bytes differ gets a
// second look, with a tree, and its earlier bytes are read again for whatever its row does not have in that way.
import { storedVersions, type PagesEntry, type ParsedEntry, type StoredVersion } from '@crawlfleet/frontier';
import { CrawlfleetError, KINDS, pickSettings, type Appearance, type ParsedPage, type Span } from '@crawlfleet/model';
import type { Result } from '@crawlfleet/rules';
import type { Services, WorkerRuntime } from '@crawlfleet/runtime';
import { readEntry, type ReadContext } from './read-entry.ts';

/** Gives `appearance` and `earlier` to the results that need them. */
export async function readEarlierVersions(
  entry: PagesEntry,
  parsed: ParsedEntry & { seconds: number },
  context: ReadContext,
  services: Services,
  runtime: WorkerRuntime,
): Promise<void> {
  const read = parsed.results.filter((result) => result.outcome.state === 'done' && isPage(result.parsed));
  if (entry.round === 0 || read.length === 0) return;
  const versions = await runtime.retryWhileUnavailable('claim', () =>
    storedVersions(
      services.database,
      entry.crawlId,
      read.map(({ outcome }) => outcome.urlId),
    ),
  );
  const byId = new Map(versions.map((version) => [version.urlId, version]));
  const differing = read.flatMap((result) => {
    const [version, page] = [byId.get(result.outcome.urlId), result.parsed];
    if (!version || !isPage(page)) return [];
    const isSame = version.state === 'done' && page.digest === version.digest && !page.rendered;
    return isSame ? [] : [{ result, page, version }];
  });

  async function look(spans: Span[], loadSegment: ReadContext['loadSegment']): Promise<(Appearance | null)[]> {
    const settings = pickSettings(context.settings, 'reading');
    const input = async () => ({ settings, segment: await loadSegment() });
    const { results, seconds } = await context.threads.run('appearances', spans, input, context.signal);
    parsed.seconds += seconds;
    return results;
  }

  async function readAgain({ outcome }: Result, span: Span, loadSegment: ReadContext['loadSegment']) {
    // The earlier bytes are read as they are stored, with no browser.
    const items = [{ ...outcome, rendering: {}, span }];
    const again = await readEntry({ ...entry, items }, { ...context, loadSegment });
    parsed.seconds += again.seconds;
    const page = again.results[0]?.parsed;
    return isPage(page) ? page : undefined;
  }

  const pages = differing.filter(({ result, page }) => KINDS[result.outcome.kind].isDocument && page.charset !== null);
  const spans = pages.map(({ result }) => result.outcome.span!);
  for (const [index, appearance] of (await look(spans, context.loadSegment)).entries())
    pages[index]!.result.appearance = appearance ?? undefined;

  const hasRecords = context.settings.extract.length > 0 || context.plugin !== null;
  for (const { result, page, version } of differing) {
    const { record } = version;
    if (!record || version.state !== 'done') continue;
    const [span, loadSegment] = [{ offset: 0, length: record.length }, () => load(record, services)];
    const isReadAlike = version.readWith === result.readWith;
    result.earlier = { segmentId: record.segmentId };
    if (result.appearance && !(isReadAlike && version.appearance))
      result.earlier.appearance = (await look([span], loadSegment))[0] ?? undefined;
    if (!isReadAlike && (hasRecords || (!result.earlier.appearance && page.textHash !== version.textHash)))
      result.earlier.page = await readAgain(result, span, loadSegment);
  }
}

const isPage = (parsed: ParsedPage | 'missing' | null | undefined): parsed is ParsedPage =>
  Boolean(parsed) && parsed !== 'missing';

/** The crawl may have moved to another archive since, so a failure here must not hold up the new version. */
async function load(
  { location, key, offset, length }: NonNullable<StoredVersion['record']>,
  { archives, log }: Services,
): Promise<Uint8Array | null> {
  try {
    return await (await archives.at(location)).get(key, { offset, length });
  } catch (error) {
    if (!(error instanceof CrawlfleetError)) throw error;
    log.warn({ key, err: error.message }, "A page's earlier bytes could not be read, so only its text is compared.");
    return null;
  }
}
