// Reads the log of changes by position, as `follow.ts` reads rows.
import { pMapIterable } from 'p-map';
import { crawlById, deletedError } from '@crawlfleet/database';
import type { ChangeLine } from '@crawlfleet/model';
import {
  changesByPosition,
  numberChanges,
  readPositions,
  startPositions,
  type StoredChange,
} from '@crawlfleet/queries';
import { badCursor, type Cursor } from '../cursor.ts';
import type { Source } from '../source.ts';
import { diffOf, DIFFS_IN_FLIGHT } from './diff.ts';

const LINES_IN_READ = 50;

export interface ChangesOptions {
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

/** Checks the cursor at once, and gives the lines after it, oldest first. */
export async function openChanges(
  source: Source,
  { since, limit = Infinity }: ChangesOptions = {},
): Promise<AsyncIterable<ChangeLine>> {
  const { database, crawl } = source;
  const { token, position, last } = await locate(source, since);
  // Positions have no gaps.
  const end = Math.min(last, position + limit);
  async function* stored(): AsyncIterable<StoredChange> {
    for (let after = position; after < end; after += LINES_IN_READ)
      yield* await changesByPosition(database, crawl.id, after, Math.min(after + LINES_IN_READ, end));
    // A delete that began during the read has cut it short.
    if (!(await crawlById(database, crawl.id))) throw deletedError(crawl);
  }
  async function lineOf(logged: StoredChange): Promise<ChangeLine> {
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
  return pMapIterable(stored(), lineOf, { concurrency: DIFFS_IN_FLIGHT });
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
  const [change] = await changesByPosition(source.database, source.crawl.id, position - 1, position);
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
