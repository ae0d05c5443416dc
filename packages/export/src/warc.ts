import { availableParallelism } from 'node:os';
import { exportedWarcinfo } from '@crawlfleet/archive';
import { CrawlfleetError, userAgentOf, VERSION } from '@crawlfleet/model';
import type { StoredRow } from '@crawlfleet/queries';
import { ThreadPool, type WrittenResponse } from '@crawlfleet/threads';
import type { ExportOptions } from './options.ts';
import type { Source } from './source.ts';
import { convertStored, type PackedRow } from './stored-bytes.ts';

/** The main thread reads rows and bytes for no more than these. */
const THREADS = Math.min(availableParallelism(), 4);

/** With the default young generation, a quarter of an export's CPU time goes to collecting garbage. */
const POOL = { idleMs: 30_000, queuesAhead: true, youngGenerationMb: 24 };

/** All web archives of a process share it. */
let pool: ThreadPool | undefined;
const threads = (): ThreadPool => (pool ??= new ThreadPool(THREADS, POOL));

function warcinfoLines({ crawl }: Source): string[] {
  const { ignoreRobots } = crawl.settings;
  return [
    `software: crawlfleet/${VERSION}`,
    'format: WARC File Format 1.1',
    `isPartOf: ${crawl.name}`,
    ...(ignoreRobots.length > 0
      ? ['robots: ignore', `robots-ignored-on: ${ignoreRobots.join(' ')}`]
      : ['robots: obey']),
    `http-header-user-agent: ${userAgentOf(crawl.settings)}`,
  ];
}

/** WARC 1.1, each record in a gzip member of its own. */
export async function* exportWarc(
  source: Source,
  { filter }: ExportOptions,
  onResponse?: (stored: StoredRow, response: WrittenResponse) => Promise<void>,
): AsyncIterable<Uint8Array> {
  threads().preload('warc');
  const info = exportedWarcinfo(warcinfoLines(source));
  let written = info.bytes.length;
  yield info.bytes;

  async function convert(rows: PackedRow[]) {
    const list = rows.map(({ packed }) => packed);
    const part = (await threads().run('warc', [list], async () => ({ warcinfoId: info.id }))).results[0]!;
    if ('damage' in part) throw new CrawlfleetError('segment_damaged', part.damage);
    return { ...part, rows: rows.map(({ stored }) => stored) };
  }

  const parts = convertStored(source, { filter, everyResponse: true, batchesInFlight: 2 * THREADS + 3, convert });
  for await (const { rows, responses, bytes } of parts) {
    for (const [index, response] of responses.entries()) {
      response.span.offset += written;
      await onResponse?.(rows[index]!, response);
    }
    written += bytes.length;
    yield bytes;
  }
}
