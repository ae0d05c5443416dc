// No snapshot lasts from one run of a copy to the next. So each table is copied with a note of its version, and the
// copy is whole when one snapshot of the source shows all those versions. A table that has changed is copied again.
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, CrawlfleetError } from '@crawlfleet/model';
import { deletedError, findCrawl, installationId, type Crawl } from '../crawls.ts';
import type { Database } from '../database.ts';
import { copySharedBans, copyWaits } from './politeness.ts';
import { copySegments, type CopyBytes } from './segments.ts';
import { isWorkedOn, MAX_CHUNK_ROWS, readRows, readVersions, type Version } from './source.ts';
import { COPIED_TABLES, describeTable, type Table } from './tables.ts';
import { beginCopy, clearTable, insertRows, publish, writeCopy, type Copy } from './target.ts';

const MAX_PASSES = 5;
const FIRST_CHUNK_ROWS = 16;
const POLL_MS = 200;
const MAX_WAIT_MS = 60_000;
const UNIQUE_VIOLATION = '23505';

export interface CopyProgress {
  /** A table. */
  part: string;
  done: number;
  total: number;
}

export interface CopyHooks {
  /** Called once the target has accepted the copy. */
  pauseSource(): Promise<void>;
  copyBytes: CopyBytes;
  onProgress?(progress: CopyProgress): void;
  signal?: AbortSignal;
}

interface Transfer {
  from: Database;
  sourceId: number;
  to: Database;
  copy: Copy;
  report: (progress: CopyProgress) => void;
}

/** Copies a crawl to another database, or goes on with that. Returns its id there. */
export async function transferCrawl(from: Database, crawl: Crawl, to: Database, hooks: CopyHooks): Promise<number> {
  hooks.signal?.throwIfAborted();
  if (await findCrawl(to, crawl.name)) throw nameTaken(crawl);
  const source = `${await installationId(from)} ${crawl.id} ${crawl.createdAt.toISOString()}`;
  const copy = await beginCopy(to, crawl.name, source, crawl.state === 'running');
  await hooks.pauseSource();
  function report(progress: CopyProgress): void {
    hooks.onProgress?.(progress);
    hooks.signal?.throwIfAborted();
  }
  const transfer = { from, sourceId: crawl.id, to, copy, report };
  const [crawls, segments] = await Promise.all([describeTable(from, 'crawls'), describeTable(from, 'segments')]);
  const tables = await Promise.all(
    Object.entries(COPIED_TABLES).map(([name, rule]) => describeTable(from, name, rule)),
  );

  for (let pass = 0; ; pass++) {
    const giveUpAt = performance.now() + MAX_WAIT_MS;
    while (performance.now() < giveUpAt && (await isWorkedOn(from, crawl.id))) {
      await sleep(POLL_MS);
      hooks.signal?.throwIfAborted();
    }
    const snapshot = await readVersions(from, crawl.id, crawls);
    if (!snapshot) throw deletedError(crawl);
    const versionOf = ({ name }: Table): Version => snapshot.versions[name] ?? { rows: 0, stamp: '' };
    const stale = [segments, ...tables].filter((table) => {
      const [copied, { stamp, rows }] = [copy.progress[table.name], versionOf(table)];
      return copied?.stamp !== stamp || copied.rows !== rows || copied.after !== null;
    });
    if (stale.length === 0) {
      await copyWaits(from, crawl.id, to);
      await copySharedBans(from, to, copy.crawlId);
      await writeCopy(to, copy, publish(copy, crawl.id, crawls, snapshot.fields, tables)).catch(async (error) => {
        throw codeOf(error) === UNIQUE_VIOLATION && (await findCrawl(to, crawl.name)) ? nameTaken(crawl) : error;
      });
      return copy.crawlId;
    }
    if (pass === MAX_PASSES) throw keepsChanging(crawl);
    if (stale.includes(segments)) {
      const { stamp, rows: total } = versionOf(segments);
      const rows = await copySegments(transfer, segments, hooks.copyBytes, (done) =>
        report({ part: 'segments', done, total }),
      );
      copy.progress['segments'] = { stamp, rows, after: null };
    }
    for (const table of stale) if (table !== segments) await copyTable(transfer, table, versionOf(table));
  }
}

async function copyTable(
  { from, sourceId, to, copy, report }: Transfer,
  table: Table,
  version: Version,
): Promise<void> {
  let progress = copy.progress[table.name];
  if (progress?.stamp !== version.stamp || progress.after === null) {
    if (progress) {
      // A run that ends while it clears must clear again, whatever the source does meanwhile.
      copy.progress[table.name] = { stamp: '', rows: 0, after: null };
      await clearTable(to, copy, table);
    }
    progress = copy.progress[table.name] = { stamp: version.stamp, rows: 0, after: null };
  }
  // The limit follows what fitted last time, so that wide rows are not read over and over.
  for (let limit = FIRST_CHUNK_ROWS; ;) {
    const rows = await readRows(from, sourceId, table, progress.after, limit);
    progress.after = rows.at(-1)?.key ?? null;
    progress.rows += rows.length;
    if (rows.length === 0) break;
    await writeCopy(to, copy, [
      insertRows(
        table,
        copy.crawlId,
        sourceId,
        rows.map(({ fields }) => fields),
      ),
    ]);
    report({ part: table.name, done: progress.rows, total: version.rows });
    limit = Math.min(rows.length * 2, MAX_CHUNK_ROWS);
  }
  await writeCopy(to, copy, []);
}

function nameTaken({ name }: Crawl): CrawlfleetError {
  return new CrawlfleetError('name_taken', `The target database already has a crawl named ${JSON.stringify(name)}.`);
}

function keepsChanging({ name }: Crawl): CrawlfleetError {
  return new CrawlfleetError(
    'crawl_changing',
    `The crawl ${JSON.stringify(name)} keeps changing while it is copied: stop whatever works on it, and copy it again.`,
  );
}
