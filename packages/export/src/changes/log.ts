// Reads the log of changes by position, as `follow.ts` reads rows.
import pMap, { pMapIterable } from 'p-map';
import { crawlById, deletedError } from '@crawlfleet/database';
import type { ChangeFilter, ChangeLine } from '@crawlfleet/model';
import {
  changesByPosition,
  countChanges,
  listChanges,
  numberChanges,
  readPositions,
  startPositions,
  type ListPage,
  type StoredChange,
} from '@crawlfleet/queries';
import { badCursor, type Cursor } from '../cursor.ts';
import type { Source } from '../source.ts';
import { diffOf, DIFFS_IN_FLIGHT } from './diff.ts';

const LINES_IN_READ = 50;
/** A filter's matches are counted among so many of the newest lines. */
const MAX_COUNTED = 20_000;

export const CHANGE_COLUMNS = [
  'url',
  'change',
  'at',
  'cursor',
  'status',
  'location',
  'title',
  'diff',
  'diffNote',
] satisfies (keyof ChangeLine)[];

export interface ChangesOptions extends ChangeFilter {
  /** A line's `cursor`. By default the log is read from its start. */
  since?: string;
  limit?: number;
}

/** Its letter is not that of an export's cursor, which counts other positions. */
const formatCursor = ({ token, position }: Cursor): string => `l${token}-${position}`;

/** Numbers what has committed. It gives the cursor's place, and the end of the log. */
async function locate({ database, crawl }: Source, cursor: string | undefined): Promise<Cursor & { last: number }> {
  await startPositions(database, crawl.id);
  while (await numberChanges(database, crawl.id));
  const positions = await readPositions(database, crawl.id);
  if (!positions) throw deletedError(crawl);
  const { token, lastChange: last } = positions;
  if (cursor === undefined) return { token, position: 0, last };
  const [, given, position] = /^l([\da-f]{12})-(\d{1,15})$/.exec(cursor.trim()) ?? [];
  if (!given) throw badCursor('This is not a cursor of the log. Give the `cursor` of a line from `changes`.');
  if (given !== token)
    throw badCursor(`This cursor is from another crawl, or from a deleted one named ${JSON.stringify(crawl.name)}.`);
  if (Number(position) > last)
    throw badCursor(
      'This cursor is ahead of the log, which may have been restored from a backup. Read from the start.',
    );
  return { token, position: Number(position), last };
}

async function lineOf(source: Source, token: string, logged: StoredChange): Promise<ChangeLine> {
  const { url, change, at, before, after } = logged;
  return {
    url,
    change,
    at: at.toISOString(),
    cursor: formatCursor({ token, position: logged.position }),
    status: after.status ?? null,
    location: after.location ?? null,
    title: (change !== 'gone' && after.state === 'done' ? after : before)?.title ?? null,
    ...(await diffOf(source, logged)),
  };
}

/** Checks the cursor at once, and gives the lines after it, oldest first. */
export async function openChanges(
  source: Source,
  { since, limit = Infinity, ...filter }: ChangesOptions = {},
): Promise<AsyncIterable<ChangeLine>> {
  const { database, crawl } = source;
  const { token, position, last } = await locate(source, since);
  async function* stored(): AsyncIterable<StoredChange> {
    for (let after = position, left = limit; after < last && left > 0;) {
      const read = await changesByPosition(database, crawl.id, { after, last }, filter, Math.min(LINES_IN_READ, left));
      yield* read;
      after = read.at(-1)?.position ?? last;
      left -= read.length;
    }
    // A delete that began during the read has cut it short.
    if (!(await crawlById(database, crawl.id))) throw deletedError(crawl);
  }
  return pMapIterable(stored(), (logged) => lineOf(source, token, logged), { concurrency: DIFFS_IN_FLIGHT });
}

/** At most `limit` lines after a cursor. The last one's `cursor` gives the next. */
export async function readChanges(source: Source, options: ChangesOptions & { limit: number }): Promise<ChangeLine[]> {
  const lines: ChangeLine[] = [];
  for await (const line of await openChanges(source, options)) lines.push(line);
  return lines;
}

/** The change that has this cursor. */
export async function changeAt(source: Source, cursor: string): Promise<StoredChange> {
  const { position } = await locate(source, cursor);
  const [change] = await changesByPosition(
    source.database,
    source.crawl.id,
    { after: position - 1, last: position },
    {},
    1,
  );
  if (!change) throw badCursor('No line of the log has this cursor.');
  return change;
}

/** For a reader that keeps a position, which unlike a cursor also holds in a copy of the crawl. */
export async function changesAfter(
  source: Source,
  position: number,
  limit: number,
): Promise<AsyncIterable<ChangeLine>> {
  const { token } = await locate(source, undefined);
  return openChanges(source, { since: formatCursor({ token, position }), limit });
}

export interface ChangeDetail extends ChangeLine {
  /** The versions whose bytes are stored. */
  versions: ('before' | 'after')[];
}

async function detailOf(source: Source, token: string, logged: StoredChange): Promise<ChangeDetail> {
  const versions = (['before', 'after'] as const).filter((version) => logged[`${version}Record`]);
  return { ...(await lineOf(source, token, logged)), versions };
}

export async function changeDetail(source: Source, cursor: string): Promise<ChangeDetail> {
  const { token } = await locate(source, cursor);
  return detailOf(source, token, await changeAt(source, cursor));
}

export interface ChangesPage extends ListPage<ChangeDetail, string> {
  total: number;
  /** If not, there may be more than `total`. */
  isTotalExact: boolean;
}

/** A page of the log, newest first. */
export async function newestChanges(
  source: Source,
  filter: ChangeFilter,
  { after, limit }: { after?: string; limit: number },
): Promise<ChangesPage> {
  const { database, crawl } = source;
  const { token, position, last } = await locate(source, after);
  const isFiltered = Object.values(filter).some(Boolean);
  const [{ results, next }, total] = await Promise.all([
    listChanges(database, crawl.id, filter, { after: after === undefined ? last + 1 : position, limit }),
    // Positions have no gaps.
    isFiltered ? countChanges(database, crawl.id, { after: last - MAX_COUNTED, last }, filter) : last,
  ]);
  return {
    results: await pMap(results, (logged) => detailOf(source, token, logged), { concurrency: DIFFS_IN_FLIGHT }),
    next: next === null ? null : formatCursor({ token, position: next }),
    total,
    isTotalExact: !isFiltered || last <= MAX_COUNTED,
  };
}
